// Tasks from C++17.
#include "support/pools.h"

#include <array>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace geometry
{

// Trivially copyable, though it can be neither default-constructed nor assigned.
class length
{
  public:
    explicit length(int metres) : metres_(metres)
    {
    }
    [[nodiscard]] int metres() const
    {
        return metres_;
    }

  private:
    const int metres_;
};

enum class sign : char { plus, minus };

CADGE_DECLARE(length, add, length, a, sign, op, length, b);

CADGE_TASK(length, add, length, a, sign, op, length, b)
{
    return length(op == sign::plus ? a.metres() + b.metres() : a.metres() - b.metres());
}

} // namespace geometry

namespace
{

using triple = std::array<long, 3>;

CADGE_TASK(long, fib, int, n)
{
    if (n < 2)
        return n;
    CADGE_SPAWN(fib, n - 1);
    return CADGE_CALL(fib, n - 2) + CADGE_SYNC(fib);
}

CADGE_TASK(triple, measure, std::string_view, text, const std::vector<int> *, numbers, triple, base)
{
    return {base[0] + static_cast<long>(text.size()), base[1] + numbers->back(), base[2]};
}

CADGE_VOID_TASK(append, std::string *, text)
{
    *text += "dge";
}

CADGE_VOID_TASK(use_classes, bool, stolen)
{
    using geometry::length;
    std::string text = "ca";
    std::vector<int> numbers{1, 2, 3};
    CADGE_SPAWN(geometry::add, length(5), geometry::sign::minus, length(2));
    CADGE_SPAWN(measure, "four", &numbers, {10, 20, 30});
    CADGE_SPAWN(append, &text);
    if (stolen)
        run_on_thief(do_nothing, nullptr);
    CADGE_SYNC(append);
    ck_assert(text == "cadge");
    ck_assert(CADGE_SYNC(measure) == (triple{14, 23, 30}));
    ck_assert_int_eq(CADGE_SYNC(geometry::add).metres(), 3);
}

CADGE_TASK(int, catch_own_exception, int, n)
{
    CADGE_SPAWN(fib, n);
    try {
        throw n;
    } catch (int thrown) {
        return thrown + static_cast<int>(CADGE_SYNC(fib));
    }
}

template <typename Number>
Number fib_as(int n)
{
    return static_cast<Number>(CADGE_RUN(fib, n));
}

} // namespace

START_TEST(task_runs_from_a_template_or_a_lambda)
{
    ck_assert_int_eq(fib_as<int>(24), 46368);
    ck_assert_int_eq([] { return CADGE_RUN(fib, 10); }(), 55);
}
END_TEST

START_TEST(trivially_copyable_classes_go_in_and_out)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    CADGE_RUN(use_classes, _i > 1);
}
END_TEST

START_TEST(exception_caught_inside_a_task_leaves_its_spawns_alone)
{
    ck_assert_int_eq(CADGE_RUN(catch_own_exception, 10), 65);
}
END_TEST

START_TEST(lambda_serves_as_the_body_of_a_loop)
{
    std::vector<long> numbers(1000);
    cadge_for_each(
        0, numbers.size(),
        [](size_t i, void *arg) { static_cast<long *>(arg)[i] = static_cast<long>(i); },
        numbers.data());
    ck_assert_int_eq(std::accumulate(numbers.begin(), numbers.end(), 0L), 499500);
}
END_TEST

Suite *test_suite()
{
    Suite *suite = suite_create("cxx");
    TCase *tcase = suite_case(suite, "cxx", nullptr);
    tcase_add_test(tcase, task_runs_from_a_template_or_a_lambda);
    tcase_add_loop_test(tcase, trivially_copyable_classes_go_in_and_out, 1, 3);
    tcase_add_test(tcase, exception_caught_inside_a_task_leaves_its_spawns_alone);
    tcase_add_test(tcase, lambda_serves_as_the_body_of_a_loop);
    return suite;
}
