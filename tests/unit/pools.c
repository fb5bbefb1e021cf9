/* Creating pools, calling from one into another, and resizing them. */
#include "support/pools.h"

#include "support/deadline.h"
#include "support/latch.h"
#include "support/process.h"
#include "support/random.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>

struct view {
    cadge_pool *pool;
    int count, limit, id;
};

static void look(void *view)
{
    *(struct view *)view = (struct view){cadge_pool_current(), cadge_worker_count(),
                                         cadge_worker_limit(), cadge_worker_id()};
}

static struct view view_inside(cadge_pool *pool)
{
    struct view view = {0};
    cadge_pool_run(pool, look, &view);
    return view;
}

START_TEST(outside_any_call_the_default_pool_is_current)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    ck_assert_ptr_nonnull(cadge_pool_default());
    ck_assert_ptr_eq(cadge_pool_current(), cadge_pool_default());
    ck_assert_int_eq(cadge_worker_count(), 3);
    ck_assert_int_ge(cadge_worker_limit(), 64);
    ck_assert_int_eq(cadge_worker_id(), 0);
    ck_assert_int_eq(view_inside(cadge_pool_default()).count, 3);
}
END_TEST

START_TEST(pool_is_current_only_inside_its_call)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 5, .worker_limit = 7});
    struct view view = view_inside(pool);
    ck_assert_ptr_eq(view.pool, pool);
    ck_assert_int_eq(view.count, 5);
    ck_assert_int_eq(view.limit, 7);
    ck_assert_int_eq(view.id, 0);
    ck_assert_ptr_eq(cadge_pool_current(), cadge_pool_default());
    cadge_pool_destroy(pool);
}
END_TEST

static void claim_id(void *claimed)
{
    atomic_fetch_or((atomic_uint *)claimed, 1U << (unsigned)cadge_worker_id());
}

static bool ids_run_from_zero_to_the_count(void)
{
    atomic_uint claimed = 0;
    run_on_every_worker(claim_id, &claimed);
    return claimed == (1U << (unsigned)cadge_worker_count()) - 1;
}

/* A worker that was in the middle of a search may take one more task before it retires. */
static void await_resized_ids(void)
{
    REPEAT_UNTIL (ids_run_from_zero_to_the_count())
        nap_ns(MILLISECOND);
}

START_TEST(workers_are_numbered_from_zero_without_gaps)
{
    use_default_pool(9, _i);
    ck_assert(ids_run_from_zero_to_the_count());
}
END_TEST

static void require_current(void *pool)
{
    REQUIRE(cadge_pool_current() == pool);
}

static void occupy(void *all_workers)
{
    LATCH_MEET(all_workers, 2 + 3 + 4);
}

static struct latch all_workers;

static void fill_current_pool(void *pool)
{
    run_on_every_worker(require_current, pool);
    run_on_every_worker(occupy, &all_workers);
    compute(NULL);
}

static void fill_new_pool(void *workers)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = *(int *)workers});
    cadge_pool_run(pool, fill_current_pool, pool);
    cadge_pool_destroy(pool);
}

START_TEST(several_pools_run_at_once)
{
    pthread_t second = start_thread(fill_new_pool, &(int){3});
    pthread_t third = start_thread(fill_new_pool, &(int){4});
    fill_new_pool(&(int){2});
    join_thread(second);
    join_thread(third);
    ck_assert_int_eq(latch_arrivals(&all_workers), 9);
}
END_TEST

struct trip {
    cadge_pool *pools[2];
    int hops;
    atomic_int *arrivals;
};

static void hop_to_next_pool(void *arg);

static void arrive_and_fork(void *arg)
{
    struct trip *trip = arg;
    REQUIRE(cadge_pool_current() == trip->pools[trip->hops % 2] && cadge_worker_id() == 0);
    ++*trip->arrivals;
    compute(NULL);
    if (trip->hops > 1) {
        struct trip rest = *trip;
        rest.hops--;
        cadge_join(hop_to_next_pool, &rest, hop_to_next_pool, &rest);
    }
}

