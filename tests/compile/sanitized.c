/* A user's program for ThreadSanitizer. Without arguments it passes plain data through every kind
 * of fork, which is free of races. With any argument it has a real one. */
#include <cadge.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LENGTH = 4096, ROUNDS = 10 };

struct side {
    atomic_int *arrivals;
    long *target;
};

/* Forces the two sides onto two threads. Relaxed, so that it orders nothing. */
static void meet_and_write(void *arg)
{
    struct side *side = arg;
    atomic_fetch_add_explicit(side->arrivals, 1, memory_order_relaxed);
    while (atomic_load_explicit(side->arrivals, memory_order_relaxed) < 2) {
        cadge_poll();
        sched_yield();
    }
    ++*side->target;
}

static void write_from_two_threads(long *left, long *right)
{
    atomic_int arrivals = 0;
    cadge_join(meet_and_write, &(struct side){&arrivals, left}, meet_and_write,
               &(struct side){&arrivals, right});
}

static CADGE_TASK(long, add_one_and_sum, long *, numbers, size_t, count)
{
    if (count == 1)
        return ++*numbers;
    CADGE_SPAWN(add_one_and_sum, numbers, count / 2);
    long upper = CADGE_CALL(add_one_and_sum, numbers + count / 2, count - count / 2);
    return CADGE_SYNC(add_one_and_sum) + upper;
}

static CADGE_TASK(long, add_one_by_siblings, long *, numbers)
{
    long sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        CADGE_SPAWN(add_one_and_sum, &numbers[i], 1);
    for (size_t i = 0; i < LENGTH; i++)
        sum += CADGE_SYNC(add_one_and_sum);
    return sum;
}

static void add_one_at(size_t index, void *numbers)
{
    ((long *)numbers)[index]++;
}

static void add_one_between(size_t begin, size_t end, void *numbers)
{
    for (size_t index = begin; index < end; index++)
        add_one_at(index, numbers);
}

static void share_without_races(void *unused)
{
    (void)unused;
    for (int round = 0; round < ROUNDS; round++) {
        long *numbers = calloc(LENGTH, sizeof *numbers);
        if (!numbers)
            abort();
        write_from_two_threads(&numbers[0], &numbers[1]);
        cadge_for(0, LENGTH, add_one_between, numbers);
        cadge_for_each(0, LENGTH, add_one_at, numbers);
        if (CADGE_RUN(add_one_and_sum, numbers, LENGTH) != 3L * LENGTH + 2 ||
            CADGE_RUN(add_one_by_siblings, numbers) != 4L * LENGTH + 2)
            abort();
        free(numbers);
    }
}

static void *share_in_new_pool(void *unused)
{
    cadge_pool *pool = NULL;
    cadge_pool_options options = {.workers = 3};
    if (cadge_pool_create(&pool, &options, sizeof options) != 0)
        abort();
    cadge_pool_run(pool, share_without_races, unused);
    cadge_pool_destroy(pool);
    share_without_races(unused);
    return NULL;
}

/* Relaxed, so that the sanitizer sees nothing order the two threads' first calls. */
static atomic_bool first_call_is_over;

static void *call_second(void *unused)
{
    while (!atomic_load_explicit(&first_call_is_over, memory_order_relaxed))
        sched_yield();
    share_without_races(unused);
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        static long contested;
        for (int round = 0; round < ROUNDS; round++)
            write_from_two_threads(&contested, &contested);
        return EXIT_SUCCESS;
    }
    pthread_t other;
    if (pthread_create(&other, NULL, call_second, NULL) != 0)
        return EXIT_FAILURE;
    share_without_races(NULL);
    atomic_store_explicit(&first_call_is_over, true, memory_order_relaxed);
    pthread_join(other, NULL);

    if (pthread_create(&other, NULL, share_in_new_pool, NULL) != 0)
        return EXIT_FAILURE;
    share_without_races(NULL);
    pthread_join(other, NULL);
    /* Takes over what the other caller left behind in the pool. */
    if (pthread_create(&other, NULL, share_in_new_pool, NULL) != 0)
        return EXIT_FAILURE;
    return pthread_join(other, NULL);
}
