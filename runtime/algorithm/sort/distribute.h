/* A pass that puts bare keys in order of buckets where they lie. It is not stable. */
#ifndef CADGE_ALGORITHM_SORT_DISTRIBUTE_H
#define CADGE_ALGORITHM_SORT_DISTRIBUTE_H

#include "algorithm/sort/radix.h"

/* Whether so many workers do better this way than by a pass into a second buffer. */
bool cadge_distribution_pays(const struct job *job, const struct digit *digit, size_t workers);

/* If it pays, this uses a small part of a scratch as large as the array. Ranks beyond the digit's
 * bounds go in its first and last buckets. Sets where each bucket starts, and where the last ends.
 */
void cadge_distribute(const struct job *job, const struct digit *digit, size_t workers,
                      char *scratch, size_t starts[]);

#endif
