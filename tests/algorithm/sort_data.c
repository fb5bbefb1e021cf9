#include "sort_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t key_width(const struct data *data)
{
    bool wide = data->type == CADGE_KEY_U64 || data->type == CADGE_KEY_I64 ||
                data->type == CADGE_KEY_DOUBLE;
    return data->size < 4 ? 1 : wide ? 8 : 4;
}

static uint64_t hash(uint64_t value)
{
    return random_next(&value);
}

/* The key at index i, of which only the low bits are used. */
static uint64_t shaped_key(enum shape shape, size_t i, size_t count, unsigned bits, uint64_t *seed)
{
    uint64_t any = random_next(seed);
    switch (shape) {
    case SORTED:
        return i;
    case REVERSED:
        return count - i;
    case REVERSED_WITH_TIES:
        return (count - i) / 3;
    case NEARLY_SORTED:
        return 1000 * (any % 50 == 0 ? hash(any) % count : i);
    case SORTED_BUT_THE_LAST:
        return i + 1 < count ? i : count / 2;
    case TWO_RUNS:
        return 7 * (i < count / 8 * 7 ? i : 8 * i % count);
    case SWAPPED_STRETCHES:
        return i ^ 0x5000U;
    case SAWTOOTH:
        return i % 100 * 12345;
    case ALL_EQUAL:
        return hash(count);
    case FEW_VALUES:
        return hash(any % 9);
    case NARROW:
        return any % 700 - 350;
    case SKEWED:
        return any >> (63 - hash(any) % bits);
    case CLUSTERED:
        return hash(any % 5) + (hash(any % 35) >> (64 - bits / 2)) + (any >> 56U);
    case OUTLIERS:
        return i % 997 == 0 ? UINT64_MAX >> (i / 997 * 5 % 64) : any % 5000;
    default:
        return any;
    }
}

static void *allocate(size_t bytes)
{
    void *block = malloc(bytes > 0 ? bytes : 1);
    REQUIRE(block);
    return block;
}

struct data make_data(struct data layout, enum shape shape, uint64_t *seed)
{
    size_t bytes = layout.count * layout.size;
    size_t width = key_width(&layout);
    layout.base = allocate(bytes);
    for (size_t i = 0; i < bytes; i += 8)
        memcpy(layout.base + i, &(uint64_t){random_next(seed)}, bytes - i < 8 ? bytes - i : 8);
    for (size_t i = 0; i < layout.count; i++) {
        uint64_t key = shaped_key(shape, i, layout.count, 8 * (unsigned)width, seed);
        char *to = layout.base + i * layout.size + layout.offset;
        if (width == 8)
            memcpy(to, &key, width);
        else if (width == 4)
            memcpy(to, &(uint32_t){(uint32_t)key}, width);
        else
            *to = (char)key;
    }
    return layout;
}

struct data copy_data(const struct data *data)
{
    struct data copy = *data;
    copy.base = memcpy(allocate(data->count * data->size), data->base, data->count * data->size);
    return copy;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

union key {
    unsigned char byte;
    uint32_t u32;
    uint64_t u64;
    int32_t i32;
    int64_t i64;
    float single;
    double twice;
};

static union key key_of(const struct data *data, const char *element)
{
    union key key = {.u64 = 0};
    if (key_width(data) == 8)
        memcpy(&key, element + data->offset, 8);
    else if (key_width(data) == 4)
        memcpy(&key, element + data->offset, 4);
    else
        memcpy(&key, element + data->offset, 1);
    return key;
}

/* As the manual has it: numbers, then positive NaNs by rising bits, then negative ones by falling.
 */
static int compare_reals(double a, double b, uint64_t a_bits, uint64_t b_bits, uint64_t sign)
{
    bool a_negative = a_bits & sign;
    bool b_negative = b_bits & sign;
    if (!isnan(a) && !isnan(b))
        return a == b ? b_negative - a_negative : ORDER(a, b);
    if (!isnan(a) || !isnan(b))
        return isnan(a) ? 1 : -1;
    return a_negative && b_negative ? ORDER(b_bits, a_bits) : ORDER(a_bits, b_bits);
}

int compare_keys(const void *a, const void *b, void *data)
{
    union key x = key_of(data, a);
    union key y = key_of(data, b);
    if (key_width(data) == 1)
        return ORDER(x.byte, y.byte);
    switch (((const struct data *)data)->type) {
    case CADGE_KEY_U32:
        return ORDER(x.u32, y.u32);
    case CADGE_KEY_U64:
        return ORDER(x.u64, y.u64);
    case CADGE_KEY_I32:
        return ORDER(x.i32, y.i32);
    case CADGE_KEY_I64:
        return ORDER(x.i64, y.i64);
    case CADGE_KEY_FLOAT:
        return compare_reals(x.single, y.single, x.u32, y.u32, UINT64_C(1) << 31U);
    default:
        return compare_reals(x.twice, y.twice, x.u64, y.u64, UINT64_C(1) << 63U);
    }
}

static int compare_keys_then_places(const void *a, const void *b, void *data)
{
    const char *x = *(const char *const *)a;
    const char *y = *(const char *const *)b;
    int order = compare_keys(x, y, data);
    return order != 0 ? order : ORDER(x, y);
}

void sort_reference(struct data *data)
{
    struct data before = copy_data(data);
    const char **places = allocate(data->count * sizeof *places);
    for (size_t i = 0; i < data->count; i++)
        places[i] = before.base + i * data->size;
    qsort_r(places, data->count, sizeof *places, compare_keys_then_places, data);
    for (size_t i = 0; i < data->count; i++)
        memcpy(data->base + i * data->size, places[i], data->size);
    free(places);
    free(before.base);
}

void assert_same_data(struct data *actual, struct data *expected, int shape)
{
    if (memcmp(actual->base, expected->base, actual->count * actual->size) != 0)
        ck_abort_msg("wrong for %zu elements of %zu bytes, key type %d at %zu, shape %d",
                     actual->count, actual->size, (int)actual->type, actual->offset, shape);
    free(actual->base);
    free(expected->base);
}

static int compare_bytes(const void *a, const void *b, void *size)
{
    return memcmp(a, b, *(const size_t *)size);
}

void assert_same_elements(struct data *actual, struct data *expected)
{
    qsort_r(actual->base, actual->count, actual->size, compare_bytes, &actual->size);
    qsort_r(expected->base, expected->count, expected->size, compare_bytes, &expected->size);
    assert_same_data(actual, expected, -1);
}

size_t random_count(uint64_t *seed, unsigned most_bits)
{
    return random_below(seed, 2U << random_below(seed, most_bits));
}

int compare_at_random(const void *a, const void *b, void *data)
{
    static _Thread_local uint64_t calls;
    uint64_t bits = calls++;
    for (size_t i = 0; i < ((const struct data *)data)->size; i++)
        bits += (uint64_t)(((const char *)a)[i] ^ ((const char *)b)[i]) << 40U;
    /* The odds change now and then, so that there are streaks to gallop through. */
    return hash(bits) % 4 < hash(calls / 64) % 5 ? 1 : -1;
}
