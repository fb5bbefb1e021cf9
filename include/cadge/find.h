/* A search for the first match, which stops early. */
#ifndef CADGE_FIND_H
#define CADGE_FIND_H

#include <cadge/linkage.h>
#include <stddef.h>

/* search returns the first match in a non-empty range, or that range's end if it has none. So does
 * cadge_find, for the whole range. */
CADGE_API size_t cadge_find(size_t begin, size_t end,
                            size_t (*search)(size_t begin, size_t end, void *arg), void *arg);

#endif
