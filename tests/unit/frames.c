/* Arguments and results of every shape survive every route into a task. */
#include "support/pools.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

typedef float vector __attribute__((vector_size(16)));
typedef int operation(int);

struct point {
    int x, y;
};

struct full {
    unsigned char bytes[48];
};

struct frozen {
    const int id;
    const char *const name;
};

union number {
    long whole;
    double real;
};

/* Thieves take the oldest task first, so they have had all earlier spawns by the return. */
static void give_spawns_away(void)
{
    if (cadge_worker_count() > 1)
        run_on_thief(do_nothing, NULL);
}

#define SYNC_FIRST(task, ...) CADGE_SYNC(task)

/* Defines a test that makes one call by each route, on _i workers. `holds` is a condition on
 * `result`, and the task and its arguments follow it. */
#define ROUTES_TEST(test, type, holds, ...)                  \
    static bool test##_holds(type result)                    \
    {                                                        \
        return holds;                                        \
    }                                                        \
    static CADGE_VOID_TASK(test##_routes)                    \
    {                                                        \
        CADGE_SPAWN(__VA_ARGS__);                            \
        CADGE_SPAWN(__VA_ARGS__);                            \
        give_spawns_away();                                  \
        ck_assert(test##_holds(CADGE_CALL(__VA_ARGS__)));    \
        ck_assert(test##_holds(CADGE_RUN(__VA_ARGS__)));     \
        ck_assert(test##_holds(SYNC_FIRST(__VA_ARGS__, ~))); \
        ck_assert(test##_holds(SYNC_FIRST(__VA_ARGS__, ~))); \
    }                                                        \
    START_TEST(test)                                         \
    {                                                        \
        use_default_pool(_i, CADGE_DELIVERY_DEFAULT);        \
        CADGE_RUN(test##_routes);                            \
    }                                                        \
    END_TEST

static CADGE_TASK(int, none)
{
    return 7;
}
ROUTES_TEST(task_takes_no_argument, int, result == 7, none)

static CADGE_TASK(signed char, one, signed char, a)
{
    return (signed char)(a - 1);
}
ROUTES_TEST(task_takes_one_argument, signed char, result == -128, one, -127)

static CADGE_TASK(double, two, float, a, double, b)
{
    return a - b;
}
ROUTES_TEST(task_takes_two_arguments, double, result == 1.25, two, 1.5F, 0.25)

static CADGE_TASK(long long, three, bool, a, long long, b, short, c)
{
    return a ? b - c : 0;
}
ROUTES_TEST(task_takes_three_arguments, long long, result == LLONG_MIN + 3, three, true, LLONG_MIN,
            -3)

static CADGE_TASK(int, four, int, a, int, b, int, c, int, d)
{
    return a * 1000 + b * 100 + c * 10 + d;
}
ROUTES_TEST(task_takes_four_arguments, int, result == 1234, four, 1, 2, 3, 4)

static CADGE_TASK(long, five, char, a, long, b, char, c, long, d, char, e)
{
    return a * 10000L + b * 1000 + c * 100L + d * 10 + e;
}
ROUTES_TEST(task_takes_five_arguments, long, result == 12345, five, 1, 2, 3, 4, 5)

static CADGE_TASK(int64_t, six, int64_t, a, int64_t, b, int64_t, c, int64_t, d, int64_t, e, int64_t,
                  f)
{
    return a * 100000 + b * 10000 + c * 1000 + d * 100 + e * 10 + f;
}
ROUTES_TEST(task_takes_six_arguments_of_48_bytes_in_all, int64_t, result == 123456, six, 1, 2, 3, 4,
            5, 6)

/* As a struct these would need 80 bytes. */
static CADGE_TASK(vector, unaligned, char, a, vector, b, short, c, vector, d, int, e, double, f)
{
    return b * (float)a + d * (float)c + (float)(e * f);
}
ROUTES_TEST(arguments_need_no_room_for_padding, vector, result[0] == 33 && result[3] == 129,
            unaligned, 2, (vector){1, 2, 3, 4}, 3, (vector){10, 20, 30, 40}, 4, 0.25)

static CADGE_TASK(struct point, mirror, struct point, p)
{
    return (struct point){p.y, p.x};
}
ROUTES_TEST(compound_literal_is_one_argument, struct point, result.x == 4 && result.y == 3, mirror,
            (struct point){3, 4})

static CADGE_TASK(struct full, reverse, struct full, in)
{
    struct full out;
    for (size_t i = 0; i < sizeof in.bytes; i++)
        out.bytes[i] = in.bytes[sizeof in.bytes - 1 - i];
    return out;
}
ROUTES_TEST(struct_of_48_bytes_goes_in_and_out, struct full,
            result.bytes[0] == 3 && result.bytes[1] == 0 && result.bytes[46] == 2 &&
                result.bytes[47] == 1,
            reverse, (struct full){{1, 2, [47] = 3}})

static CADGE_TASK(const char *, skip, const char *const, text, const size_t, count)
{
    return text + count;
}
ROUTES_TEST(arguments_may_be_const, const char *, strcmp(result, "ge") == 0, skip, "cadge", 3)

static CADGE_TASK(struct frozen, successor, struct frozen, in)
{
    return (struct frozen){in.id + 1, in.name};
}
ROUTES_TEST(struct_may_have_const_members, struct frozen, result.id == 9 && result.name[0] == 'x',
            successor, (struct frozen){8, "x"})

static int negate(int n)
{
    return -n;
}

static CADGE_TASK(int, apply, operation *, op, int, n)
{
    return op(n);
}
ROUTES_TEST(argument_may_be_a_function_pointer, int, result == -5, apply, negate, 5)

static CADGE_TASK(operation *, choose, bool, wanted)
{
    return wanted ? negate : NULL;
}
ROUTES_TEST(result_may_be_a_function_pointer, operation *, result == negate, choose, true)

static CADGE_TASK(vector, blend, vector, a, vector, b, vector, c)
{
    return a * b + c;
}
ROUTES_TEST(three_vectors_fit, vector, result[0] == 6 && result[3] == 36, blend,
            (vector){1, 2, 3, 4}, (vector){5, 6, 7, 8}, (vector){1, 2, 3, 4})

static CADGE_TASK(long double, halve, char, sign, long double, x)
{
    return sign == '-' ? -x / 2 : x / 2;
}
ROUTES_TEST(long_double_goes_in_and_out, long double, result == -1.5L, halve, '-', 3)

static CADGE_TASK(union number, to_real, union number, n)
{
    return (union number){.real = (double)n.whole};
}
ROUTES_TEST(union_goes_in_and_out, union number, result.real == 6, to_real,
            (union number){.whole = 6})

static CADGE_TASK(double, widen, double, x)
{
    return x;
}
ROUTES_TEST(arguments_convert_as_in_a_call, double, result == 3, widen, 3)

static CADGE_TASK(int, common_names, int, task, int, frame, int, top, int, result, int, run, int, f)
{
    return task + frame + top + result + run + f;
}
ROUTES_TEST(no_ordinary_name_is_reserved, int, result == 63, common_names, 1, 2, 4, 8, 16, 32)

Suite *test_suite(void)
{
    const TTest *tests[] = {task_takes_no_argument,
                            task_takes_one_argument,
                            task_takes_two_arguments,
                            task_takes_three_arguments,
                            task_takes_four_arguments,
                            task_takes_five_arguments,
                            task_takes_six_arguments_of_48_bytes_in_all,
                            arguments_need_no_room_for_padding,
                            compound_literal_is_one_argument,
                            struct_of_48_bytes_goes_in_and_out,
                            arguments_may_be_const,
                            struct_may_have_const_members,
                            argument_may_be_a_function_pointer,
                            result_may_be_a_function_pointer,
                            three_vectors_fit,
                            long_double_goes_in_and_out,
                            union_goes_in_and_out,
                            arguments_convert_as_in_a_call,
                            no_ordinary_name_is_reserved};
    Suite *suite = suite_create("frames");
    TCase *tcase = suite_case(suite, "routes", NULL);
    for (int i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(tcase, tests[i], 1, 3);
    return suite;
}
