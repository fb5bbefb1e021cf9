/* tray.h. The model defines the locations, and the local variables tray, claims and first, which
 * are a struct hand_off. FIRST stands for all the fields that the filler writes. */

mutation(no_generation);
mutation(fill_relaxed);
mutation(claim_by_store);
mutation(take_back_by_store);
mutation(take_back_any_task);

#define claims_end(claims) ((claims) & 3)
#define claims_next(claims) ((claims) >> 2 & 3)
#define claims_generation(claims) ((claims) >> 4)
#define claims_left(claims) (claims_end(claims) - claims_next(claims))

inline tray_fill(slot, count)
{
    load(CLAIMS(tray));
    ok = (no_generation -> 0 : claims_generation(seen(CLAIMS(tray))) + 1);
    store(FIRST(tray), slot, RELAXED);
    store(CLAIMS(tray), ok << 4 | count, release_unless(fill_relaxed))
}

/* The tray was empty if no claims are left. */
inline tray_look()
{
    load(CLAIMS(tray));
    if
    :: claims_left(seen(CLAIMS(tray))) > 0 ->
        claims = seen(CLAIMS(tray));
        load(FIRST(tray));
        first = seen(FIRST(tray))
    :: else
    fi
}

inline tray_step(change, by_store)
{
    ok = false;
    do
    :: claims_left(claims) > 0 ->
        compare_exchange(CLAIMS(tray), (by_store -> seen(CLAIMS(tray)) : claims), claims + change,
                         ACQ_REL);
        if
        :: ok -> claims = claims + change; break
        :: !ok && claims_generation(seen(CLAIMS(tray))) == claims_generation(claims) ->
            claims = seen(CLAIMS(tray))
        :: else -> claims = 0
        fi
    :: else -> break
    od
}

/* If it sets ok, the task is in claimed_slot. */
#define tray_claim() tray_step(4, claim_by_store)
#define claimed_slot (first + claims_next(claims) - 1)

#define forget_hand_off() tray = 0; claims = 0; first = 0

inline tray_take_back(slot)
{
    tray_look();
    if
    :: claims_left(claims) > 0 && (first + claims_end(claims) - 1 == slot || take_back_any_task) ->
        tray_step(-1, take_back_by_store)
    :: else -> ok = false
    fi
}
