/* Work that could run in parallel does, and no wake-up is lost. Each task here waits for another,
 * so a scheduler that leaves one unstarted hangs. */
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/random.h"

#include <stdatomic.h>

static void meet_pair(void *met)
{
    LATCH_MEET(met, 2);
}

static void join_pair_that_meets(void *unused)
{
    (void)unused;
    struct latch met = {0};
    cadge_join(meet_pair, &met, meet_pair, &met);
}

START_TEST(first_fork_of_the_process_runs_two_leaves_at_once)
{
    use_default_pool(2, _i);
    join_pair_that_meets(NULL);
    ck_assert_uint_eq(current_stats().stolen, 1);
}
END_TEST

static void spin_until_set(void *flag)
{
    while (!atomic_load_explicit((atomic_bool *)flag, memory_order_relaxed)) {
    }
}

static void set(void *flag)
{
    *(atomic_bool *)flag = true;
}

START_TEST(leaf_that_never_enters_the_kernel_does_not_hold_up_its_sibling)
{
    use_default_pool(2, _i);
    for (size_t round = scaled(20); round > 0; round--) {
        compute(NULL);
        atomic_bool flag = false;
        cadge_join(spin_until_set, &flag, set, &flag);
    }
}
END_TEST

static void poll_rarely_until_set(void *flag)
{
    REPEAT_UNTIL (*(atomic_bool *)flag) {
        nap_ns(5 * MILLISECOND);
        cadge_poll();
    }
}

static void join_with_rare_polls(void *unused)
{
    (void)unused;
    atomic_bool flag = false;
    cadge_join(poll_rarely_until_set, &flag, set, &flag);
}

/* Each thief, idle or at a join, has given up and gone to sleep long before the next safe point. */
START_TEST(victim_with_rare_safe_points_still_shares_its_work)
{
    use_default_pool(2, CADGE_DELIVERY_POLL);
    for (int round = 0; round < 5; round++) {
        join_with_rare_polls(NULL);
        run_on_thief(join_with_rare_polls, NULL);
    }
    ck_assert_uint_eq(current_stats().helped, 5);
}
END_TEST

START_TEST(first_fork_after_every_worker_slept_runs_in_parallel)
{
    use_default_pool(4, _i);
    for (int round = 0; round < 10; round++) {
        gather_workers(NULL);
        nap_ns(5 * MILLISECOND);
    }
    ck_assert_uint_ge(current_stats().sleeps, 3);
}
END_TEST

START_TEST(fork_after_a_pause_of_any_length_wakes_someone)
{
    use_default_pool(3, _i);
    uint64_t state = 1;
    for (size_t round = scaled(500); round > 0; round--) {
        spin_ns(random_below(&state, 1U << random_below(&state, 20)));
        gather_workers(NULL);
    }
}
END_TEST

/* Each pool is used again at a slightly different time, around the second after which its thread
 * leaves. */
START_TEST(fork_that_races_with_a_thread_leaving_is_not_stranded)
{
    enum { POOLS = 40 };
    cadge_pool *pools[POOLS];
    uint64_t again[POOLS];
    for (int i = 0; i < POOLS; i++) {
        pools[i] = create_pool((cadge_pool_options){.workers = 2});
        cadge_pool_run(pools[i], join_pair_that_meets, NULL);
        again[i] = now_ns() + SECOND + (uint64_t)i * 15 * MICROSECOND;
        nap_ns(2 * MILLISECOND);
    }
    nap_ns(SECOND * 4 / 5);
    for (int i = 0; i < POOLS; i++) {
        while (now_ns() < again[i]) {
        }
        cadge_pool_run(pools[i], join_pair_that_meets, NULL);
    }
    for (int i = 0; i < POOLS; i++)
        cadge_pool_destroy(pools[i]);
}
END_TEST

static void count_start(int id, void *running)
{
    (void)id;
    ++*(atomic_int *)running;
}

static void count_stop(int id, void *running)
{
    (void)id;
    --*(atomic_int *)running;
}

