/* Tests of the memory model itself: it must allow the classic reorderings, and no others. */
#define THREADS 2
#define LOCATIONS 2
#define BUFFER_DEPTH 2
#include "parts/memory.pml"

setting(dekker);     /* Each thread stores, and loads what the other stored. Else one sends data. */
setting(asymmetric); /* Thread 1 pays for thread 0's fence with a barrier. */
setting(unordered);  /* The data is sent with no release. */

mutation(no_fence);
mutation(no_release);

property(one_sees_the_other);
property(data_is_visible);

#define DATA 0
#define READY 1

byte blind;

inline store_then_load()
{
    store(me, true, RELAXED);
    if
    :: !no_fence && !asymmetric -> fence()
    :: !no_fence && asymmetric && me == 1 -> barrier(0)
    :: else
    fi;
    load(1 - me);
    blind = blind + !seen(1 - me);
    check(one_sees_the_other, blind < 2)
}

active [THREADS] proctype tester()
{
    atomic {
        step;
        if
        :: dekker -> store_then_load()
        :: !dekker && me == 0 ->
            store(DATA, true, RELAXED);
            store(READY, true, release_unless(unordered || no_release))
        :: !dekker && me == 1 ->
            await(READY, eventual(READY));
            load(DATA);
            check(data_is_visible, seen(DATA))
        fi
    }
}
