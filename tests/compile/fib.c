/* The program that the tests in this folder compile, disassemble and debug. */
#include <cadge.h>

CADGE_TASK(long, fib, int, n)
{
    if (n < 2)
        return n;
    CADGE_SPAWN(fib, n - 1);
    long other = CADGE_CALL(fib, n - 2);
    return CADGE_SYNC(fib) + other;
}

int main(void)
{
    return CADGE_RUN(fib, 20) == 6765 ? 0 : 1;
}
