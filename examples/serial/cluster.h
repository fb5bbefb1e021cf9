/* A cluster of stars, and the gravity on each by the method of Barnes and Hut: an octree in which
 * a cell that is far enough away stands in for all its stars. */
#ifndef EXAMPLES_CLUSTER_H
#define EXAMPLES_CLUSTER_H

#include <stddef.h>

/* A bound on cluster_error that the method meets with room to spare. */
#define CLUSTER_TOLERANCE 0.01

struct vector {
    double along[3];
};

/* Every star has a mass of 1. Neighbours in space are mostly neighbours in these arrays. */
struct cluster {
    size_t count;
    struct vector *positions, *accelerations;
    struct cell *root;
};

/* Stars that crowd towards the centre, as in Plummer's model, with their tree. */
struct cluster cluster_create(size_t count);
void cluster_free(struct cluster *cluster);

/* Marks every acceleration as unknown, as it is at first. */
void cluster_forget(struct cluster *cluster);

/* Works out one star's acceleration, and writes nothing else. */
void cluster_accelerate(struct cluster *cluster, size_t star);

/* The relative root-mean-square difference from direct summation, over one star in every step.
 * It is infinite if any star's acceleration is unknown. */
double cluster_error(const struct cluster *cluster, size_t step);

#endif
