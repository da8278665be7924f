#include "policy/recent.h"

void recent_advance(recent_counts *counts, nanos span, nanos now) {
    if (span == TIME_NEVER) return;
    int64_t slice = now / nanos_max(span / RECENT_SLICES, 1);
    if (slice - counts->newest_slice >= RECENT_SLICES)
        *counts = (recent_counts){.newest_slice = slice};
    while (counts->newest_slice < slice) {
        uint64_t *oldest = counts->slices[++counts->newest_slice % RECENT_SLICES];
        for (unsigned i = 0; i < RECENT_COUNTERS; i++) {
            counts->totals[i] -= oldest[i];
            oldest[i] = 0;
        }
    }
}
