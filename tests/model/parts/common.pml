/* Settings, mutations, properties and steps. */

/* Settings and mutations come from the verifier's environment, so that one compilation serves
 * every search of a model. A setting that is not given is 0. */
c_code {
    static int read_setting(const char *name)
    {
        return getenv(name) ? atoi(getenv(name)) : 0;
    }

    static int is_mutation(const char *name)
    {
        return getenv("mutation") && strcmp(getenv("mutation"), name) == 0;
    }
}
/* Spin takes a call without the extra brackets for a side effect. */
#define setting(name) hidden byte name = c_expr { (read_setting)(#name) }
#define mutation(name) hidden byte name = c_expr { (is_mutation)(#name) }
hidden byte mutated = c_expr { (getenv)("mutation") != 0 };

/* The verifier reports a property by its name. */
#define property(name) hidden byte name
#define check(name, holds) name = (holds); assert(name)

/* Each thread's body is one atomic block, which it leaves only at a step: timeout blocks until all
 * the threads are at a step, and then any one of them goes on. So what no other thread can observe
 * costs no states. */
#define step_when(condition) \
    ((timeout || has_turn) && (condition)) -> has_turn = false; unissued[me] = 0
#define step step_when(true)

/* The guard of a move that begins with a step. The thread chooses and moves in the same turn. */
#define may(condition) (timeout && (condition)) -> has_turn = true
bool has_turn;

#define me _pid
#define break_if(condition) if :: (condition) -> break :: else fi

/* What an inline returns. It is not part of the state, so it must be used before the next step. */
hidden byte ok;
