/* Runs three programs serially and then in parallel, checks that the answers agree, and shows the
 * times and the steal messages that the workers exchanged. Try it with CADGE_WORKERS=1, or with
 * CADGE_DELIVERY=poll. */
#include <cadge.h>

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Each size gives a few tenths of a second of serial work. */
enum { FIB_N = 41, QUEENS_N = 14, PRIMES_BELOW = 3000000 };

/* Fibonacci: a spawn for every addition, so nearly all of its time is the cost of a task. */

static long fib_plain(int n)
{
    return n < 2 ? n : fib_plain(n - 1) + fib_plain(n - 2);
}

static CADGE_TASK(long, fib, int, n)
{
    if (n < 2)
        return n;
    CADGE_SPAWN(fib, n - 1);
    long b = CADGE_CALL(fib, n - 2);
    return CADGE_SYNC(fib) + b;
}

static long fib_serial(void)
{
    return fib_plain(FIB_N);
}

static long fib_parallel(void)
{
    return CADGE_RUN(fib, FIB_N);
}

/* Queens: a search whose subtrees differ in size, with many spawns in one task. */

/* One bit for each square of the next row that a queen attacks, by the direction of attack. */
struct board {
    unsigned down, left, right;
};

static const unsigned whole_row = (1U << QUEENS_N) - 1;

static unsigned safe_squares(struct board board)
{
    return whole_row & ~(board.down | board.left | board.right);
}

static struct board place_on_lowest(struct board board, unsigned squares)
{
    unsigned queen = squares & -squares;
    return (struct board){board.down | queen, (board.left | queen) << 1,
                          (board.right | queen) >> 1};
}

static long queens_plain(struct board board)
{
    long solutions = board.down == whole_row;
    for (unsigned squares = safe_squares(board); squares; squares &= squares - 1)
        solutions += queens_plain(place_on_lowest(board, squares));
    return solutions;
}

static CADGE_TASK(long, queens, struct board, board)
{
    int spawned = 0;
    for (unsigned squares = safe_squares(board); squares; squares &= squares - 1) {
        CADGE_SPAWN(queens, place_on_lowest(board, squares));
        spawned++;
    }
    long solutions = board.down == whole_row;
    while (spawned-- > 0)
        solutions += CADGE_SYNC(queens);
    return solutions;
}

static long queens_serial(void)
{
    return queens_plain((struct board){0, 0, 0});
}

static long queens_parallel(void)
{
    struct board empty = {0, 0, 0};
    return CADGE_RUN(queens, empty);
}

/* Primes: a loop whose iterations differ in cost, with no grain size to choose. */

static bool is_prime(unsigned n)
{
    for (unsigned divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0)
            return false;
    }
    return n >= 2;
}

static void count_primes(size_t begin, size_t end, void *total)
{
    long count = 0;
    for (size_t n = begin; n < end; n++)
        count += is_prime((unsigned)n);
    atomic_fetch_add((atomic_long *)total, count);
}

static long primes_serial(void)
{
    atomic_long total = 0;
    count_primes(0, PRIMES_BELOW, &total);
    return total;
}

static long primes_parallel(void)
{
    atomic_long total = 0;
    cadge_for(0, PRIMES_BELOW, count_primes, &total);
    return total;
}

/* The comparison. */

struct program {
    const char *name;
    int size;
    long (*serial)(void);
    long (*parallel)(void);
};

struct run {
    long answer;
    double milliseconds;
};

static double now_in_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static struct run timed(long (*program)(void))
{
    double start = now_in_milliseconds();
    long answer = program();
    return (struct run){answer, now_in_milliseconds() - start};
}

static cadge_stats messages_so_far(void)
{
    cadge_stats stats;
    if (cadge_stats_read(cadge_pool_default(), CADGE_ALL_WORKERS, &stats, sizeof stats) != 0)
        abort();
    return stats;
}

/* Prints one row. Returns whether the two answers agree. */
static bool compare(const struct program *program)
{
    struct run serial = timed(program->serial);
    cadge_stats before = messages_so_far();
    struct run parallel = timed(program->parallel);
    cadge_stats after = messages_so_far();

    printf("%-7s %7d %9ld %6.0f ms %6.0f ms %6.2fx", program->name, program->size, parallel.answer,
           serial.milliseconds, parallel.milliseconds, serial.milliseconds / parallel.milliseconds);
    printf(" %8" PRIu64 " %8" PRIu64 " %7" PRIu64 " %7" PRIu64 " %9" PRIu64 "\n",
           after.requests - before.requests, after.answered - before.answered,
           after.rescued - before.rescued, after.refused - before.refused,
           after.withdrawn - before.withdrawn);
    if (parallel.answer != serial.answer)
        fprintf(stderr, "demo: %s should have given %ld\n", program->name, serial.answer);
    return parallel.answer == serial.answer;
}

int main(void)
{
    static const struct program programs[] = {
        {"fib", FIB_N, fib_serial, fib_parallel},
        {"queens", QUEENS_N, queens_serial, queens_parallel},
        {"primes", PRIMES_BELOW, primes_serial, primes_parallel},
    };

    printf("workers: %d\n\n", cadge_worker_count());
    printf("%-7s %7s %9s %9s %9s %7s %8s %8s %7s %7s %9s\n", "program", "size", "answer", "serial",
           "parallel", "speedup", "requests", "answered", "rescued", "refused", "withdrawn");
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        if (!compare(&programs[i]))
            return EXIT_FAILURE;
    }
    puts(
        "\nEach parallel answer equals the serial one. An idle worker sends a busy one a request,\n"
        "which is answered with a task, refused, withdrawn, or rescued: answered by the thief\n"
        "itself, because the victim was deep in serial code. Some answers are made in advance,\n"
        "so there can be more answers than requests.");
    return EXIT_SUCCESS;
}
