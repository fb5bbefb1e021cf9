/* How the other headers mark what the library exports. */
#ifndef CADGE_LINKAGE_H
#define CADGE_LINKAGE_H

#ifdef __cplusplus
#define CADGE_API extern "C" __attribute__((visibility("default")))
#else
#define CADGE_API extern __attribute__((visibility("default")))
#endif

#endif
