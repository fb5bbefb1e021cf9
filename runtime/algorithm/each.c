/* cadge_for_each: a loop that is halved down to single indices, so that any of them can be stolen
 * and each is followed by a safe point. */
#include "pool/entry.h"

#include <cadge/loop.h>
#include <string.h>

typedef void index_fn(size_t index, void *arg);

/* The frame of the whole loop and of each spawned half. It is never empty. */
struct span {
    index_fn *body;
    void *arg;
    size_t begin, end;
};

static cadge_thunk_ run_span;

static inline void run_indices(index_fn *body, void *arg, size_t begin, size_t end,
                               cadge_slot_ *top)
{
    while (end - begin > 1) {
        size_t middle = begin + (end - begin) / 2;
        memcpy(top->frame, &(struct span){body, arg, middle, end}, sizeof(struct span));
        spawn(top, run_span);
        if (middle - begin == 1)
            body(begin, arg);
        else
            run_indices(body, arg, begin, middle, top + 1);
        if (cadge_pop_(top, run_span))
            return;
        begin = middle;
    }
    body(begin, arg);
}

static void run_span(void *frame, cadge_slot_ *top)
{
    struct span span;
    memcpy(&span, frame, sizeof span);
    run_indices(span.body, span.arg, span.begin, span.end, top);
}

void cadge_for_each(size_t begin, size_t end, void (*body)(size_t index, void *arg), void *arg)
{
    struct span span = {body, arg, begin, end};
    if (begin < end)
        enter(&span, run_span);
}
