/* The slow path of a sync: hearing the doorbell, taking a task back, or waiting for its thief. */
#include "os/message.h"
#include "os/sanitizer.h"
#include "os/thread.h"
#include "steal/alarm.h"
#include "steal/desk.h"
#include "steal/hunt.h"
#include "steal/slot.h"
#include "steal/team.h"
#include "steal/victim.h"

/* Helping nests on the joiner's stack, which may be the application's and small. */
static bool has_stack_to_help(struct worker *joiner)
{
    if (joiner->help_depth < SAFE_HELP_DEPTH)
        return true;
    if (joiner->help_limit == 0) {
        size_t limit = cadge_thread_stack_size() / HELP_STACK_SHARE / HELP_FRAME_BYTES + 1;
        joiner->help_limit = limit < UINT32_MAX ? (uint32_t)limit : UINT32_MAX;
    }
    return joiner->help_depth < joiner->help_limit;
}

/* Sleeps until the task is done or has descendants on offer, unless a last look finds some. */
static enum outcome sleep_at_join(struct hunt *hunt, bool helps)
{
    struct worker *joiner = hunt->thief;
    struct team *team = joiner->team;
    alarm_arm(joiner);
    slot_watch(hunt->awaited);
    enum outcome outcome = FOUND_NOTHING;
    if (helps) {
        atomic_store(&joiner->awaited, hunt->awaited);
        atomic_fetch_add(&team->sleeping_joiners, 1);
        /* Orders those two before the last look. Pairs with the fence in cadge_announce(). */
        atomic_thread_fence(memory_order_seq_cst);
        outcome = cadge_hunt_look_round(hunt);
        if (outcome == FOUND_NOTHING)
            outcome = cadge_thief_withdraw(hunt);
    }
    if (outcome == FOUND_NOTHING && !slot_is_done(hunt->awaited)) {
        if (!team->hooks.wait_at_join || !team->hooks.wait_at_join(joiner, hunt->awaited))
            alarm_wait(joiner, FOREVER);
        hunt->began = clock_now();
    }
    if (helps) {
        atomic_fetch_sub(&team->sleeping_joiners, 1);
        atomic_store(&joiner->awaited, NULL);
    }
    alarm_disarm(joiner);
    return outcome;
}

/* Transitive leapfrogging: until a stolen task is done, runs its descendants and nothing else. */
static void wait_for_thief(struct worker *joiner, cadge_slot_ *task)
{
    bool helps = has_stack_to_help(joiner);
    struct hunt hunt = cadge_hunt_begin(joiner, task + 1, task);
    joiner->help_depth++;
    /* Helping with a task that is nearly done only delays it. */
    cadge_hunt_back_off(&hunt);
    while (!slot_is_done(task)) {
        enum outcome outcome = helps ? cadge_hunt_look_round(&hunt) : FOUND_NOTHING;
        if (outcome == FOUND_NOTHING && hunt_is_stale(&hunt))
            outcome = sleep_at_join(&hunt, helps);
        cadge_hunt_follow_up(&hunt, outcome);
    }
    joiner->help_depth--;
    /* This catches nothing, because a task that is done has no descendants left. */
    (void)cadge_thief_withdraw(&hunt);
}

/* Every hand-off can be revoked until a thief claims it. Caller: the owner, holding its desk. */
static bool take_back(const cadge_slot_ *task)
{
    uintptr_t state = slot_state(task);
    if (state & SLOT_DONE)
        return false;
    if (state == SLOT_LOST)
        cadge_misuse("the child of a fork synced a task that another thread was running");
    return state == SLOT_RETURNED || tray_take_back(state_tray(state), task);
}

/* The time from the last hand-off to the sync of one decides whether to use the outbox. */
static void judge_grain(struct worker *owner, bool stolen)
{
    if (owner->handed_at == 0)
        return;
    owner->coarse = clock_since(owner->handed_at) >= (stolen ? STEAL_COST_NS : UNTAKEN_OUTBOX_NS);
    if (owner->coarse)
        owner->handed_at = 0; /* Older hand-offs have lived longer still. */
}

/* Has the owner see what it would have seen after a plain call. */
static void adopt_effects(cadge_slot_ *task)
{
    sanitizer_acquire(UNSEEN_IN_CADGE, &task->state);
    fpu_flags raised = state_flags(slot_state(task));
    if (raised != 0) {
        fpu_flags flags = fpu_read_flags();
        if (raised & ~flags)
            fpu_write(fpu_read_mode(), flags | raised);
    }
}

bool cadge_pop_slow_(cadge_slot_ *task, cadge_thunk_ *run)
{
    struct worker *owner = cadge_begin_slow_path(task);
    if (task >= owner->deque.tail) { /* Only the doorbell. */
        cadge_serve(owner);
        return false;
    }

    bool stolen = !take_back(task);
    judge_grain(owner, stolen);
    if (stolen && !slot_is_done(task)) {
        slot_set_thunk(task, run); /* The slot stays below the top while the owner helps. */
        desk_set_flag(owner, false);
        cadge_serve(owner);
        wait_for_thief(owner, task);
        owner->overhead += STEAL_COST_NS;
        desk_take(owner);
        slot_set_thunk(task, NULL);
    }
    owner->deque.tail = task;
    cadge_serve(owner);

    owner->overhead += stolen ? BATCHED_TASK_COST_NS : TAKE_BACK_COST_NS;
    if (stolen)
        adopt_effects(task);
    else
        count(&owner->counters.taken_back);
    return stolen;
}
