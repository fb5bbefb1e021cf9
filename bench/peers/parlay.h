/* workloads/fork.h in ParlayLib, whose only fork is two-way. */
#ifndef BENCH_PEERS_PARLAY_H
#define BENCH_PEERS_PARLAY_H

#include "parlay_headers.h"

#define FORK_TWO parlay::par_do
#include "closures.h"

#endif