START_TEST(destroy_that_races_with_starting_or_falling_asleep_stops_every_thread)
{
    uint64_t state = 2;
    atomic_int running = 0;
    for (size_t round = scaled(300); round > 0; round--) {
        cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2 + (int)(round % 4),
                                                            .delivery = (cadge_delivery)_i,
                                                            .on_start = count_start,
                                                            .on_stop = count_stop,
                                                            .hook_arg = &running});
        cadge_pool_run(pool, round % 3 ? gather_workers : compute, NULL);
        spin_ns(random_below(&state, 1U << random_below(&state, 19)));
        cadge_pool_destroy(pool);
        REQUIRE(running == 0);
    }
}
END_TEST

START_TEST(owner_helps_with_what_its_stolen_task_spawns)
{
    use_default_pool(2, _i);
    run_on_thief(join_pair_that_meets, NULL);
    ck_assert_uint_ge(current_stats().helped, 1);
}
END_TEST

/* Every worker but the last has its task stolen by the next, so work exists only at the far end. */
struct chain {
    int links;
    struct latch *built;
};

static void await(void *latch)
{
    LATCH_WAIT(latch, 1);
}

static void extend_chain(void *arg)
{
    struct chain chain = *(struct chain *)arg;
    if (chain.links-- > 0) {
        cadge_join(await, chain.built, extend_chain, &chain);
        return;
    }
    latch_arrive(chain.built);
    gather_workers(NULL);
}

START_TEST(owner_follows_a_chain_of_thieves_to_the_work)
{
    use_default_pool(6, _i);
    for (int round = 0; round < 20; round++)
        extend_chain(&(struct chain){5, &(struct latch){0}});
    ck_assert_uint_ge(current_stats().helped, 100);
}
END_TEST

struct relay {
    struct latch second_thief_started;
    struct latch done;
};

static void act_as_second_thief(void *arg)
{
    struct relay *relay = arg;
    latch_arrive(&relay->second_thief_started);
    join_pair_that_meets(NULL);
    latch_arrive(&relay->done);
}

static void act_as_busy_thief(void *arg)
{
    struct relay *relay = arg;
    cadge_join(await, &relay->done, act_as_second_thief, relay);
}

START_TEST(owner_reaches_its_thiefs_thief_while_the_thief_is_busy)
{
    use_default_pool(3, _i);
    struct relay relay = {0};
    cadge_join(await, &relay.second_thief_started, act_as_busy_thief, &relay);
    ck_assert_uint_ge(current_stats().helped, 1);
}
END_TEST

/* A tiny task, unless it is given a latch. All are one function, so that they look alike. */
static CADGE_VOID_TASK(sibling, struct latch *, met, int, count)
{
    if (!met) {
        spin_ns(200);
        return;
    }
    latch_arrive(met);
    LATCH_WAIT(met, count);
}

/* Syncs only once `awaited` of the `meeting` siblings have started. */
static CADGE_VOID_TASK(meet_amid_siblings, int, before, int, meeting, int, after, int, awaited)
{
    struct latch met = {0};
    for (int i = -before; i < meeting + after; i++)
        CADGE_SPAWN(sibling, i >= 0 && i < meeting ? &met : NULL, meeting);
    LATCH_WAIT(&met, awaited);
    for (int i = -before; i < meeting + after; i++)
        CADGE_SYNC(sibling);
}

START_TEST(as_many_siblings_as_workers_may_wait_for_each_other)
{
    use_default_pool(64, _i);
    for (int workers = 64; workers > 1; workers = workers * 2 / 3) {
        ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), workers), 0);
        CADGE_RUN(meet_amid_siblings, 0, workers, 0, 0);
    }
}
END_TEST

START_TEST(siblings_may_wait_for_each_other_right_after_many_tiny_ones)
{
    use_default_pool(4, _i);
    uint64_t state = 3;
    for (size_t round = scaled(100); round > 0; round--) {
        int workers = 2 + (int)(round % 3);
        ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), workers), 0);
        int before = (int)random_below(&state, 2000);
        CADGE_RUN(meet_amid_siblings, before, workers, 0, (int)(round % 2));
        CADGE_RUN(meet_amid_siblings, 0, workers, 0, 0);
    }
}
END_TEST

