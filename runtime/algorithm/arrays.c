/* The scans and the filter of arrays, whose callbacks take one element. */
#include "algorithm/scratch.h"

#include <cadge/filter.h>
#include <cadge/scan.h>

/* Each loop copies this, so that it stays in registers across the user's calls. */
struct arrays {
    const char *input;
    char *output;
    size_t size;
    void (*combine)(void *into, const void *right, void *arg);
    bool (*keep)(const void *element, void *arg);
    void *arg;
};

/* An output that overlapped the input in part would overwrite what is still to be read. */
static int arrays_error(const struct arrays *arrays, size_t count)
{
    if (!arrays->combine && !arrays->keep)
        return EINVAL;
    int error = array_error(count, arrays->size);
    if (error || count == 0)
        return error;
    if (!arrays->input || !arrays->output)
        return EINVAL;
    uintptr_t input = (uintptr_t)arrays->input;
    uintptr_t output = (uintptr_t)arrays->output;
    uintptr_t distance = input < output ? output - input : input - output;
    return distance > 0 && distance < count * arrays->size ? EINVAL : 0;
}

static void fold_elements(size_t begin, size_t end, void *into, void *arg)
{
    const struct arrays arrays = *(const struct arrays *)arg;
    for (size_t at = begin * arrays.size; at < end * arrays.size; at += arrays.size)
        arrays.combine(into, arrays.input + at, arrays.arg);
}

static void combine_sums(void *into, const void *right, void *arg)
{
    const struct arrays *arrays = arg;
    arrays->combine(into, right, arrays->arg);
}

static void sweep_inclusive(size_t begin, size_t end, void *running, void *arg)
{
    const struct arrays arrays = *(const struct arrays *)arg;
    for (size_t at = begin * arrays.size; at < end * arrays.size; at += arrays.size) {
        arrays.combine(running, arrays.input + at, arrays.arg);
        copy_value(arrays.output + at, running, arrays.size);
    }
}

static void sweep_exclusive(size_t begin, size_t end, void *running, void *arg)
{
    const struct arrays arrays = *(const struct arrays *)arg;
    for (size_t at = begin * arrays.size; at < end * arrays.size; at += arrays.size) {
        copy_value(arrays.output + at, running, arrays.size);
        arrays.combine(running, arrays.input + at, arrays.arg);
    }
}

/* The sum is followed by room for the element that its prefix replaces. */
static void sweep_exclusive_in_place(size_t begin, size_t end, void *running, void *arg)
{
    const struct arrays arrays = *(const struct arrays *)arg;
    char *element = (char *)running + arrays.size;
    for (size_t at = begin * arrays.size; at < end * arrays.size; at += arrays.size) {
        copy_value(element, arrays.input + at, arrays.size);
        copy_value(arrays.output + at, running, arrays.size);
        arrays.combine(running, element, arrays.arg);
    }
}

static int scan_exclusive_in_place(struct arrays *arrays, size_t count, void *total)
{
    size_t size = arrays->size;
    SCRATCH(pair);
    int error = scratch_reserve(&pair, 2, size);
    if (error)
        return error;
    copy_value(pair.bytes, total, size);
    error = cadge_scan(0, count, pair.bytes, 2 * size, fold_elements, combine_sums,
                       sweep_exclusive_in_place, arrays);
    copy_value(total, pair.bytes, size);
    return error;
}

int cadge_scan_inclusive(const void *input, void *output, size_t count, void *total, size_t size,
                         void (*combine)(void *into, const void *right, void *arg), void *arg)
{
    struct arrays arrays = {input, output, size, .combine = combine, .arg = arg};
    int error = arrays_error(&arrays, count);
    if (error)
        return error;
    return cadge_scan(0, count, total, size, fold_elements, combine_sums, sweep_inclusive, &arrays);
}

int cadge_scan_exclusive(const void *input, void *output, size_t count, void *total, size_t size,
                         void (*combine)(void *into, const void *right, void *arg), void *arg)
{
    struct arrays arrays = {input, output, size, .combine = combine, .arg = arg};
    int error = total ? arrays_error(&arrays, count) : EINVAL;
    if (error || count == 0)
        return error;
    if (input == output)
        return scan_exclusive_in_place(&arrays, count, total);
    return cadge_scan(0, count, total, size, fold_elements, combine_sums, sweep_exclusive, &arrays);
}

/* Storing a small element costs less than a branch that may be mispredicted. */
static size_t pick_elements(size_t begin, size_t end, void *out, void *arg)
{
    const struct arrays arrays = *(const struct arrays *)arg;
    bool is_small = arrays.size <= 2 * sizeof(uint64_t);
    size_t kept = 0;
    for (size_t at = begin * arrays.size; at < end * arrays.size; at += arrays.size) {
        bool keep = arrays.keep(arrays.input + at, arrays.arg);
        if (is_small || keep)
            copy_value((char *)out + kept * arrays.size, arrays.input + at, arrays.size);
        kept += keep;
    }
    return kept;
}

int cadge_filter_array(const void *input, void *output, size_t count, size_t *kept, size_t size,
                       bool (*keep)(const void *element, void *arg), void *arg)
{
    struct arrays arrays = {input, output, size, .keep = keep, .arg = arg};
    int error = arrays_error(&arrays, count);
    return error ? error : cadge_filter(0, count, output, kept, size, pick_elements, &arrays);
}