static void hop_to_next_pool(void *arg)
{
    struct trip *trip = arg;
    cadge_pool *before = cadge_pool_current();
    int id = cadge_worker_id();
    cadge_pool_run(trip->pools[trip->hops % 2], arrive_and_fork, trip);
    REQUIRE(cadge_pool_current() == before && cadge_worker_id() == id);
}

START_TEST(calls_go_back_and_forth_between_two_pools)
{
    cadge_pool_options options = {.workers = 3, .delivery = (cadge_delivery)_i};
    atomic_int arrivals = 0;
    struct trip trip = {{create_pool(options), create_pool(options)}, 6, &arrivals};
    hop_to_next_pool(&trip);
    ck_assert_int_eq(arrivals, 63);
    cadge_pool_destroy(trip.pools[0]);
    cadge_pool_destroy(trip.pools[1]);
}
END_TEST

static void gather_pool(void *pool)
{
    cadge_pool_run(pool, gather_workers, NULL);
}

static void have_thief_gather_pool(void *pool)
{
    run_on_thief(gather_pool, pool);
}

START_TEST(worker_of_one_pool_gets_help_in_another)
{
    use_default_pool(2, _i);
    cadge_pool *other =
        create_pool((cadge_pool_options){.workers = 3, .delivery = (cadge_delivery)_i});
    have_thief_gather_pool(other);
    ck_assert_uint_ge(stats_of(other).stolen, 2);
    cadge_pool_run(other, have_thief_gather_pool, cadge_pool_default());
    ck_assert_uint_ge(current_stats().stolen, 2);
    cadge_pool_destroy(other);
}
END_TEST

struct visit {
    cadge_pool *pool;
    struct latch met;
};

static void meet_other_side(void *arg)
{
    LATCH_MEET(&((struct visit *)arg)->met, 2);
}

static void meet_from_other_pool(void *arg)
{
    struct visit *visit = arg;
    cadge_pool_run(visit->pool, meet_other_side, visit);
}

START_TEST(spawns_stay_stealable_while_their_owner_is_in_another_pool)
{
    use_default_pool(2, _i);
    struct visit visit = {.pool = create_pool((cadge_pool_options){.workers = 1})};
    cadge_join(meet_from_other_pool, &visit, meet_other_side, &visit);
    ck_assert_uint_eq(current_stats().stolen, 1);
    cadge_pool_destroy(visit.pool);
}
END_TEST

static void reenter_current_pool(void *unused)
{
    (void)unused;
    ck_assert_int_eq(view_inside(cadge_pool_current()).count, 2);
    cadge_pool_run(cadge_pool_current(), gather_workers, NULL);
}

START_TEST(call_may_enter_the_pool_that_it_is_in)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2});
    cadge_pool_run(pool, reenter_current_pool, NULL);
    cadge_pool_destroy(pool);
}
END_TEST

static void use_brief_pool(size_t index, void *unused)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 1 + (int)(index % 3)});
    cadge_pool_run(pool, gather_workers, unused);
    cadge_pool_destroy(pool);
}

START_TEST(tasks_may_create_and_destroy_pools)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    cadge_for_each(0, 40, use_brief_pool, NULL);
    cadge_pool_destroy(NULL);
    compute(NULL);
}
END_TEST

START_TEST(resized_pool_has_that_many_workers)
{
    use_default_pool(2, _i);
    static const int sizes[] = {6, 1, 3, 12, 2, 2, 7};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), sizes[i]), 0);
        ck_assert_int_eq(cadge_worker_count(), sizes[i]);
        await_resized_ids();
    }
}
END_TEST

static void grow_and_meet(void *met)
{
    REQUIRE(cadge_pool_resize(cadge_pool_current(), 2) == 0);
    LATCH_MEET(met, 2);
}

static void meet(void *met)
{
    LATCH_MEET(met, 2);
}

START_TEST(new_worker_takes_what_was_spawned_before_it)
{
    use_default_pool(1, _i);
    struct latch met = {0};
    cadge_join(grow_and_meet, &met, meet, &met);
    ck_assert_uint_eq(current_stats().stolen, 1);
}
END_TEST

