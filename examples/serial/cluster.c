#include "cluster.h"

#include "memory.h"

#include <math.h>

enum {
    AXES = 3,
    OCTANTS = 1 << AXES,
    /* So many stars are summed directly, which costs less than walking more cells would. */
    FEW_STARS = 8
};

/* Lengths are in radii of the cluster's core. */

/* A cell stands in for its stars if its width is less than this share of its distance. */
#define OPENING_ANGLE 0.5
/* Keeps the pull of a close pair finite, and makes a star's pull on itself zero. */
#define SOFTENING 0.01
/* The model has no edge, so its outer 1% is left out. The rest lies within a radius of 13. */
#define KEPT_MASS 0.99
#define ROOT_WIDTH 26.0

struct cell {
    struct vector centre_of_mass;
    double width;
    const struct vector *stars;
    size_t count;
    struct cell *first_child, *next_sibling;
};

static struct vector random_star(void)
{
    double radius = 1 / sqrt(pow(KEPT_MASS * (1 - drand48()), -2.0 / 3) - 1);
    double height = 2 * drand48() - 1;
    double angle = 2 * M_PI * drand48();
    double ring = radius * sqrt(1 - height * height);
    return (struct vector){{ring * cos(angle), ring * sin(angle), radius * height}};
}

/* Moves to the front the stars that lie in that octant around the centre, and counts them. */
static size_t gather(struct vector *stars, size_t count, struct vector centre, int octant)
{
    size_t gathered = 0;
    for (size_t i = 0; i < count; i++) {
        struct vector star = stars[i];
        int its_octant = 0;
        for (int axis = 0; axis < AXES; axis++)
            its_octant |= (star.along[axis] >= centre.along[axis]) << axis;
        if (its_octant == octant) {
            stars[i] = stars[gathered];
            stars[gathered++] = star;
        }
    }
    return gathered;
}

static struct cell *build(struct vector *stars, size_t count, struct vector centre, double width)
{
    struct cell *cell = obtained(malloc(sizeof *cell));
    *cell = (struct cell){.width = width, .stars = stars, .count = count};
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < AXES; axis++)
            cell->centre_of_mass.along[axis] += stars[i].along[axis] / (double)count;
    if (count <= FEW_STARS || width < SOFTENING)
        return cell;

    struct cell **link = &cell->first_child;
    for (int octant = 0; octant < OCTANTS; octant++) {
        size_t inside = gather(stars, count, centre, octant);
        if (inside == 0)
            continue;
        struct vector middle = centre;
        for (int axis = 0; axis < AXES; axis++)
            middle.along[axis] += (octant >> axis & 1) ? width / 4 : -width / 4;
        *link = build(stars, inside, middle, width / 2);
        link = &(*link)->next_sibling;
        stars += inside;
        count -= inside;
    }
    return cell;
}

struct cluster cluster_create(size_t count)
{
    struct cluster cluster = {.count = count};
    cluster.positions = obtained(calloc(count, sizeof *cluster.positions));
    cluster.accelerations = obtained(calloc(count, sizeof *cluster.accelerations));
    for (size_t i = 0; i < count; i++)
        cluster.positions[i] = random_star();
    cluster.root = build(cluster.positions, count, (struct vector){{0}}, ROOT_WIDTH);
    cluster_forget(&cluster);
    return cluster;
}

static void free_cells(struct cell *cell)
{
    if (!cell)
        return;
    free_cells(cell->first_child);
    free_cells(cell->next_sibling);
    free(cell);
}

void cluster_free(struct cluster *cluster)
{
    free_cells(cluster->root);
    free(cluster->positions);
    free(cluster->accelerations);
}

void cluster_forget(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++)
        cluster->accelerations[i] = (struct vector){{NAN, NAN, NAN}};
}

static inline double squared_distance(const struct vector *a, const struct vector *b)
{
    double x = a->along[0] - b->along[0], y = a->along[1] - b->along[1];
    double z = a->along[2] - b->along[2];
    return x * x + y * y + z * z;
}

static inline void add_pull(struct vector *sum, const struct vector *star,
                            const struct vector *source, double mass)
{
    double squared = squared_distance(star, source) + SOFTENING * SOFTENING;
    double strength = mass / (squared * sqrt(squared));
    for (int axis = 0; axis < AXES; axis++)
        sum->along[axis] += strength * (source->along[axis] - star->along[axis]);
}

static void add_each(struct vector *sum, const struct vector *star, const struct cell *cell)
{
    for (size_t i = 0; i < cell->count; i++)
        add_pull(sum, star, &cell->stars[i], 1);
}

static void add_cell(struct vector *sum, const struct vector *star, const struct cell *cell)
{
    double far = cell->width / OPENING_ANGLE;
    if (squared_distance(star, &cell->centre_of_mass) > far * far)
        add_pull(sum, star, &cell->centre_of_mass, (double)cell->count);
    else if (!cell->first_child)
        add_each(sum, star, cell);
    else
        for (const struct cell *child = cell->first_child; child; child = child->next_sibling)
            add_cell(sum, star, child);
}

void cluster_accelerate(struct cluster *cluster, size_t star)
{
    struct vector sum = {{0}};
    add_cell(&sum, &cluster->positions[star], cluster->root);
    cluster->accelerations[star] = sum;
}

double cluster_error(const struct cluster *cluster, size_t step)
{
    for (size_t i = 0; i < cluster->count; i++)
        if (isnan(cluster->accelerations[i].along[0]))
            return INFINITY;
    const struct vector zero = {{0}};
    double errors = 0, sizes = 0;
    for (size_t i = 0; i < cluster->count; i += step) {
        struct vector exact = zero;
        add_each(&exact, &cluster->positions[i], cluster->root);
        errors += squared_distance(&exact, &cluster->accelerations[i]);
        sizes += squared_distance(&exact, &zero);
    }
    return sqrt(errors / sizes);
}
