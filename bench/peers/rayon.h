/* workloads/fork.h in Rayon, whose join it reaches through two function pointers. */
#ifndef BENCH_PEERS_RAYON_H
#define BENCH_PEERS_RAYON_H

/* These are in rayon/lib.rs. */
extern "C" {
#include "peer.h"

void rayon_start(int workers, size_t stack_bytes, void (*run)());
void rayon_join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg);
void rayon_for_chunks(size_t begin, size_t end, peer_chunk_fn *body, void *arg);
void rayon_for_each(size_t begin, size_t end, peer_index_fn *body, void *arg);
uint64_t rayon_fib(uint64_t n);
}

template <typename Left, typename Right>
static inline void join_closures(Left left, Right right)
{
    rayon_join([](void *closure) { (*static_cast<Left *>(closure))(); }, &left,
               [](void *closure) { (*static_cast<Right *>(closure))(); }, &right);
}

#define FORK_TWO join_closures
#include "closures.h"

#endif
