/* ParlayLib is found through CPPFLAGS, so only this keeps our warnings out of its headers. */
#ifndef BENCH_PEERS_PARLAY_HEADERS_H
#define BENCH_PEERS_PARLAY_HEADERS_H

#pragma GCC system_header
#include <parlay/parallel.h>
#include <parlay/primitives.h>

#endif
