#include "os/clock.h"

#ifdef __x86_64__
/* A reading is good to about 30 ns, which is 1% of this. */
#define CALIBRATION_NS (4 * MICROSECOND)

/* Tries at one reading. An interrupt spoils one, but hardly all. */
enum { READINGS = 3 };

_Atomic uint64_t cadge_clock_scale;

struct reading {
    uint64_t ticks, ns;
};

static struct reading read_both_clocks(void)
{
    struct reading best = {0, 0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = __builtin_ia32_rdtsc();
        uint64_t ns = clock_monotonic();
        uint64_t width = __builtin_ia32_rdtsc() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

void cadge_clock_calibrate(void)
{
    uint64_t unset = 0;
    if (atomic_load(&cadge_clock_scale) != unset)
        return;
    struct reading first = read_both_clocks();
    struct reading last = first;
    while (last.ns - first.ns < CALIBRATION_NS)
        last = read_both_clocks();
    __extension__ unsigned __int128 scaled = (unsigned __int128)(last.ns - first.ns) << 32;
    uint64_t scale = (uint64_t)(scaled / ((last.ticks - first.ticks) | 1)) | 1;
    /* The first value stays, so that the clock never jumps. */
    atomic_compare_exchange_strong(&cadge_clock_scale, &unset, scale);
}
#else
void cadge_clock_calibrate(void)
{
}
#endif
