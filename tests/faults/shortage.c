/* Each allocation, mapping and start of a thread fails in turn: just once, or from then on. Results
 * stay right, nothing leaks, and the pool has all its workers again once the shortage is over. */
#include "pool/pool.h"
#include "seeded/wrap.h"
#include "steal/roster.h"
#include "stress/tree.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"
#include "turns.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    /* With the caller, more than one group of the roster holds. */
    MANY_WORKERS = GROUP_SIZE + 2,
    /* Enough to make a deque grow three times. */
    BURST_SPAWNS = 5 * RESTING_SLOTS,
    /* Few enough that no deque has to grow, nor can overflow the one of last resort. */
    TREE_NODES = 200
};

/* Short beside the start of a thread. */
#define NAP_NS (200 * MICROSECOND)

static struct tree *tree;

/* ---- The machine ---- */

static atomic_int topologies_loaded;

/* The library asks for the topology only where there are several CPUs. */
WRAP(void, cadge_cpus_mask)(pid_t thread, struct cpu_mask *mask)
{
    __real_cadge_cpus_mask(thread, mask);
    for (size_t cpu = 0; cpu_mask_count(mask) < WORKERS; cpu++)
        CPU_SET_S(cpu, sizeof mask->sets, mask->sets);
}

WRAP(struct topology *, cadge_topology_load)(const struct cpu_mask *mask)
{
    struct topology *topology = __real_cadge_topology_load(mask);
    topologies_loaded += topology != NULL;
    return topology;
}

/* ---- Work ---- */

/* A task for each worker, which waits for the others while it has reason to hope. */
struct muster {
    struct latch present;
    struct latch gave_up;
    int wanted;
    bool (*has_hope)(void);
};

static void attend(size_t index, void *arg)
{
    struct muster *muster = arg;
    (void)index;
    latch_arrive(&muster->present);
    REPEAT_UNTIL (latch_arrivals(&muster->present) == muster->wanted) {
        if (!muster->has_hope()) {
            latch_arrive(&muster->gave_up);
            return;
        }
        nap_ns(NAP_NS);
    }
}

static bool all_workers_turn_up(bool (*has_hope)(void))
{
    struct muster muster = {.wanted = cadge_worker_count(), .has_hope = has_hope};
    cadge_for_each(0, (size_t)muster.wanted, attend, &muster);
    return latch_arrivals(&muster.gave_up) == 0;
}

static bool nothing_has_failed(void)
{
    return !inject_has_failed(FAULT_ANY);
}

/* Every thread is started, so that no call is left out by luck. */
static void work_in_shortage(void *unused)
{
    (void)unused;
    errno = EDOM;
    cadge_join(do_nothing, NULL, do_nothing, NULL);
    REQUIRE(errno == EDOM);
    (void)all_workers_turn_up(nothing_has_failed);
    REQUIRE(tree_runs_right(tree));
}

/* Written between calls. */
static uint64_t hope_ends_at;
static bool has_recovered;

static bool is_early(void)
{
    return now_ns() < hope_ends_at;
}

static void work_after_shortage(void *unused)
{
    (void)unused;
    has_recovered = all_workers_turn_up(is_early);
    REQUIRE(!has_recovered || tree_runs_right(tree));
}

/* A pool asks for a thread again at a later call, once some time has passed. */
static void work_and_recover(cadge_pool *pool)
{
    cadge_pool_run(pool, work_in_shortage, NULL);
    inject_end();
    uint64_t began = now_ns();
    REPEAT_UNTIL (has_recovered) {
        hope_ends_at = now_ns() + 5 * MILLISECOND + (now_ns() - began) / 8;
        cadge_pool_run(pool, work_after_shortage, NULL);
    }
}

/* ---- Leaks ---- */

static void require_holdings(long blocks, long mappings)
{
    struct holdings holdings = inject_holdings();
    REQUIRE(holdings.blocks == blocks);
    REQUIRE(holdings.mappings == mappings);
    REQUIRE(holdings.threads == 0);
}

static void destroy_and_require_no_leak(cadge_pool *pool)
{
    bool bound = pool && pool->team.bound;
    cadge_pool_destroy(pool);
    await_last_thread();
    /* The machine's topology is kept for later pools. */
    require_holdings(bound ? 0 : topologies_loaded, 0);
}

