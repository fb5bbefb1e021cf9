#include "keys.h"

#include "memory.h"

#include <string.h>

uint32_t *keys_create(size_t count)
{
    uint32_t *keys = obtained(calloc(count, sizeof *keys));
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint32_t)mrand48();
    return keys;
}

void keys_merge(const struct merge *merge)
{
    const uint32_t *a = merge->a, *a_end = a + merge->a_count;
    const uint32_t *b = merge->b, *b_end = b + merge->b_count;
    uint32_t *out = merge->out;
    /* A branch on random keys would be mispredicted half of the time. */
    while (a < a_end && b < b_end) {
        bool from_b = *b < *a;
        *out++ = from_b ? *b : *a;
        a += !from_b;
        b += from_b;
    }
    while (a < a_end)
        *out++ = *a++;
    while (b < b_end)
        *out++ = *b++;
}

void keys_sort_few(const uint32_t *keys, size_t count, uint32_t *out)
{
    uint32_t buffers[2][FEW_KEYS];
    for (size_t run = 1, turn = 0; run < count; run *= 2, turn = !turn) {
        for (size_t a = 0; a < count; a += 2 * run) {
            size_t b = a + run < count ? a + run : count;
            size_t end = b + run < count ? b + run : count;
            keys_merge(&(struct merge){keys + a, keys + b, b - a, end - b, buffers[turn] + a});
        }
        keys = buffers[turn];
    }
    memmove(out, keys, count * sizeof *out);
}

static size_t count_below(const uint32_t *keys, size_t count, uint32_t bound)
{
    size_t below = 0;
    while (below < count) {
        size_t middle = below + (count - below) / 2;
        if (keys[middle] < bound)
            below = middle + 1;
        else
            count = middle;
    }
    return below;
}

/* Halving the longer run leaves neither part with more than about three quarters of the keys. */
void keys_split_merge(const struct merge *whole, struct merge halves[2])
{
    size_t a = whole->a_count / 2, b = whole->b_count / 2;
    if (whole->a_count >= whole->b_count)
        b = count_below(whole->b, whole->b_count, whole->a[a]);
    else
        a = count_below(whole->a, whole->a_count, whole->b[b]);
    halves[0] = (struct merge){whole->a, whole->b, a, b, whole->out};
    halves[1] = (struct merge){whole->a + a, whole->b + b, whole->a_count - a, whole->b_count - b,
                               whole->out + a + b};
}

/* Squares make it unlikely that one wrong key makes up for another. */
uint64_t keys_fingerprint(const uint32_t *keys, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint64_t)keys[i] * keys[i] + 1;
    return sum;
}

bool keys_are_sorted(const uint32_t *keys, size_t count, uint64_t fingerprint)
{
    for (size_t i = 1; i < count; i++)
        if (keys[i - 1] > keys[i])
            return false;
    return keys_fingerprint(keys, count) == fingerprint;
}
