/* Seeded random trees of tasks that mix every way to fork, and that check their own runs. */
#ifndef TESTS_STRESS_TREE_H
#define TESTS_STRESS_TREE_H

#include <stdbool.h>
#include <stdint.h>

enum tree_mode {
    TREE_MIXED,
    /* Also fills the owner's store buffer just before each spawn and sync, so that its store to
     * the deque stays hidden from other CPUs for as long as can be. Only x86-64 has the means. */
    TREE_CLOGGED,
};

struct tree;

/* The same arguments give the same tree on every machine. */
struct tree *tree_create(uint64_t seed, uint32_t nodes, enum tree_mode mode);
void tree_destroy(struct tree *tree);

/* Runs the tree in the current pool, as often as wanted but on one thread at a time. It is right if
 * the result is that of serial code and each node ran once, or under a drop at most once. If not,
 * says on stderr what was wrong, with the seed. */
bool tree_runs_right(struct tree *tree);

#endif
