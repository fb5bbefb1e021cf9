/* inbox.c, and the lock of desk.h. A request goes by its thief's number, and 0 ends a list.
 * The model defines the locations, and a local variable `request`. */

mutation(desk_leave_relaxed);
mutation(withdraw_by_store);
mutation(take_tries_once);

#define REQUEST_IDLE 0
#define REQUEST_ASKING 1
#define REQUEST_WITHDRAWN 2
#define REQUEST_ANSWERING 3
#define REQUEST_ANSWERED 4

/* A desk_try() that fails changes nothing, so this stands for one that succeeds too. */
#define desk_take(victim) \
    await(HELD(victim), !eventual(HELD(victim))); \
    modify(HELD(victim), true, ACQUIRE)

#define desk_leave(victim) store(HELD(victim), false, release_unless(desk_leave_relaxed))

#define request_move(thief, from, to) compare_exchange(REQUEST(thief), from, to, ACQ_REL)

inline inbox_post(victim)
{
    store(REQUEST(me), REQUEST_ASKING, RELEASE);
    load(POSTED(victim));
    store(NEXT(me), seen(POSTED(victim)), RELAXED);
    modify(POSTED(victim), me, SEQ_CST)
}

/* Sets ok if it won. */
inline withdraw()
{
    request_move(me, REQUEST_ASKING, REQUEST_WITHDRAWN);
    if
    :: withdraw_by_store && !ok -> store(REQUEST(me), REQUEST_WITHDRAWN, RELEASE); ok = true
    :: else
    fi
}

/* Afterwards seen(link) is the request that the link leads to. */
inline follow(victim, link)
{
    if
    :: !seen(link) ->
        load(POSTED(victim));
        if
        :: seen(POSTED(victim)) ->
            ok = seen(POSTED(victim));
            modify(POSTED(victim), 0, SEQ_CST);
            store(link, ok, RELAXED)
        :: else
        fi
    :: else
    fi
}

inline inbox_take(victim)
{
    do
    ::  follow(victim, DRAINED(victim));
        request = seen(DRAINED(victim));
        break_if(!request);
        store(DRAINED(victim), seen(NEXT(request)), RELAXED);
        do
        ::  request_move(request, REQUEST_ASKING, REQUEST_ANSWERING);
            break_if(ok);
            request_move(request, REQUEST_WITHDRAWN, REQUEST_IDLE);
            if
            :: ok || take_tries_once -> ok = false; break
            :: else
            fi
        od;
        break_if(ok);
        request = 0
    od
}
