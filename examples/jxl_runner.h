/* A JxlParallelRunner on cadge. It has no state, so any number of encoders and decoders may use it
 * at once, from any threads or tasks:
 *
 *     JxlDecoderSetParallelRunner(decoder, jxl_run_on_cadge, NULL);
 *
 * libjxl keeps scratch space for each thread id below the count that the runner announces.
 * cadge_worker_id would not do for an id: it passes cadge_worker_count if the pool is resized, and
 * cadge_worker_limit would have libjxl set up 64 spaces or more. So the run has a lane for each
 * worker, which is one task that takes values until none is left. A lane's number is its id. */
#ifndef EXAMPLES_JXL_RUNNER_H
#define EXAMPLES_JXL_RUNNER_H

#include <cadge.h>

#include <jxl/parallel_runner.h>
#include <stdatomic.h>

struct jxl_run {
    JxlParallelRunFunction work;
    void *jxl;
    uint32_t end;
    /* Advanced by every lane. It orders nothing, and is wide so that passing end cannot wrap. */
    _Atomic uint64_t next;
};

static inline void run_jxl_lane(size_t lane, void *arg)
{
    struct jxl_run *run = arg;
    uint64_t value;
    while ((value = atomic_fetch_add_explicit(&run->next, 1, memory_order_relaxed)) < run->end) {
        run->work(run->jxl, (uint32_t)value, lane);
        cadge_poll(); /* Hands a waiting thief a lane, or other work. */
    }
}

static inline JxlParallelRetCode jxl_run_on_cadge(void *unused, void *jxl, JxlParallelRunInit init,
                                                  JxlParallelRunFunction work, uint32_t begin,
                                                  uint32_t end)
{
    (void)unused;
    if (begin >= end)
        return begin == end ? 0 : JXL_PARALLEL_RET_RUNNER_ERROR;
    size_t lanes = (size_t)cadge_worker_count();
    if (lanes > end - begin)
        lanes = end - begin;
    JxlParallelRetCode error = init(jxl, lanes);
    if (!error)
        cadge_for_each(0, lanes, run_jxl_lane, &(struct jxl_run){work, jxl, end, begin});
    return error;
}

#endif
