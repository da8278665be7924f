/* Counts durations in log-linear bins, 64 to an octave, so percentiles are within 0.8%.
 * Start with {0}. Octaves take memory only once used. */
#ifndef CORE_HISTOGRAM_H
#define CORE_HISTOGRAM_H

#include <stdbool.h>

#include "core/nanos.h"

enum {
    HISTOGRAM_OCTAVE_BITS = 6,
    HISTOGRAM_OCTAVE_BINS = 1 << HISTOGRAM_OCTAVE_BITS,
    HISTOGRAM_OCTAVES = 64 - HISTOGRAM_OCTAVE_BITS,
    HISTOGRAM_BINS = HISTOGRAM_OCTAVES * HISTOGRAM_OCTAVE_BINS,
};

typedef struct histogram {
    uint64_t count;
    double sum;
    nanos most;
    nanos least_complement; /* TIME_NEVER less the least, so that {0} is empty */
    uint64_t *octaves[HISTOGRAM_OCTAVES];
} histogram;

bool histogram_open_octave(histogram *counts, unsigned octave);

/* False when memory has run out. */
static inline bool histogram_add(histogram *counts, nanos value) {
    unsigned shift = (unsigned)(63 - __builtin_clzll((uint64_t)value | HISTOGRAM_OCTAVE_BINS)) -
                     HISTOGRAM_OCTAVE_BITS;
    unsigned bin = (shift << HISTOGRAM_OCTAVE_BITS) + (unsigned)(value >> shift);
    unsigned octave = bin >> HISTOGRAM_OCTAVE_BITS;
    if (!counts->octaves[octave] && !histogram_open_octave(counts, octave)) return false;
    counts->octaves[octave][bin % HISTOGRAM_OCTAVE_BINS]++;
    counts->count++;
    counts->sum += (double)value;
    counts->most = nanos_max(counts->most, value);
    counts->least_complement = nanos_max(counts->least_complement, TIME_NEVER - value);
    return true;
}

bool histogram_merge(histogram *into, const histogram *from);

/* The least value that `share` of all do not exceed. Needs a count above 0. */
nanos histogram_percentile(const histogram *counts, double share);

/* Bin `bin` holds the values from its own start to the next bin's. */
nanos histogram_bin_start(unsigned bin);
uint64_t histogram_bin_count(const histogram *counts, unsigned bin);

void histogram_free(histogram *counts);

#endif