/* The owner stays out of this meeting. It could find its sync on a task that has started while an
 * older one, which it may not run, still lies in a batch. */
START_TEST(rest_of_a_batch_goes_to_other_thieves_while_its_first_task_blocks)
{
    use_default_pool(4, _i);
    uint64_t state = 4;
    for (size_t round = scaled(30); round > 0; round--)
        CADGE_RUN(meet_amid_siblings, (int)random_below(&state, 2000), 3, 2000, 3);
}
END_TEST

static CADGE_TASK(int64_t, identity, int64_t, n)
{
    return n;
}

static CADGE_VOID_TASK(spawn_then_sync, int64_t, count)
{
    for (int64_t i = 0; i < count; i++)
        CADGE_SPAWN(identity, i);
    for (int64_t i = count - 1; i >= 0; i--)
        REQUIRE(CADGE_SYNC(identity) == i);
}

static void spawn_a_million(void *unused)
{
    (void)unused;
    CADGE_RUN(spawn_then_sync, 1000000);
}

START_TEST(million_spawns_may_precede_the_first_sync)
{
    use_default_pool(3, _i);
    spawn_a_million(NULL);
    run_on_thief(spawn_a_million, NULL);
}
END_TEST

START_TEST(thousand_workers_all_start_and_search_only_a_few_others)
{
    enum { WORKERS = 1024, VAIN_LOOKS_FOR_EACH_STEAL = 64 };
    use_default_pool(WORKERS, _i);
    gather_workers(NULL);
    ck_assert_uint_ge(current_stats().stolen, WORKERS - 1);
    /* This counts the vain looks of each search's first round. Later rounds go by the clock. */
    cadge_stats stats = current_stats();
    ck_assert_uint_lt(stats.saved, VAIN_LOOKS_FOR_EACH_STEAL * stats.stolen);
    for (int round = 0; round < 10; round++)
        compute(NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("progress");
    TCase *tcase = suite_case(suite, "waking", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, first_fork_of_the_process_runs_two_leaves_at_once);
    ADD_FOR_EACH_DELIVERY(tcase, first_fork_after_every_worker_slept_runs_in_parallel);
    ADD_FOR_EACH_DELIVERY(tcase, fork_after_a_pause_of_any_length_wakes_someone);
    tcase_add_test(tcase, victim_with_rare_safe_points_still_shares_its_work);
    tcase_add_test(tcase, fork_that_races_with_a_thread_leaving_is_not_stranded);
    ADD_FOR_EACH_DELIVERY(tcase,
                          destroy_that_races_with_starting_or_falling_asleep_stops_every_thread);
    ADD_FOR_SIGNAL_AND_RESCUE(suite_case(suite, "spinning", TAG_HARDWARE),
                              leaf_that_never_enters_the_kernel_does_not_hold_up_its_sibling);

    tcase = suite_case(suite, "helping", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, owner_helps_with_what_its_stolen_task_spawns);
    ADD_FOR_EACH_DELIVERY(tcase, owner_follows_a_chain_of_thieves_to_the_work);
    ADD_FOR_EACH_DELIVERY(tcase, owner_reaches_its_thiefs_thief_while_the_thief_is_busy);

    tcase = suite_case(suite, "siblings", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, as_many_siblings_as_workers_may_wait_for_each_other);
    ADD_FOR_EACH_DELIVERY(tcase, siblings_may_wait_for_each_other_right_after_many_tiny_ones);
    ADD_FOR_EACH_DELIVERY(tcase, rest_of_a_batch_goes_to_other_thieves_while_its_first_task_blocks);
    ADD_FOR_EACH_DELIVERY(tcase, million_spawns_may_precede_the_first_sync);

    ADD_FOR_EACH_DELIVERY(suite_case(suite, "crowd", TAG_NATIVE),
                          thousand_workers_all_start_and_search_only_a_few_others);
    return suite;
}