/* It lives for ever, so all that it holds must be in use. */
static void require_no_leak_from_default_pool(void)
{
    cadge_pool *pool = cadge_pool_default();
    REQUIRE(cadge_pool_resize(pool, 1) == 0);
    await_last_thread();
    long records = 0;
    FOR_EACH_WORKER(worker, &pool->team)
    records++;
    REQUIRE(topologies_loaded <= 1);
    require_holdings(records + topologies_loaded + !!pool->team.map + !!pool->stats_file, records);
}

/* ---- Programs ---- */

/* NULL if there was no memory for it. */
static cadge_pool *try_to_create(cadge_pool_options options)
{
    cadge_pool *pool = NULL;
    int error = cadge_pool_create(&pool, &options, sizeof options);
    REQUIRE(error == 0 ? pool != NULL : error == ENOMEM && !pool);
    REQUIRE(error == 0 || inject_has_failed(FAULT_ALLOCATION));
    return pool;
}

static void use_created_pool(cadge_pool_options options)
{
    cadge_pool *pool = try_to_create(options);
    if (pool)
        work_and_recover(pool);
    destroy_and_require_no_leak(pool);
}

static void use_plain_pool(void)
{
    use_created_pool((cadge_pool_options){.workers = WORKERS});
}

static void use_bound_pool(void)
{
    use_created_pool((cadge_pool_options){
        .workers = WORKERS, .binding = CADGE_BIND_CPU, .delivery = CADGE_DELIVERY_SIGNAL});
}

/* The shortage lasts until the report is out, which is long enough to outgrow its first buffer. */
static void use_reporting_pool(void)
{
    cadge_pool *pool = try_to_create((cadge_pool_options){
        .workers = WORKERS, .stats = CADGE_REPORT_JSON, .stats_file = "/dev/stdout"});
    if (pool) {
        cadge_pool_run(pool, work_in_shortage, NULL);
        REQUIRE(write(STDOUT_FILENO, "\n", 1) == 1);
    }
    destroy_and_require_no_leak(pool);
}

static void use_the_default_pool(void)
{
    use_default_pool(WORKERS, CADGE_DELIVERY_DEFAULT);
    work_and_recover(cadge_pool_default());
    require_no_leak_from_default_pool();
}

static void use_bound_default_pool(void)
{
    REQUIRE(setenv("CADGE_BIND", "cpu", 1) == 0 && setenv("CADGE_STATS", "json", 1) == 0 &&
            setenv("CADGE_STATS_FILE", "/dev/stdout", 1) == 0);
    REQUIRE(write(STDOUT_FILENO, "\n", 1) == 1);
    use_the_default_pool();
    REQUIRE(cadge_pool_default()->team.bound);
}

/* Each call borrows one more record, until the roster needs another group. */
static cadge_pool *pair_of_pools[2];

static void call_back_and_forth(void *arg)
{
    int calls_left = *(int *)arg - 1;
    if (calls_left > 0)
        cadge_pool_run(pair_of_pools[calls_left % 2], call_back_and_forth, &calls_left);
    else
        REQUIRE(tree_runs_right(tree));
}

static void use_many_records(void)
{
    for (int i = 0; i < 2; i++)
        pair_of_pools[i] = try_to_create((cadge_pool_options){.workers = 1});
    if (pair_of_pools[0] && pair_of_pools[1])
        call_back_and_forth(&(int){2 * MANY_WORKERS});
    cadge_pool_destroy(pair_of_pools[0]);
    destroy_and_require_no_leak(pair_of_pools[1]);
}

static CADGE_TASK(size_t, echo, size_t, number)
{
    return number;
}

static CADGE_VOID_TASK(spawn_burst)
{
    for (size_t i = 0; i < BURST_SPAWNS; i++)
        CADGE_SPAWN(echo, i);
    for (size_t i = BURST_SPAWNS; i-- > 0;)
        REQUIRE(CADGE_SYNC(echo) == i);
}

static void use_growing_deque(void)
{
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    CADGE_RUN(spawn_burst);
    require_no_leak_from_default_pool();
}

