/* The optional hooks of struct team_hooks, which no public function sets, under seeded schedules.
 */
#include "pool/pool.h"
#include "programs.h"
#include "scheduler.h"
#include "seeds.h"
#include "steal/desk.h"
#include "steal/sleep.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"

enum { SEEDS = 100, ROUNDS = 3 };

static cadge_pool *pool;

/* This never returns to a caller that holds either lock. */
static void require_no_lock_held(void)
{
    pthread_mutex_lock(&pool->team.lock);
    pthread_mutex_unlock(&pool->team.lock);
    if (cadge_self) {
        desk_take(cadge_self);
        desk_leave(cadge_self);
    }
}

/* ---- has_other_work and run_other_work ---- */

static atomic_int jobs_left;
static void (*job)(void);
static struct latch jobs_begun, jobs_done;
static int jobs_added;

static bool has_jobs(struct team *team)
{
    REQUIRE(team == &pool->team);
    require_no_lock_held();
    return atomic_load(&jobs_left) > 0;
}

static void run_job(struct worker *worker)
{
    REQUIRE(worker == cadge_self && worker->id != 0 && worker->scope == &worker->root);
    require_no_lock_held();
    int left = atomic_load(&jobs_left);
    while (left > 0 && !atomic_compare_exchange_strong(&jobs_left, &left, left - 1)) {
    }
    if (left > 0) {
        job();
        latch_arrive(&jobs_done);
    }
}

static void open_pool_with_jobs(void (*each_job)(void))
{
    job = each_job;
    pool = create_pool(draw_options());
    pool->team.hooks.has_other_work = has_jobs;
    pool->team.hooks.run_other_work = run_job;
}

static void add_a_job_for_each_thread(void)
{
    int threads = team_count(&pool->team) - 1;
    jobs_added += threads;
    for (int i = 0; i < threads; i++) {
        atomic_fetch_add(&jobs_left, 1);
        (void)cadge_wake_one(&pool->team, NULL);
    }
}

static void meet_other_jobs(void)
{
    LATCH_MEET(&jobs_begun, jobs_added);
}

static void jobs_that_meet(void)
{
    open_pool_with_jobs(meet_other_jobs);
    for (int round = 0; round < ROUNDS; round++) {
        add_a_job_for_each_thread();
        LATCH_WAIT(&jobs_done, jobs_added);
        pause_a_while();
    }
    cadge_pool_destroy(pool);
}

static void fork_in_job(void)
{
    run_a_tree(NULL);
}

static void jobs_among_tasks(void)
{
    open_pool_with_jobs(fork_in_job);
    add_a_job_for_each_thread();
    cadge_pool_run(pool, run_a_tree, NULL);
    LATCH_WAIT(&jobs_done, jobs_added);
    cadge_pool_run(pool, gather_workers, NULL);
    cadge_pool_destroy(pool);
}

START_TEST(other_work_wakes_a_thread_for_each_job)
{
    assert_every_seed_passes(jobs_that_meet, SEEDS);
}
END_TEST

START_TEST(other_work_may_fork_and_never_runs_at_a_join)
{
    assert_every_seed_passes(jobs_among_tasks, SEEDS);
}
END_TEST

/* ---- wait_at_join ---- */

static bool waits_itself;
static struct latch hook_called;

static bool wait_at_join(struct worker *joiner, cadge_slot_ *task)
{
    REQUIRE(joiner == cadge_self && task >= joiner->deque.slots && task < joiner->deque.tail);
    require_no_lock_held();
    latch_arrive(&hook_called);
    if (waits_itself)
        nap_ns(draw_ns(100 * MICROSECOND));
    return waits_itself;
}

static void outlast_the_hook(void *unused)
{
    LATCH_WAIT(&hook_called, 1);
    nap_ns(MILLISECOND);
    run_a_tree(unused);
}

static void join_a_slow_thief(void *unused)
{
    run_on_thief(outlast_the_hook, unused);
}

static void joins_with_a_hook(void)
{
    waits_itself = draw(2);
    pool = create_pool(draw_options());
    pool->team.hooks.wait_at_join = wait_at_join;
    cadge_pool_run(pool, join_a_slow_thief, NULL);
    cadge_stats caller;
    REQUIRE(cadge_stats_read(pool, 0, &caller, sizeof caller) == 0);
    REQUIRE((caller.sleeps == 0) == waits_itself);
    cadge_pool_destroy(pool);
}

START_TEST(joiner_sleeps_only_if_its_hook_lets_it)
{
    assert_every_seed_passes(joins_with_a_hook, SEEDS);
}
END_TEST

/* ---- may_steal ---- */

static int only_thief;

static bool is_only_thief(int thief_id, const struct worker *victim)
{
    REQUIRE(thief_id > 0 && victim->team == &pool->team);
    return thief_id == only_thief;
}

static void open_pool_with_one_thief(void)
{
    cadge_pool_options options = draw_options();
    only_thief = 1 + (int)draw((uint32_t)options.workers - 1);
    pool = create_pool(options);
    pool->team.hooks.may_steal = is_only_thief;
}

static void trees_with_one_thief(void)
{
    open_pool_with_one_thief();
    for (int round = 0; round < ROUNDS; round++)
        cadge_pool_run(pool, run_a_tree, NULL);
    for (int id = 1; id < team_count(&pool->team); id++) {
        cadge_stats stats;
        REQUIRE(cadge_stats_read(pool, id, &stats, sizeof stats) == 0);
        REQUIRE(id == only_thief || (stats.stolen == 0 && stats.requests == 0));
    }
    cadge_pool_destroy(pool);
}

/* The caller may steal from nobody, but at a join it helps all the same. */
static void hand_a_task_back(void *unused)
{
    REQUIRE(cadge_worker_id() == only_thief);
    run_on_thief(do_nothing, unused);
}

static void need_the_thief(void *unused)
{
    run_on_thief(hand_a_task_back, unused);
}

static void tasks_that_need_the_one_thief(void)
{
    open_pool_with_one_thief();
    for (int round = 0; round < ROUNDS; round++) {
        cadge_pool_run(pool, need_the_thief, NULL);
        pause_a_while();
    }
    cadge_pool_destroy(pool);
}

START_TEST(barred_thief_neither_asks_nor_steals)
{
    assert_every_seed_passes(trees_with_one_thief, SEEDS);
}
END_TEST

START_TEST(barred_thieves_keep_no_task_from_an_allowed_one)
{
    assert_every_seed_passes(tasks_that_need_the_one_thief, SEEDS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hooks");
    ADD_SEEDED(suite, other_work_wakes_a_thread_for_each_job);
    ADD_SEEDED(suite, other_work_may_fork_and_never_runs_at_a_join);
    ADD_SEEDED(suite, joiner_sleeps_only_if_its_hook_lets_it);
    ADD_SEEDED(suite, barred_thief_neither_asks_nor_steals);
    ADD_SEEDED(suite, barred_thieves_keep_no_task_from_an_allowed_one);
    return suite;
}
