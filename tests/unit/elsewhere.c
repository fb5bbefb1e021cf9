#include "elsewhere.h"

CADGE_TASK(bool, is_odd, unsigned, n)
{
    if (n == 0)
        return false;
    CADGE_SPAWN(is_even, n - 1);
    return CADGE_SYNC(is_even);
}

CADGE_VOID_TASK(store_square, long *, into, long, n)
{
    *into = n * n;
}

static CADGE_TASK(int, namesake)
{
    return 2;
}

CADGE_TASK(int, run_other_namesake)
{
    return CADGE_CALL(namesake);
}
