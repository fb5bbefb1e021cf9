#include "algorithm/sort/elements.h"

#include <cadge/loop.h>
#include <stdatomic.h>

/* The caller tests this many pairs by itself, so that most data never gets as far as a loop. */
enum { SERIAL_PAIRS = 2048 };

/* ---- Copying ---- */

struct copy {
    char *to;
    const char *from;
};

static void copy_bytes(size_t begin, size_t end, void *arg)
{
    const struct copy *copy = arg;
    memcpy(copy->to + begin, copy->from + begin, end - begin);
}

void cadge_elements_copy(void *to, const void *from, size_t bytes)
{
    if (bytes < 2 * (size_t)SERIAL_BYTES)
        memcpy(to, from, bytes);
    else
        cadge_for_min(0, bytes, SERIAL_BYTES, copy_bytes, &(struct copy){to, from});
}

/* ---- Reversing ---- */

struct array {
    char *base;
    size_t count, size;
};

/* Swaps as many whole units as fit from offset on, and returns the offset after them. */
SPECIALISED size_t swap_units(char *a, char *b, size_t offset, size_t size, size_t unit)
{
    for (; offset + unit <= size; offset += unit) {
        char held[16];
        memcpy(held, a + offset, unit);
        memcpy(a + offset, b + offset, unit);
        memcpy(b + offset, held, unit);
    }
    return offset;
}

SPECIALISED void swap_with_mirrors(struct array array, size_t begin, size_t end, size_t size)
{
    for (size_t i = begin; i < end; i++) {
        char *a = array.base + i * size;
        char *b = array.base + (array.count - 1 - i) * size;
        size_t done = swap_units(a, b, 0, size, 16);
        done = swap_units(a, b, done, size, 8);
        done = swap_units(a, b, done, size, 4);
        swap_units(a, b, done, size, 1);
    }
}

static void reverse_part(size_t begin, size_t end, void *arg)
{
    const struct array *array = arg;
    if (array->size == 8)
        swap_with_mirrors(*array, begin, end, 8);
    else if (array->size == 4)
        swap_with_mirrors(*array, begin, end, 4);
    else
        swap_with_mirrors(*array, begin, end, array->size);
}

static void reverse(struct array array)
{
    if (array.count * array.size < SERIAL_BYTES)
        reverse_part(0, array.count / 2, &array);
    else
        cadge_for(0, array.count / 2, reverse_part, &array);
}

/* ---- Looking for order ---- */

struct survey {
    const char *base;
    order_test *test;
    const void *arg;
    atomic_bool failed; /* Set by any worker. It orders nothing: the end of the loop does. */
};

static void survey_part(size_t begin, size_t end, void *arg)
{
    struct survey *survey = arg;
    if (!atomic_load_explicit(&survey->failed, memory_order_relaxed) &&
        !survey->test(survey->base, begin, end, survey->arg))
        atomic_store_explicit(&survey->failed, true, memory_order_relaxed);
}

static bool holds_throughout(const char *base, size_t pairs, order_test *test, const void *arg)
{
    if (!test(base, 0, least(pairs, SERIAL_PAIRS), arg))
        return false;
    if (pairs <= SERIAL_PAIRS)
        return true;
    struct survey survey = {base, test, arg, false};
    cadge_for_min(SERIAL_PAIRS, pairs, SERIAL_PAIRS, survey_part, &survey);
    return !atomic_load_explicit(&survey.failed, memory_order_relaxed);
}

bool cadge_elements_sort_monotone(char *base, size_t count, size_t size, order_test *ascends,
                                  order_test *descends, const void *arg)
{
    if (holds_throughout(base, count - 1, ascends, arg))
        return true;
    if (!holds_throughout(base, count - 1, descends, arg))
        return false;
    reverse((struct array){base, count, size});
    return true;
}
