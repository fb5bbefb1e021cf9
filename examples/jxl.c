/* A library that keeps scratch space for each thread: libjxl, through the runner in jxl_runner.h.
 * It gives the same files and pixels as on its own threads, also inside a cadge loop. */
#include "jxl_runner.h"
#include "serial/memory.h"
#include "serial/picture.h"

#include <cadge.h>

#include <jxl/thread_parallel_runner.h>
#include <stdio.h>

enum { INPUTS = 4, SIDE = 300 };

/* Each input, and what libjxl makes of it on its own threads. */
static struct bytes inputs[INPUTS], files[INPUTS], outputs[INPUTS];

static void repeat_on_cadge(size_t i, void *unused)
{
    (void)unused;
    struct runner cadge = {jxl_run_on_cadge, NULL};
    struct bytes file = picture_encode(inputs[i], SIDE, cadge);
    struct bytes output = picture_decode(file, cadge);
    if (!bytes_equal(file, files[i]) || !bytes_equal(output, outputs[i]))
        errx(EXIT_FAILURE, "picture %zu differs on cadge", i);
    free(file.data);
    free(output.data);
}

int main(void)
{
    size_t threads = JxlThreadParallelRunnerDefaultNumWorkerThreads();
    struct runner own = {JxlThreadParallelRunner,
                         obtained(JxlThreadParallelRunnerCreate(NULL, threads))};
    for (size_t i = 0; i < INPUTS; i++) {
        inputs[i] = picture_create(SIDE);
        files[i] = picture_encode(inputs[i], SIDE, own);
        outputs[i] = picture_decode(files[i], own);
    }
    JxlThreadParallelRunnerDestroy(own.state);

    repeat_on_cadge(0, NULL);
    cadge_for_each(0, INPUTS, repeat_on_cadge, NULL);

    printf("%d pictures have the same bytes on cadge as on libjxl's threads\n", INPUTS);
    for (size_t i = 0; i < INPUTS; i++) {
        free(inputs[i].data);
        free(files[i].data);
        free(outputs[i].data);
    }
    return EXIT_SUCCESS;
}
