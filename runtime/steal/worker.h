/* A worker: a thread of a pool, or an outside thread for the length of its call.
 *
 * Records are reused, and never freed while their pool lives, so a thief may keep a pointer to one
 * and look at it at any time. */
#ifndef CADGE_STEAL_WORKER_H
#define CADGE_STEAL_WORKER_H

#include "observe/cost.h"
#include "observe/counters.h"
#include "os/memory.h"
#include "steal/deque.h"
#include "steal/inbox.h"
#include "steal/scope.h"
#include "steal/tray.h"

#include <stdalign.h>
#include <sys/types.h>

struct group;
struct team;

/* All that a searching thief reads. */
struct signpost {
    /* The empty flag, written by whoever holds the desk. While it is low, the gate stops every
     * spawn, so the next one raises it. It may stay raised over an empty deque. */
    atomic_bool has_work;

    /* Written by the owner: a superset of the lineage of every task that it has on offer. */
    _Atomic uint64_t lineage;

    /* Filled by the owner: a hand-off that any thief may claim without asking. */
    struct tray outbox;
};

/* A lock that every slow path holds, and the state of the doorbell that it guards. */
struct desk {
    atomic_bool held;
    _Atomic pid_t thread;     /* Whom to signal, or 0. */
    _Atomic uint64_t rung_at; /* When the doorbell rang, or 0 if the owner has heard it. */
    uint64_t seal;            /* 0, or the barrier after which a rescuer may read the deque. */

    /* In the owner's thread-local memory. NULL while the thread serves another pool or is gone:
     * the deque then stands still. */
    struct cadge_gate_ *gate;
};

struct worker {
    /* Fixed when the record is made. */
    struct team *team;
    struct group *group;
    uint64_t bit; /* Its place on the group's board. */
    int id;

    /* The gate of the thread that has the record, or NULL. Written by that thread. */
    _Atomic(struct cadge_gate_ *) holder;

    alignas(CACHE_LINE) struct signpost signpost;

    /* Receives an answer of several tasks. Others may claim those that this worker has not. */
    alignas(CACHE_LINE) struct tray batch;

    /* Written by whoever holds the desk. */
    alignas(CACHE_LINE) struct desk desk;
    struct inbox inbox;
    bool owes_answer;         /* A thief gave up waiting for it, and may be asleep. */
    uint32_t outbox_appetite; /* That of the thief who last emptied the outbox. */
    bool coarse;              /* The last hand-off was out long enough to be worth stealing. */
    uint64_t handed_at;       /* When that was, or 0 once it has been judged so. */
    alignas(CACHE_LINE) struct deque deque;

    alignas(CACHE_LINE) struct request request;

    /* Written by the owner around a sleep. Wakers write the alarm too. */
    alignas(CACHE_LINE) _Atomic uint32_t alarm;
    _Atomic(cadge_slot_ *) awaited; /* The task at whose join it sleeps. */

    /* Written by the owner alone. A rescuer reads the scopes once it has seen a task in them. */
    alignas(CACHE_LINE) struct scope *scope; /* The innermost. */
    cadge_slot_ *top_hint;
    size_t calls;   /* How many calls into the library it is inside. */
    bool untidy;    /* There is something to do when the last of them returns. */
    bool abandoned; /* Its thread was lost in a fork, and its slots are still dirty. */
    bool leaving;   /* Its thread is about to exit, so its tasks are no reason to start another. */
    bool forked;    /* It has spawned since it began its last steal. */
    bool searching; /* It is counted among the team's searchers. */
    int rank;       /* Its CPU's place in the topology, or -1. */
    struct worker *asked;     /* The inbox that its request was last posted to. */
    uint64_t asked_at;        /* When that request first rang, or 0 if it only stands. */
    struct worker *favourite; /* The victim of its last steal. */
    uint32_t appetite;        /* How many tasks like those of its last steal make a batch. */
    uint32_t help_depth;      /* How many joins it is helping at, */
    uint32_t help_limit;      /* and how many its stack allows, or 0 if that is not yet known. */
    uint64_t overhead;        /* Estimated ns that it has lost to stealing while running tasks. */
    uint64_t credit;          /* The time that its recent steals gained, in ns. */
    uint64_t back_off;        /* How long to wait before the next, in ns. */
    uint64_t trimmed_at;
    uint64_t random;
    struct counters counters;
    struct cost_table costs;
    alignas(CACHE_LINE) struct scope root;
};

/* The worker that this thread's gate belongs to, or NULL. */
extern __attribute__((visibility("hidden"),
                      tls_model("initial-exec"))) _Thread_local struct worker *cadge_self;

/* Prepares a zeroed record that has its team, id and deque. */
void cadge_worker_init(struct worker *worker);

/* Forgets all messages and all that it has learned. Caller: the only thread of a fork's child. */
void cadge_worker_reset(struct worker *worker);

/* Xorshift: victims need only be spread out. */
static inline uint32_t worker_random(struct worker *worker)
{
    worker->random ^= worker->random << 13;
    worker->random ^= worker->random >> 7;
    worker->random ^= worker->random << 17;
    return (uint32_t)(worker->random >> 32);
}

/* Caller: the owner, before it offers tasks of that scope. The fence in cadge_announce() follows.
 */
static inline void signpost_set_lineage(struct signpost *signpost, const struct scope *scope)
{
    if (atomic_load_explicit(&signpost->lineage, memory_order_relaxed) != scope->lineage)
        atomic_store_explicit(&signpost->lineage, scope->lineage, memory_order_relaxed);
}

static inline bool worker_has_work(const struct worker *worker)
{
    /* Orders an answer before the lowering that follows it. Pairs with desk_set_flag(). */
    return atomic_load_explicit(&worker->signpost.has_work, memory_order_acquire);
}

#endif
