/* Runs the threads of a process one at a time, in an order and on a clock that a seed decides.
 *
 * At any step the running thread may give way to another, or stall while the others go on. The
 * run fails if no thread can go on, or if it does not end. */
#ifndef TESTS_SEEDED_SCHEDULER_H
#define TESTS_SEEDED_SCHEDULER_H

#include "step.h"
#include "stores.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#define NEVER UINT64_MAX

/* Written by whichever thread has the turn. */
struct thread {
    int id; /* From 1, in the order of starting. */
    pthread_t handle;
    void *stack;
    void *(*main)(void *arg);
    void *arg, *result;
    sem_t turn;

    uint64_t runs_at;    /* It cannot have the turn before this. */
    const void *channel; /* What it waits on, or NULL. */
    struct site site;    /* Its last step. */
    struct stores stores;
    uint64_t drains_at; /* While it is not running, its stores stay hidden until this. */

    bool has_signal, in_handler;
    siginfo_t signal;

    bool exiting, finished;
    bool released; /* Joined or detached. */
};

struct run {
    uint64_t seed;
    void (*program)(void);
    /* A mutation, or NULL: the function whose fences and locked operations act as plain stores. */
    const char *weakened;
    FILE *trace; /* Gets a line for each step, unless it is NULL. */
};

/* Returns when the program's thread and all that it started have ended. Call it once a process. */
void scheduler_run(const struct run *given);

/* The calling thread, or NULL if it is not part of a run. The rest are only for those that are. */
struct thread *thread_self(void);

/* By id. NULL past the last. */
struct thread *thread_numbered(int id);

struct thread *thread_start(void *(*main)(void *arg), void *arg);

/* Returns at the deadline, after scheduler_wake() on the channel, or after a signal's handler. */
void scheduler_wait(const void *channel, uint64_t deadline);

/* Wakes up to that many of the channel's waiters. */
void scheduler_wake(const void *channel, int most);

/* The handler runs at the thread's next step. */
void scheduler_signal(struct thread *thread, const siginfo_t *signal);

/* Lets every thread see the stores of every other. */
void scheduler_drain_stores(void);

/* Whether a function is the one that the run's mutation weakens. */
bool scheduler_weakens(const char *function);

uint64_t scheduler_now(void);

/* A number in [0, bound), from the seed. */
uint32_t draw(uint32_t bound);

/* A time from 50 ns up to about most, with each order of magnitude as likely as the next. */
uint64_t draw_ns(uint64_t most);

#endif
