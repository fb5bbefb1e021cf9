/* cadge: fork-join parallelism on private deques. This header is all that a program needs. */
#ifndef CADGE_H
#define CADGE_H

#include <cadge/join.h>
#include <cadge/loop.h>
#include <cadge/pool.h>
#include <cadge/sort.h>
#include <cadge/stats.h>
#include <cadge/task.h>

#endif
