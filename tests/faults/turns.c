#include "turns.h"

#include <stdlib.h>

/* How a child ends that made fewer calls than the number of the one that was to fail. */
enum { UNREACHED_STATUS = 3 };

/* What the next child is to do. */
static struct fault fault;
static void (*next_program)(void);

static void run_with_fault(void)
{
    inject_begin(fault);
    next_program();
    if (!inject_has_failed(FAULT_ANY))
        exit(UNREACHED_STATUS);
}

bool ended_well(const struct child *child)
{
    return child->status == EXIT_SUCCESS || child->status == UNREACHED_STATUS;
}

bool is_silent(const struct child *child)
{
    return ended_well(child) && !child->err[0] && !child->out[0];
}

void fail_each_call(void (*program)(void), enum fault_kind kinds, bool lasting,
                    bool (*is_right)(const struct child *child))
{
    static struct child child;
    next_program = program;
    fault = (struct fault){.kinds = kinds, .lasting = lasting};
    do {
        fault.nth++;
        child = child_run(run_with_fault);
        ck_assert_msg(is_right(&child), "call %d of kinds %d%s: status %d, signal %d: %.1500s",
                      fault.nth, kinds, lasting ? " and all after" : "", child.status, child.signal,
                      child.err);
    } while (child.status != UNREACHED_STATUS);
    ck_assert_msg(fault.nth > 1, "no call of kinds %d was made", kinds);
}