/* ---- What a run may print ---- */

static bool is_one_line(const char *text, const char *start, const char *end)
{
    const char *newline = strchr(text, '\n');
    return newline && !newline[1] && strstr(text, start) == text && strlen(text) > strlen(end) &&
           strncmp(newline - strlen(end), end, strlen(end)) == 0;
}

/* A program writes an empty line if a report is due. That comes whole, or a line says why not. */
static bool reports_or_says_why_not(const struct child *child)
{
    if (!ended_well(child) || !child->out[0])
        return is_silent(child);
    const char *report = child->out + 1;
    if (*report)
        return is_one_line(report, "{", "}") && !child->err[0];
    /* The default pool may have had no memory for the file's name. */
    return is_one_line(child->err, "{", "}") ||
           is_one_line(child->err, "cadge: there is no memory", "");
}

static bool is_silent_or_stops_for_memory(const struct child *child)
{
    return is_silent(child) ||
           (child->signal == SIGABRT && is_one_line(child->err, "cadge: ", "") &&
            strstr(child->err, "memory"));
}

/* One failure at a time covers each kind. A lasting shortage may be of one kind or of all. */
static const struct fault shortages[] = {
    {.kinds = FAULT_ANY},
    {.kinds = FAULT_ANY, .lasting = true},
    {.kinds = FAULT_ALLOCATION, .lasting = true},
    {.kinds = FAULT_MAPPING, .lasting = true},
    {.kinds = FAULT_PROTECTION, .lasting = true},
    {.kinds = FAULT_THREAD, .lasting = true},
};

/* Which call is the Nth depends on how threads race, so a longer run tries other orders. */
static void survive(void (*program)(void), int shortage,
                    bool (*is_right)(const struct child *child))
{
    for (size_t i = scaled(1); i > 0; i--)
        fail_each_call(program, shortages[shortage].kinds, shortages[shortage].lasting, is_right);
}

START_TEST(created_pool_survives_each_failure)
{
    survive(use_plain_pool, _i, is_silent);
}
END_TEST

START_TEST(bound_pool_survives_each_failure)
{
    survive(use_bound_pool, _i, is_silent);
}
END_TEST

START_TEST(report_is_whole_or_explained)
{
    survive(use_reporting_pool, _i, reports_or_says_why_not);
}
END_TEST

START_TEST(default_pool_survives_each_failure)
{
    survive(use_the_default_pool, _i, is_silent);
}
END_TEST

START_TEST(bound_and_reporting_default_pool_survives_each_failure)
{
    survive(use_bound_default_pool, _i, reports_or_says_why_not);
}
END_TEST

START_TEST(nested_calls_survive_each_failed_allocation)
{
    fail_each_call(use_many_records, FAULT_ALLOCATION, _i, is_silent);
}
END_TEST

START_TEST(growing_deque_stops_the_program_only_with_no_memory_at_all)
{
    fail_each_call(use_growing_deque, FAULT_ANY, _i,
                   _i ? is_silent_or_stops_for_memory : is_silent);
}
END_TEST

Suite *test_suite(void)
{
    tree = tree_create(1, TREE_NODES, TREE_MIXED);
    Suite *suite = suite_create("shortage");
    TCase *tcase = suite_case(suite, "shortage", TAG_NATIVE);
    /* Each child has a deadline of its own. */
    tcase_set_timeout(tcase, 0);
    int count = COUNT_OF(shortages);
    tcase_add_loop_test(tcase, created_pool_survives_each_failure, 0, count);
    tcase_add_loop_test(tcase, bound_pool_survives_each_failure, 0, count);
    tcase_add_loop_test(tcase, report_is_whole_or_explained, 0, count);
    tcase_add_loop_test(tcase, default_pool_survives_each_failure, 0, count);
    tcase_add_loop_test(tcase, bound_and_reporting_default_pool_survives_each_failure, 0, count);
    tcase_add_loop_test(tcase, nested_calls_survive_each_failed_allocation, 0, 2);
    tcase_add_loop_test(tcase, growing_deque_stops_the_program_only_with_no_memory_at_all, 0, 2);
    return suite;
}
