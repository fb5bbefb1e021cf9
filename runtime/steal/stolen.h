/* Running stolen tasks, each in the scope that held at its spawn. */
#ifndef CADGE_STEAL_STOLEN_H
#define CADGE_STEAL_STOLEN_H

#include "steal/protocol.h"

/* Runs a hunt's catch and whatever it can claim of the same hand-off. Returns how many that was. */
uint32_t cadge_run_catch(struct hunt *hunt);

#endif
