/* Counts durations in log-linear bins, 64 to an octave, so percentiles are within 0.8%.
 * Start with {0}. Only the octaves from the least value to the most take memory. */
#ifndef CORE_HISTOGRAM_H
#define CORE_HISTOGRAM_H

#include <stdbool.h>
#include <string.h>

#include "core/nanos.h"

enum {
    HISTOGRAM_OCTAVE_BITS = 6,
    HISTOGRAM_OCTAVE_BINS = 1 << HISTOGRAM_OCTAVE_BITS,
    HISTOGRAM_BINS = 63 * HISTOGRAM_OCTAVE_BINS,
    /* A double's exponent and first few bits are a bin's number, once this bias is taken off. */
    HISTOGRAM_SHIFT = 52 - HISTOGRAM_OCTAVE_BITS,
    HISTOGRAM_BIAS = 1023 * HISTOGRAM_OCTAVE_BINS,
};

typedef struct histogram {
    uint64_t count;
    double sum;
    nanos least, most;
    uint64_t width; /* how many values lie from the least to the most */
    uint64_t *bins;
    size_t first_bin, bin_count;
} histogram;

static inline size_t histogram_bin_of(nanos value) {
    double above_zero = (double)value + 1;
    uint64_t bits;
    memcpy(&bits, &above_zero, sizeof bits);
    return (size_t)(bits >> HISTOGRAM_SHIFT) - HISTOGRAM_BIAS;
}

/* Makes `value` lie from the least to the most. False when memory has run out. */
bool histogram_stretch(histogram *counts, nanos value) __attribute__((cold, noinline));

/* False when memory has run out. */
static inline bool histogram_add(histogram *counts, nanos value) {
    if ((uint64_t)(value - counts->least) >= counts->width && !histogram_stretch(counts, value))
        return false;
    counts->bins[histogram_bin_of(value) - counts->first_bin]++;
    counts->count++;
    counts->sum += (double)value;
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
