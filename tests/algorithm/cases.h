/* What the tests of the algorithms over ranges have in common. */
#ifndef TESTS_ALGORITHM_CASES_H
#define TESTS_ALGORITHM_CASES_H

#include "support/latch.h"
#include "support/pools.h"
#include "support/random.h"

#include <stdbool.h>

/* Adds a test for 1 to 4 workers, which it finds in _i. */
#define ADD_FOR_EACH_COUNT(tcase, test) tcase_add_loop_test(tcase, test, 1, 5)

struct range {
    size_t begin, end;
};

/* Short ones are as likely as long ones, and some touch an end of size_t. */
struct range random_range(uint64_t *seed, unsigned longest_log2);

/* A size that is a multiple of the alignment that it is given, from 1 byte to several KiB. */
size_t random_size(uint64_t *seed, size_t *alignment);

/* Aligned to 64 bytes, and exactly that long. Never NULL. */
void *random_bytes(uint64_t *seed, size_t count);

/* Random bits that depend on the index alone. */
uint64_t bits_at(size_t index);

/* Of every magnitude, so that a sum in another order has other bits. */
double real_at(size_t index);

void add_reals(void *into, const void *right, void *arg);

/* Sleeps once in some calls, so that other workers get a share even with no CPU to spare. */
void give_way(void);

/* For calls on parts of the first 100 indices. Makes each expensive, and has the one that gets the
 * index WAITER wait until another gets the last. */
enum { WAITER = 45 };
void await_last_index(struct latch *latch, size_t begin, size_t end);

/* A monoid of any size that is not commutative: pairs of bytes are maps from x to a x + b, which
 * compose, and an odd last byte adds. */
void maps_identity(void *maps, size_t size);
void maps_at(void *maps, size_t size, size_t index);
void maps_append(void *into, const void *right, size_t size);

enum { LARGEST_VALUE = 5 * 1024 };

#endif
