#include "unwind_plain.h"

static CADGE_VOID_TASK(nothing)
{
}

static CADGE_VOID_TASK(plain, cadge_fn *, fn)
{
    CADGE_SPAWN(nothing);
    fn(NULL);
    CADGE_SYNC(nothing);
}

void call_under_plain_task(cadge_fn *fn)
{
    CADGE_RUN(plain, fn);
}
