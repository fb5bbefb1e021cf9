#include "algorithm/cases.h"

#include "support/deadline.h"

#include <stdlib.h>

struct range random_range(uint64_t *seed, unsigned longest_log2)
{
    size_t length = random_below(seed, 1U << random_below(seed, longest_log2 + 1));
    size_t begins[] = {0, random_below(seed, 1000), SIZE_MAX - length};
    size_t begin = begins[random_below(seed, COUNT_OF(begins))];
    return (struct range){begin, begin + length};
}

size_t random_size(uint64_t *seed, size_t *alignment)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 8, 12, 16, 32, 64, 100, 192, LARGEST_VALUE};
    size_t size = sizes[random_below(seed, COUNT_OF(sizes))];
    *alignment = size % 64 == 0 ? 64 : size & -size;
    return size;
}

void *random_bytes(uint64_t *seed, size_t count)
{
    void *memory = NULL;
    REQUIRE(posix_memalign(&memory, 64, count ? count : 1) == 0);
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++, bits >>= 8U) {
        if (i % sizeof bits == 0)
            bits = random_next(seed);
        ((unsigned char *)memory)[i] = (unsigned char)bits;
    }
    return memory;
}

uint64_t bits_at(size_t index)
{
    uint64_t seed = index;
    return random_next(&seed);
}

double real_at(size_t index)
{
    uint64_t bits = bits_at(index);
    return (double)(int32_t)bits / (double)(3 + (UINT64_C(1) << (bits >> 59U)));
}

void add_reals(void *into, const void *right, void *arg)
{
    (void)arg;
    *(double *)into += *(const double *)right;
}

void give_way(void)
{
    static _Thread_local uint64_t seed;
    if (cadge_worker_count() > 1 && random_below(&seed, 64) == 0)
        nap_ns(10 * MICROSECOND);
}

void await_last_index(struct latch *latch, size_t begin, size_t end)
{
    spin_ns(100 * MICROSECOND);
    if (begin <= WAITER && WAITER < end)
        LATCH_WAIT(latch, 1);
    if (end == 100)
        latch_arrive(latch);
}

void maps_identity(void *maps, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)maps)[i] = i % 2 == 0 && i + 1 < size;
}

void maps_at(void *maps, size_t size, size_t index)
{
    /* An odd factor forgets nothing that came before. */
    uint64_t bits = bits_at(index) | UINT64_C(0x0001000100010001);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)maps)[i] = (unsigned char)(bits >> (i % 8 * 8));
}

void maps_append(void *into, const void *right, size_t size)
{
    unsigned char *first = into;
    const unsigned char *second = right;
    for (size_t i = 0; i + 1 < size; i += 2) {
        first[i] = (unsigned char)(second[i] * first[i]);
        first[i + 1] = (unsigned char)(second[i] * first[i + 1] + second[i + 1]);
    }
    if (size % 2 == 1)
        first[size - 1] = (unsigned char)(first[size - 1] + second[size - 1]);
}
