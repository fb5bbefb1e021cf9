#include "cast.h"

#include "activities.h"
#include "support/deadline.h"
#include "support/process.h"
#include "support/random.h"

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How often the main thread looks: seldom enough to cost nothing. */
#define WATCH_EVERY_NS (20 * MILLISECOND)

#define RESTING UINT64_MAX

struct actor {
    const struct activity *activity;
    pthread_t thread;

    /* Written by the main thread before it posts the cue. A round_end of 0 dismisses the actor. */
    sem_t cue;
    uint64_t round_end;

    /* Written by the actor during a round. */
    uint64_t state;
    uint64_t steps;

    /* The current step's deadline, or RESTING. The main thread writes the first of each round. */
    _Atomic uint64_t due;
};

struct cast {
    int count;
    struct actor actors[];
};

static void act(void *arg)
{
    struct actor *actor = arg;
    for (;;) {
        REQUIRE(TEMP_FAILURE_RETRY(sem_wait(&actor->cue)) == 0);
        if (actor->round_end == 0)
            return;
        do {
            atomic_store_explicit(&actor->due, deadline_from_now(), memory_order_relaxed);
            actor->activity->step(random_next(&actor->state), actor->round_end);
            actor->steps++;
        } while (now_ns() < actor->round_end);
        /* Publishes the steps. Pairs with the acquire in is_playing(). */
        atomic_store_explicit(&actor->due, RESTING, memory_order_release);
    }
}

static void cue(struct actor *actor, uint64_t round_end)
{
    actor->round_end = round_end;
    atomic_store_explicit(&actor->due, deadline_from_now(), memory_order_relaxed);
    REQUIRE(sem_post(&actor->cue) == 0);
}

static bool is_playing(const struct actor *actor)
{
    uint64_t now = now_ns();
    uint64_t due = atomic_load_explicit(&actor->due, memory_order_acquire);
    if (now > due) {
        (void)fprintf(stderr, "the thread for %s hangs\n", actor->activity->name);
        abort();
    }
    return due != RESTING;
}

struct cast *cast_create(uint64_t seed, bool may_fork)
{
    struct cast *cast = calloc(1, sizeof *cast + (size_t)activity_count * sizeof(struct actor));
    REQUIRE(cast);
    for (int i = 0; i < activity_count; i++) {
        if (activities[i].forks && !may_fork)
            continue;
        struct actor *actor = &cast->actors[cast->count++];
        actor->activity = &activities[i];
        actor->state = random_next(&seed);
        REQUIRE(sem_init(&actor->cue, 0, 0) == 0);
        actor->thread = start_thread(act, actor);
    }
    return cast;
}

void cast_destroy(struct cast *cast)
{
    for (int i = 0; i < cast->count; i++) {
        cue(&cast->actors[i], 0);
        join_thread(cast->actors[i].thread);
        REQUIRE(sem_destroy(&cast->actors[i].cue) == 0);
    }
    free(cast);
}

void cast_play_round(struct cast *cast, uint64_t nanoseconds)
{
    uint64_t round_end = now_ns() + nanoseconds;
    for (int i = 0; i < cast->count; i++)
        cue(&cast->actors[i], round_end);
    for (bool playing = true; playing;) {
        nap_ns(WATCH_EVERY_NS);
        playing = false;
        for (int i = 0; i < cast->count; i++)
            playing |= is_playing(&cast->actors[i]);
    }
}

void cast_print_steps(const struct cast *cast)
{
    for (int i = 0; i < cast->count; i++)
        printf("%12" PRIu64 " %s\n", cast->actors[i].steps, cast->actors[i].activity->name);
}