static void retire_self_and_compute(void *finished)
{
    REQUIRE(cadge_pool_resize(cadge_pool_current(), 1) == 0);
    compute(NULL);
    *(bool *)finished = true;
}

START_TEST(retired_worker_finishes_its_task)
{
    use_default_pool(2, _i);
    bool finished = false;
    run_on_thief(retire_self_and_compute, &finished);
    ck_assert(finished);
}
END_TEST

static void keep_retuning(void *stop)
{
    for (uint64_t state = 1; !latch_arrivals(stop); nap_ns(50 * MICROSECOND)) {
        cadge_pool *pool = cadge_pool_default();
        REQUIRE(cadge_pool_resize(pool, 1 + (int)random_below(&state, 8)) == 0);
        REQUIRE(cadge_pool_set_poll_interval(pool, 1 + random_below(&state, 100000)) == 0);
    }
}

START_TEST(retuning_under_load_loses_no_task)
{
    use_default_pool(4, _i);
    struct latch stop = {0};
    pthread_t tuners[] = {start_thread(keep_retuning, &stop), start_thread(keep_retuning, &stop)};
    for (size_t round = scaled(1000); round > 0; round--)
        compute(NULL);
    latch_arrive(&stop);
    join_thread(tuners[0]);
    join_thread(tuners[1]);
    ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), 8), 0);
    await_resized_ids();
}
END_TEST

START_TEST(bad_resize_changes_nothing)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .worker_limit = 4});
    static const int sizes[] = {INT_MIN, -1, 0, 5, INT_MAX};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        ck_assert_int_eq(cadge_pool_resize(pool, sizes[i]), EINVAL);
    ck_assert_int_eq(cadge_pool_resize(NULL, 1), EINVAL);
    ck_assert_int_eq(view_inside(pool).count, 2);
    ck_assert_int_eq(cadge_pool_resize(pool, 4), 0);
    ck_assert_int_eq(view_inside(pool).limit, 4);
    cadge_pool_destroy(pool);
}
END_TEST

START_TEST(poll_interval_is_from_a_nanosecond_to_an_hour)
{
    cadge_pool *pool = cadge_pool_default();
    ck_assert_int_eq(cadge_pool_set_poll_interval(pool, 3600 * SECOND + 1), EINVAL);
    ck_assert_int_eq(cadge_pool_set_poll_interval(pool, 0), EINVAL);
    ck_assert_int_eq(cadge_pool_set_poll_interval(NULL, SECOND), EINVAL);
    ck_assert_int_eq(cadge_pool_set_poll_interval(pool, 3600 * SECOND), 0);
    compute(NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pools");
    TCase *tcase = suite_case(suite, "several", NULL);
    tcase_add_test(tcase, outside_any_call_the_default_pool_is_current);
    tcase_add_test(tcase, pool_is_current_only_inside_its_call);
    ADD_FOR_EACH_DELIVERY(tcase, workers_are_numbered_from_zero_without_gaps);
    tcase_add_test(tcase, several_pools_run_at_once);
    ADD_FOR_EACH_DELIVERY(tcase, calls_go_back_and_forth_between_two_pools);
    ADD_FOR_EACH_DELIVERY(tcase, worker_of_one_pool_gets_help_in_another);
    ADD_FOR_SIGNAL_AND_RESCUE(tcase, spawns_stay_stealable_while_their_owner_is_in_another_pool);
    tcase_add_test(tcase, call_may_enter_the_pool_that_it_is_in);
    tcase_add_test(tcase, tasks_may_create_and_destroy_pools);

    tcase = suite_case(suite, "retuning", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, resized_pool_has_that_many_workers);
    ADD_FOR_EACH_DELIVERY(tcase, new_worker_takes_what_was_spawned_before_it);
    ADD_FOR_EACH_DELIVERY(tcase, retired_worker_finishes_its_task);
    ADD_FOR_EACH_DELIVERY(tcase, retuning_under_load_loses_no_task);
    tcase_add_test(tcase, bad_resize_changes_nothing);
    tcase_add_test(tcase, poll_interval_is_from_a_nanosecond_to_an_hour);
    return suite;
}
