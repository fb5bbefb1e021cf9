/* Writing from inside a process whose signals belong to someone else. */
#ifndef CADGE_OS_OUTPUT_H
#define CADGE_OS_OUTPUT_H

#include <stddef.h>

/* Writes all of the text, in one call if the file takes it. Returns 0 or an errno value. A closed
 * pipe or a limit on file size is an error like any other, and raises no signal. */
int cadge_output(int file, const char *text, size_t length);

#endif
