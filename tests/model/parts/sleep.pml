/* sleep.c. The model defines the locations, the local variables id, searching, seat and was, and
 * start_worker(). */

setting(many_cpus); /* There is room for two searchers, as in a larger pool. */

mutation(no_last_look);
mutation(look_before_idle);
mutation(finder_wakes_nobody);
mutation(vacate_without_look);
mutation(one_try_at_starting);
mutation(failed_start_stays_counted);
mutation(arm_after_check);
mutation(resize_rings_nobody);

property(the_counts_are_right);

#define MOST_SEARCHERS (1 + many_cpus)

#define SEAT_EMPTY 0
#define SEAT_AWAKE 1
#define SEAT_ASLEEP 2

/* The team's lock, and what it guards. COUNT is written under it too. */
bool locked;
byte seats[SEATS];
bool was_refused; /* A thread has failed to start, and none may until time has passed. */

#define lock() step_when(!locked); locked = true; drain()
#define unlock() locked = false

/* Where a thread's next step would follow at once, taking the lock shares a turn with it. */
#define lock_for_step() lock(); has_turn = true

#define is_in_use(seat) (seat < seen(COUNT))
#define find_seat(state) \
    (is_in_use(1) && seats[1] == state -> 1 : (is_in_use(2) && seats[2] == state -> 2 : 0))

inline set_seat(which, state)
{
    update(IDLE, seen(IDLE) +
           is_in_use(which) * ((state != SEAT_AWAKE) - (seats[which] != SEAT_AWAKE)));
    seats[which] = state
}

inline lock_and_set_seat(which, state)
{
    lock_for_step();
    set_seat(which, state);
    unlock()
}

/* Sets ok. */
inline add_searcher(most)
{
    load(SEARCHERS);
    if
    :: seen(SEARCHERS) < most -> modify(SEARCHERS, seen(SEARCHERS) + 1, SEQ_CST); ok = true
    :: else -> ok = false
    fi
}

/* Sets seat and was. */
inline choose_searcher(most)
{
    lock();
    seat = find_seat(SEAT_ASLEEP);
    if
    :: !seat -> was_refused = false; seat = find_seat(SEAT_EMPTY)
    :: seat || was_refused
    fi;
    if
    :: seat -> has_turn = true; add_searcher(most)
    :: else -> ok = false
    fi;
    if
    :: ok -> was = seats[seat]; set_seat(seat, SEAT_AWAKE)
    :: else -> seat = 0
    fi;
    unlock()
}

inline give_up_on_seat()
{
    lock_for_step();
    set_seat(seat, SEAT_EMPTY);
    was_refused = true;
    unlock();
    update(SEARCHERS, seen(SEARCHERS) - !failed_start_stays_counted)
}

/* Sets ok. */
inline needs_searcher(most)
{
    load(IDLE);
    if
    :: seen(IDLE) > 0 -> load(SEARCHERS); ok = seen(SEARCHERS) < most
    :: else -> ok = false
    fi
}

inline wake(most)
{
    do
    ::  needs_searcher(most);
        break_if(!ok);
        choose_searcher(most);
        break_if(!seat);
        if
        :: was == SEAT_ASLEEP -> alarm_ring(seat); break
        :: else
        fi;
        start_worker();
        break_if(ok);
        give_up_on_seat();
        seat = 0;
        break_if(one_try_at_starting)
    od;
    seat = 0;
    was = 0
}

#define wake_one() wake(1)

inline wake_one_if_there_is_work(prune)
{
    needs_searcher(1);
    if
    :: ok -> roster_find_work(prune)
    :: else
    fi;
    if
    :: found -> found = false; wake_one()
    :: else
    fi
}

/* Sets ok. */
inline search_begin()
{
    if
    :: !searching -> load(IDLE)
    :: else
    fi;
    if
    :: !searching && seen(IDLE) > 0 -> add_searcher(MOST_SEARCHERS); searching = ok
    :: else -> ok = true
    fi
}

/* Sets ok if it was searching. */
inline stop_searching()
{
    if
    :: searching ->
        load(SEARCHERS);
        check(the_counts_are_right, seen(SEARCHERS) > 0);
        modify(SEARCHERS, seen(SEARCHERS) - 1, SEQ_CST)
    :: else
    fi;
    ok = searching;
    searching = false
}

inline search_end()
{
    stop_searching();
    if
    :: ok && !finder_wakes_nobody -> wake_one_if_there_is_work(false)
    :: else
    fi
}

/* Sets searching if it is wanted for a search. A sleeper retires at once or never, since a timer
 * would hide a lost wake-up. */
inline sleep()
{
    if
    :: !look_before_idle -> lock_and_set_seat(id, SEAT_ASLEEP)
    :: else
    fi;
    stop_searching();
    if
    :: !no_last_look -> wake_one_if_there_is_work(true)
    :: else
    fi;
    if
    :: look_before_idle -> lock_and_set_seat(id, SEAT_ASLEEP)
    :: else
    fi;
    do
    ::  if
        :: !arm_after_check -> alarm_arm(id)
        :: else
        fi;
        lock();
        if
        :: seats[id] == SEAT_AWAKE -> searching = true; unlock(); break
        :: seats[id] != SEAT_AWAKE && (!is_in_use(id) || retired < retirements) ->
            retired = retired + is_in_use(id);
            has_turn = true;
            set_seat(id, SEAT_AWAKE);
            unlock();
            break
        :: seats[id] != SEAT_AWAKE && is_in_use(id) -> unlock()
        fi;
        if
        :: arm_after_check -> alarm_arm(id)
        :: else
        fi;
        alarm_wait(id)
    od;
    alarm_disarm(id)
}

inline seat_vacate()
{
    lock_and_set_seat(id, SEAT_EMPTY);
    if
    :: !vacate_without_look -> wake_one_if_there_is_work(false)
    :: else
    fi
}

#define is_idle(seat) (is_in_use(seat) && seats[seat] != SEAT_AWAKE)

inline seats_resize(count)
{
    lock();
    modify(COUNT, count, SEQ_CST);
    for (seat : 1 .. SEATS - 1) {
        if
        :: !is_in_use(seat) && seats[seat] == SEAT_ASLEEP && !resize_rings_nobody ->
            alarm_ring(seat)
        :: else
        fi
    }
    seat = 0;
    update(IDLE, is_idle(1) + is_idle(2));
    unlock();
    wake_one_if_there_is_work(false)
}
