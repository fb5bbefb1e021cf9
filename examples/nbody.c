/* A loop whose iterations differ in cost: the gravity on each star of a cluster, by Barnes-Hut. A
 * star in the crowded centre walks more of the tree than one at the edge. cadge_for
 * needs no grain or schedule for that: it times its chunks, and what is left can always be stolen.
 */
#include "serial/cluster.h"

#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { STARS = 2000 };

static void accelerate(size_t begin, size_t end, void *cluster)
{
    for (size_t star = begin; star < end; star++)
        cluster_accelerate(cluster, star);
}

int main(void)
{
    struct cluster cluster = cluster_create(STARS);

    cadge_for(0, STARS, accelerate, &cluster);

    double error = cluster_error(&cluster, 1);
    if (!(error < CLUSTER_TOLERANCE))
        errx(EXIT_FAILURE, "the forces differ from direct summation by %.2f%%", 100 * error);
    printf("the forces on %d stars are within %.2f%% of direct summation\n", STARS, 100 * error);
    cluster_free(&cluster);
    return EXIT_SUCCESS;
}
