/* Ways to wait. None is a cancellation point, and none changes errno. */
#ifndef CADGE_OS_WAIT_H
#define CADGE_OS_WAIT_H

#include <stdatomic.h>
#include <stdint.h>

#define FOREVER UINT64_MAX

/* Sleeps while *word is value, for at most ns. It may return early for no reason. */
void cadge_futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns);

void cadge_futex_wake(_Atomic uint32_t *word);

/* Sleeps for about ns, plus the kernel's timer slack of 50 us. */
void cadge_nap(uint64_t ns);

/* One step of a spin that has lasted ns so far. The longer that is, the more readily it gives up
 * the CPU, which the thread that it waits for may need. */
void cadge_spin(uint64_t ns);

#endif
