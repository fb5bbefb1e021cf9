// Unwinding passes where no spawn is pending. Elsewhere it could leave a thief on a dead stack, so
// it stops the program.
#include "support/child.h"
#include "support/pools.h"
#include "support/process.h"
#include "unwind_plain.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <stdexcept>

namespace
{

// Keeps the newest exception reachable. One that is in flight when the program stops may be known
// to no register, and valgrind would call it a leak.
struct thrown_error : std::runtime_error {
    static inline std::atomic<const void *> newest;

    thrown_error() : std::runtime_error("thrown")
    {
        newest = this;
    }
};

// How a test leaves: each is a cadge_fn that does not return.
void throw_error(void * /*unused*/)
{
    throw thrown_error();
}

void exit_thread(void * /*unused*/)
{
    pthread_exit(PTHREAD_CANCELED);
}

void cancel_thread(void * /*unused*/)
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
}

cadge_fn *const ways_to_leave[] = {throw_error, exit_thread, cancel_thread};
cadge_fn *leave;

CADGE_VOID_TASK(nothing)
{
}

CADGE_VOID_TASK(leaves)
{
    CADGE_SPAWN(nothing);
    CADGE_SYNC(nothing);
    leave(nullptr);
}

CADGE_VOID_TASK(leaves_with_spawn_pending)
{
    CADGE_SPAWN(nothing);
    CADGE_CALL(leaves);
    CADGE_SYNC(nothing);
}

// The first index is always the caller's.
void leave_at_index(size_t index, void *unused)
{
    if (index == 0)
        leave(unused);
}

void leave_in_chunk(size_t begin, size_t /*end*/, void *unused)
{
    leave_at_index(begin, unused);
}

cadge_pool *pool;

// Runs the call on a thread of its own, and requires that it unwinds all the way.
void require_unwinds(void (*call)())
{
    pthread_t thread = start_thread(
        [](void *arg) {
            try {
                (*static_cast<void (**)()>(arg))();
            } catch (const std::runtime_error &) {
                REQUIRE(cadge_pool_current() == cadge_pool_default());
                run_on_every_worker(compute, nullptr);
                exit_thread(nullptr);
            }
        },
        static_cast<void *>(&call));
    REQUIRE(join_thread(thread) == PTHREAD_CANCELED);
}

template <void (*call)()>
void unwind()
{
    require_unwinds(call);
}

void from_task()
{
    CADGE_RUN(leaves);
}

void from_task_with_spawn_pending()
{
    CADGE_RUN(leaves_with_spawn_pending);
}

void from_c_task_with_spawn_pending()
{
    call_under_plain_task(leave);
}

void from_left_of_join()
{
    cadge_join(leave, nullptr, do_nothing, nullptr);
}

void from_loop_over_indices()
{
    cadge_for_each(0, 1000, leave_at_index, nullptr);
}

void from_loop_over_chunks()
{
    cadge_for(0, 1000, leave_in_chunk, nullptr);
}

void from_stolen_task()
{
    run_on_thief(leave, nullptr);
}

// The owner has the only handler, and it belongs to none of the tasks that it helps with.
void from_task_that_the_owner_helps_with()
{
    run_on_thief([](void *unused) { run_on_thief(leave, unused); }, nullptr);
}

CADGE_TASK(bool, catches_above_its_spawn)
{
    bool caught = false;
    CADGE_SPAWN(nothing);
    try {
        CADGE_RUN(leaves);
    } catch (const std::runtime_error &) {
        caught = true;
    }
    compute(nullptr);
    CADGE_SYNC(nothing);
    return caught;
}

} // namespace

START_TEST(unwinding_passes_where_no_spawn_is_pending)
{
    leave = ways_to_leave[_i];
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    cadge_pool_options options{};
    options.workers = 1;
    pool = create_pool(options);
    require_unwinds(from_task);
    require_unwinds([] { cadge_pool_run(pool, leave, nullptr); });
    require_unwinds([] {
        cadge_pool_run(
            pool, [](void *unused) { cadge_join(do_nothing, unused, leave, unused); }, nullptr);
    });
    // This would be misuse if any of those calls still seemed to be running.
    cadge_pool_destroy(pool);
    run_on_every_worker(compute, nullptr);
}
END_TEST

START_TEST(task_may_catch_what_a_nested_call_throws)
{
    leave = throw_error;
    use_default_pool(2, _i);
    ck_assert(CADGE_RUN(catches_above_its_spawn));
}
END_TEST

START_TEST(unwinding_past_a_pending_spawn_stops_the_program)
{
    leave = ways_to_leave[_i];
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_misuse(unwind<from_task_with_spawn_pending>, "");
    assert_misuse(unwind<from_c_task_with_spawn_pending>, "");
    assert_misuse(unwind<from_left_of_join>, "");
    assert_misuse(unwind<from_loop_over_indices>, "");
    assert_misuse(unwind<from_loop_over_chunks>, "");
}
END_TEST

START_TEST(unwinding_out_of_a_stolen_task_stops_the_program)
{
    leave = ways_to_leave[_i];
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_misuse(unwind<from_task_that_the_owner_helps_with>, "");
    if (leave != throw_error)
        assert_misuse(unwind<from_stolen_task>, "");
}
END_TEST

// With no handler on its thread, C++ unwinds nothing and calls std::terminate.
START_TEST(exception_that_escapes_a_thief_ends_the_program_with_its_message)
{
    leave = throw_error;
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    struct child child = child_run(unwind<from_stolen_task>);
    ck_assert_int_eq(child.signal, SIGABRT);
    ck_assert(strstr(child.err, "thrown") || strstr(child.err, "cadge: "));
}
END_TEST

Suite *test_suite()
{
    Suite *suite = suite_create("unwind");
    TCase *tcase = suite_case(suite, "unwind", nullptr);
    int ways = COUNT_OF(ways_to_leave);
    tcase_add_loop_test(tcase, unwinding_passes_where_no_spawn_is_pending, 0, ways);
    ADD_FOR_EACH_DELIVERY(tcase, task_may_catch_what_a_nested_call_throws);
    tcase_add_loop_test(tcase, unwinding_past_a_pending_spawn_stops_the_program, 0, ways);
    tcase_add_loop_test(tcase, unwinding_out_of_a_stolen_task_stops_the_program, 0, ways);
    tcase_add_test(tcase, exception_that_escapes_a_thief_ends_the_program_with_its_message);
    return suite;
}
