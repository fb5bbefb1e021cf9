/* The life of a request, with two thieves and two inboxes: posting, withdrawing, asking again, and
 * moving to another victim. One thread answers for both victims. See inbox.c, and post() in
 * thief.c. */
#define THREADS 3
#define LOCATIONS 12
#define BUFFER_DEPTH 12
#include "parts/memory.pml"

#define HELD(victim) (victim)
#define POSTED(victim) (2 + victim)
#define DRAINED(victim) (4 + victim)
#define REQUEST(thief) (5 + thief)
#define NEXT(thief) (7 + thief)
#define AWAITED(thief) (9 + thief)
#include "parts/inbox.pml"

setting(first_posts); /* How many times each thief may post. */
setting(second_posts);
setting(answers); /* How many times the victims may look at an inbox. */

mutation(no_remove);
mutation(remove_without_check);
mutation(remove_cuts_list);
mutation(ask_again_relaxed);

property(only_a_standing_request_is_answered);
property(the_answerer_sees_the_request);
property(no_request_is_lost);
property(a_request_is_in_one_inbox);

/* What each thief knows of its request: whom it asked, and which post of its own stands, or 0. */
byte asked[THREADS];
byte standing[THREADS];
byte thieves_left = 2;

inline inbox_remove(victim)
{
    if
    :: seen(REQUEST(me)) == REQUEST_WITHDRAWN || remove_without_check ->
        link = DRAINED(victim);
        do
        ::  follow(victim, link);
            check(no_request_is_lost, seen(link) != 0);
            break_if(seen(link) == me);
            link = NEXT(seen(link))
        od;
        store(link, (remove_cuts_list -> 0 : seen(NEXT(me))), RELAXED);
        store(REQUEST(me), REQUEST_IDLE, RELEASE);
        link = 0
    :: else
    fi
}

inline post()
{
    store(AWAITED(me), posts, RELAXED);
    if
    :: asked[me] == target ->
        compare_exchange(REQUEST(me), REQUEST_WITHDRAWN, REQUEST_ASKING,
                         release_unless(ask_again_relaxed))
    :: else -> ok = false
    fi;
    if
    :: !ok ->
        load(REQUEST(me));
        if
        :: seen(REQUEST(me)) == REQUEST_WITHDRAWN && !no_remove ->
            desk_take(asked[me]);
            inbox_remove(asked[me]);
            desk_leave(asked[me])
        :: else
        fi;
        check(a_request_is_in_one_inbox, seen(REQUEST(me)) == REQUEST_IDLE);
        asked[me] = target;
        inbox_post(target)
    :: else
    fi;
    standing[me] = posts
}

inline answer()
{
    desk_take(target);
    inbox_take(target);
    if
    :: request ->
        check(only_a_standing_request_is_answered, standing[request] && asked[request] == target);
        load(AWAITED(request));
        check(the_answerer_sees_the_request, seen(AWAITED(request)) == standing[request]);
        store(REQUEST(request), REQUEST_ANSWERED, RELEASE)
    :: else
    fi;
    desk_leave(target)
}

#define is_linked(thief) \
    (eventual(REQUEST(thief)) == REQUEST_ASKING || eventual(REQUEST(thief)) == REQUEST_WITHDRAWN)

active proctype victims()
{
    byte request, target, looks;
    atomic {
        do
        :: step_when(looks < answers && thieves_left > 0);
            looks++;
            select(target : 0 .. 1);
            answer();
            request = 0;
            target = 0
        :: step_when(thieves_left == 0); break
        od;

        /* Draining both inboxes must now find every request that is left. */
        looks = 0;
        do
        ::  answer();
            break_if(!request && target == 1);
            target = target + !request
        od;
        check(no_request_is_lost, !is_linked(1) && !is_linked(2))
    }
}

active [2] proctype thief()
{
    byte link, target, posts;
    atomic {
        step;
        posts = (me == 1 -> first_posts : second_posts);
        do
        ::  select(target : 0 .. 1);
            post();
            target = 0;
            posts--;
            if
            :: posts == 0 -> break /* The last request may stand for ever. */
            :: true
            fi;
            withdraw();
            if
            :: !ok ->
                await(REQUEST(me), eventual(REQUEST(me)) == REQUEST_ANSWERED);
                store(REQUEST(me), REQUEST_IDLE, RELEASE)
            :: else
            fi;
            standing[me] = 0;
            break_if(posts == 0)
        od;
        thieves_left--
    }
}
