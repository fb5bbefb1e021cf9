/* Runs a program again and again, each time in a new process and with a later call failing. */
#ifndef TESTS_FAULTS_TURNS_H
#define TESTS_FAULTS_TURNS_H

#include "inject.h"
#include "support/child.h"

/* Goes on until the program no longer makes that many calls. is_right judges each run. */
void fail_each_call(void (*program)(void), enum fault_kind kinds, bool lasting,
                    bool (*is_right)(const struct child *child));

/* The program returned. */
bool ended_well(const struct child *child);

/* It printed nothing, too. */
bool is_silent(const struct child *child);

#endif
