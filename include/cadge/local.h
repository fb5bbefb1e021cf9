/* A value for each thread, made on first use and listed afterwards. Unlike an array indexed by
 * cadge_worker_id, it may be shared by any number of outside callers and pools. */
#ifndef CADGE_LOCAL_H
#define CADGE_LOCAL_H

#include <cadge/linkage.h>
#include <stddef.h>

typedef struct cadge_local cadge_local;

/* Each value starts as the size bytes that are at initial now, or as zeros if that is NULL.
 * Returns NULL with errno set to EINVAL, EOVERFLOW or ENOMEM. */
CADGE_API cadge_local *cadge_local_create(size_t size, const void *initial);

/* This thread's value, aligned to 64 bytes. Returns NULL with errno set to ENOMEM. */
CADGE_API void *cadge_local_get(cadge_local *local);

/* Lists the values in no promised order: the first after NULL, and NULL after the last. */
CADGE_API void *cadge_local_next(cadge_local *local, void *value);

/* Frees the values, but not what they point to. NULL is ignored. */
CADGE_API void cadge_local_destroy(cadge_local *local);

#endif
