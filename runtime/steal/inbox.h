/* Steal requests, and the inbox in which they wait.
 *
 * A thief has one request, which is in at most one inbox. Its state is the one word on which
 * withdrawing and answering compete:
 *
 *       post            victim takes it              victim            thief collects
 *   IDLE --> ASKING ------------------> ANSWERING --> ANSWERED or REFUSED --> IDLE
 *             |  ^
 *    withdraw v  | post to the same victim
 *           WITHDRAWN ----------------> IDLE, once whoever holds the desk unlinks it
 *
 * Posting is lock-free. Everything that unlinks needs the victim's desk. */
#ifndef CADGE_STEAL_INBOX_H
#define CADGE_STEAL_INBOX_H

#include "steal/tray.h"

#include <urcu/lfstack.h>

enum request_state {
    REQUEST_IDLE,
    REQUEST_ASKING,
    REQUEST_WITHDRAWN,
    REQUEST_ANSWERING,
    REQUEST_ANSWERED,
    REQUEST_REFUSED
};

struct request {
    struct cds_lfs_node link; /* The inbox's, while the state is ASKING or WITHDRAWN. */
    _Atomic enum request_state state;

    /* Written by the thief before it posts, and read by whoever takes the request. */
    uint32_t appetite;    /* How many tasks it would like. */
    cadge_slot_ *awaited; /* At a join, the task whose descendants alone will do. */

    /* Receives an answer of one task. It shares a cache line with the state. */
    struct tray reply;
};

struct inbox {
    struct __cds_lfs_stack posted; /* Pushed by thieves, drained by whoever holds the desk. */
    struct cds_lfs_node *drained;  /* Written by whoever holds the desk. */
};

static inline enum request_state request_state(const struct request *request)
{
    /* Pairs with the releases of request_close() and of unlinking. */
    return atomic_load_explicit(&request->state, memory_order_acquire);
}

/* Every change that two threads could race to make. */
static inline bool request_move(struct request *request, enum request_state from,
                                enum request_state to)
{
    /* Each move passes the request's fields to the other side, and pairs with its next move. */
    return atomic_compare_exchange_strong_explicit(&request->state, &from, to, memory_order_acq_rel,
                                                   memory_order_acquire);
}

/* Every other change. Caller: the side that has the request to itself. */
static inline void request_close(struct request *request, enum request_state state)
{
    /* Pairs with the acquire in request_state() or request_move(). */
    atomic_store_explicit(&request->state, state, memory_order_release);
}

void cadge_inbox_init(struct inbox *inbox);

/* Caller: the thief, whose request is IDLE. */
void cadge_inbox_post(struct inbox *inbox, struct request *request);

/* The rest are for whoever holds the desk. */

/* Whether any request is linked, even a withdrawn one. */
static inline bool inbox_has_mail(struct inbox *inbox)
{
    return inbox->drained || !cds_lfs_empty(&inbox->posted);
}

/* Unlinks a request and makes it ANSWERING, dropping withdrawn ones. NULL if none is left. */
struct request *cadge_inbox_take(struct inbox *inbox);

/* Unlinks the caller's own request if it is still there, withdrawn, so that it can post it
 * elsewhere. */
__attribute__((nonnull)) void cadge_inbox_remove(struct inbox *inbox, struct request *request);

#endif
