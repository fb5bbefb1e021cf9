/* Shared memory with a store buffer for each thread. A model defines THREADS, LOCATIONS and
 * BUFFER_DEPTH first.
 *
 * Under TSO a buffer commits in order, and a read-modify-write drains it. Under PSO either may
 * overtake earlier stores to other locations, unless it is a release. Loads are never reordered.
 *
 * A store stays in its buffer until that could make a difference: when another thread reads the
 * location, the search tries it both with the store committed and without. That covers every
 * execution as long as no two buffers hold stores to one location, which is checked. */
#include "common.pml"

setting(pso);

property(stores_do_not_race);

/* Acquire and relaxed are alike here, since loads stay in order. */
#define RELAXED 0
#define ACQUIRE 0
#define RELEASE 1
#define ACQ_REL 1
#define SEQ_CST 1

#define release_unless(relaxed) ((relaxed) -> RELAXED : RELEASE)

byte memory[LOCATIONS];
byte writer[LOCATIONS]; /* 1 + the thread that has buffered stores to the location, or 0. */
byte newest[LOCATIONS]; /* The last of those. */
byte buffered[THREADS];

/* How many of those came after the thread's last step. It may not have reached them yet. */
byte unissued[THREADS];

/* The buffers are in C, since an inline would be compiled anew for each access. */
c_decl {
    typedef struct {
        unsigned char at : 7, is_release : 1, value;
    } Store;
    typedef struct {
        Store of[THREADS][BUFFER_DEPTH];
    } Buffers;
}
c_state "Buffers buffers" "Global"
#define C_ME (((P0 *)_this)->_pid)
hidden byte arg_at, arg_value, arg_order;

c_code {
    static int find_store(int thread, int at)
    {
        for (int i = 0; i < now.buffered[thread]; i++) {
            if (now.buffers.of[thread][i].at == at)
                return i;
        }
        return -1;
    }

    static void commit_one(int thread, int index)
    {
        Store *stores = now.buffers.of[thread];
        int at = stores[index].at;
        int left = --now.buffered[thread];
        now.memory[at] = stores[index].value;
        if (left - index < now.unissued[thread])
            now.unissued[thread]--;
        memmove(&stores[index], &stores[index + 1], (left - index) * sizeof(Store));
        memset(&stores[left], 0, sizeof(Store));
        if (find_store(thread, at) < 0)
            now.writer[at] = now.newest[at] = 0;
    }

    static void commit_oldest(int thread, int count)
    {
        while (count-- > 0)
            commit_one(thread, 0);
    }

    /* The next store to a location, with those that it may not overtake. */
    static void commit_next(int at)
    {
        int thread = now.writer[at] - 1;
        int index = find_store(thread, at);
        if (!pso || now.buffers.of[thread][index].is_release)
            commit_oldest(thread, index + 1);
        else
            commit_one(thread, index);
    }

    static void commit_all(int at)
    {
        while (now.writer[at])
            commit_next(at);
    }

    static void buffer_store(int thread, int at, int value, int order)
    {
        if (now.writer[at] != thread + 1)
            commit_all(at);
        if (now.buffered[thread] == BUFFER_DEPTH) {
            puts("BUFFER_DEPTH is too small");
            exit(1);
        }
        now.buffers.of[thread][now.buffered[thread]++] = (Store){at, order, value};
        now.unissued[thread]++;
        now.writer[at] = thread + 1;
        now.newest[at] = value;
    }

    static void write_through(int thread, int at, int value, int order)
    {
        if (!pso || order)
            commit_oldest(thread, now.buffered[thread]);
        else if (now.writer[at] == thread + 1)
            commit_all(at);
        now.memory[at] = value;
    }
}

#define is_mine(at) (writer[at] == me + 1)
#define is_foreign(at) (writer[at] != 0 && !is_mine(at))

/* What this thread reads. It follows a load(), unless nobody else may be writing the location. */
#define seen(at) (is_mine(at) -> newest[at] : memory[at])

/* What the location holds once the buffers have drained. */
#define eventual(at) (writer[at] -> newest[at] : memory[at])

/* These are macros, so that a trail names the line of the model that uses them. */

#define load(at) \
    step; \
    do \
    :: is_foreign(at) -> arg_at = at; c_code { commit_next(arg_at); } \
    :: break \
    od

#define call(function, at, value, order) \
    arg_at = at; arg_value = value; arg_order = order; \
    c_code { function(C_ME, arg_at, arg_value, arg_order); }

/* A mutant runs on to the harm that its race does. */
#define store(at, value, order) \
    check(stores_do_not_race, mutated || !is_foreign(at)); \
    call(buffer_store, at, value, order)

/* Straight after a load() of the same location, the two are one read-modify-write. */
#define modify(at, value, order) call(write_through, at, value, order)

/* A sequentially consistent store or read-modify-write. The value may use seen(at). */
#define update(at, value) load(at); modify(at, value, SEQ_CST)

#define compare_exchange(at, from, to, order) \
    load(at); \
    if \
    :: seen(at) == (from) -> modify(at, to, order); ok = true \
    :: else -> ok = false \
    fi

/* A spin until the condition holds, which it states with eventual(at). */
#define await(at, condition) \
    step_when(condition); \
    arg_at = at; \
    c_code { if (now.writer[arg_at] != C_ME + 1) commit_all(arg_at); }

/* For a step that is a full barrier in itself. */
#define drain() c_code { commit_oldest(C_ME, now.buffered[C_ME]); }

#define fence() step; drain()

/* membarrier(), as far as it concerns one other thread. */
#define barrier(other) \
    fence(); \
    c_code { commit_oldest(other, now.buffered[other] - now.unissued[other]); }
