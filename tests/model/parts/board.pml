/* The board of roster.c, and the offers that it lists. OFFER(worker) is cadge_offers_work(), and
 * steal.pml has what lies behind it. The model defines the locations, the local variables board,
 * victim and found, and ring_joiners(). */

mutation(announce_without_fence);
mutation(announce_without_listing);
mutation(prune_looks_first);
mutation(prune_without_relisting);

#define bit_of(worker) (1 << (worker))
#define lowest(board) ((board & 1) -> 0 : ((board & 2) -> 1 : 2))

/* The tasks that each worker has on offer. */
byte pending[THREADS];

/* Sets ok if it raised the flag, and must announce that. */
inline spawn(worker)
{
    step;
    pending[worker]++;
    ok = !eventual(OFFER(worker));
    if
    :: ok -> store(OFFER(worker), true, RELEASE)
    :: else
    fi
}

/* Sets ok if it got a task. A flag stays up until somebody finds the deque empty. */
inline steal(victim)
{
    load(OFFER(victim));
    ok = seen(OFFER(victim)) && pending[victim] > 0;
    if
    :: ok -> pending[victim]--
    :: !ok && seen(OFFER(victim)) -> modify(OFFER(victim), false, RELEASE)
    :: else
    fi
}

inline go_idle(worker)
{
    if
    :: eventual(OFFER(worker)) -> update(OFFER(worker), false)
    :: else
    fi
}

inline roster_list(worker)
{
    load(BOARD);
    if
    :: !(seen(BOARD) & bit_of(worker)) -> update(BOARD, seen(BOARD) | bit_of(worker))
    :: else
    fi
}

/* The start of cadge_announce(). */
inline fence_and_list(worker)
{
    if
    :: !announce_without_fence -> fence()
    :: else
    fi;
    if
    :: !announce_without_listing -> roster_list(worker)
    :: else
    fi
}

/* Sets found if it got a task. */
inline sweep_board(thief)
{
    load(BOARD);
    board = seen(BOARD) & ~bit_of(thief);
    do
    :: board && !found ->
        victim = lowest(board);
        board = board & (board - 1);
        steal(victim);
        found = ok
    :: else -> break
    od;
    board = 0;
    victim = 0
}

/* Sets found if the worker has work after all, and its caller must wake somebody. */
inline take_off_board()
{
    update(BOARD, seen(BOARD) & ~bit_of(victim));
    if
    :: !prune_looks_first -> load(OFFER(victim)); found = seen(OFFER(victim))
    :: else
    fi;
    if
    :: found && !prune_without_relisting -> roster_list(victim); ring_joiners()
    :: else
    fi
}

/* cadge_roster_wake_for_work(), up to its first call of cadge_wake_one(). Sets found if it gets
 * there. */
inline roster_find_work(prune)
{
    load(BOARD);
    board = seen(BOARD);
    do
    :: board && !found ->
        victim = lowest(board);
        board = board & (board - 1);
        load(OFFER(victim));
        found = seen(OFFER(victim));
        if
        :: !found && prune -> take_off_board()
        :: else
        fi
    :: else -> break
    od;
    board = 0;
    victim = 0
}
