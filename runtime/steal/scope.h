/* What held when a task was spawned, and which stolen tasks it descends from.
 *
 * A worker enters a scope when it starts a stolen task, and when a fork finds the floating-point
 * mode changed. The scope records the top of the deque, and covers the slots from there up, so a
 * spawn stores nothing about it. It lives on the stack of the thread that entered it.
 *
 * Tasks are synced before their parents return, so a task that is not yet synced keeps its scope
 * and all that scope's ancestors alive. They do not change in that time. */
#ifndef CADGE_STEAL_SCOPE_H
#define CADGE_STEAL_SCOPE_H

#include "os/fpu.h"
#include "os/hash.h"

#include <cadge/deque.h>

struct worker;

struct scope {
    struct scope *parent;  /* The scope around it, or the one in which its task was spawned. */
    struct worker *worker; /* Whose deque it covers, */
    cadge_slot_ *base;     /* from this slot up. */
    cadge_slot_ *task;     /* The stolen task that it runs within, or NULL. */
    uint64_t lineage;      /* The marks of that task and of all its stolen ancestors. */
    fpu_mode mode;
};

/* Three bits chosen by a slot's address. A lineage is thus a Bloom filter, from which a joiner can
 * tell that a victim has nothing for it without disturbing that victim. */
static inline uint64_t lineage_mark(const cadge_slot_ *task)
{
    uint64_t hash = hash_bits((uintptr_t)task, 18);
    return UINT64_C(1) << (hash >> 12) | UINT64_C(1) << (hash >> 6 & 63) |
           UINT64_C(1) << (hash & 63);
}

static inline bool lineage_may_include(uint64_t lineage, const cadge_slot_ *task)
{
    return (~lineage & lineage_mark(task)) == 0;
}

/* Whether tasks spawned in the scope descend from a stolen task. The caller keeps the scope alive.
 */
static inline bool scope_descends_from(const struct scope *scope, const cadge_slot_ *task)
{
    for (; scope && lineage_may_include(scope->lineage, task); scope = scope->parent) {
        if (scope->task == task)
            return true;
    }
    return false;
}

#endif
