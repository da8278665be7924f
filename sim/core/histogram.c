#include "core/histogram.h"

#include <stdlib.h>

static size_t octave_start(nanos value) {
    return histogram_bin_of(value) / HISTOGRAM_OCTAVE_BINS * HISTOGRAM_OCTAVE_BINS;
}

bool histogram_stretch(histogram *counts, nanos value) {
    nanos least = counts->width ? nanos_min(counts->least, value) : value,
          most = nanos_max(counts->most, value);
    size_t first = octave_start(least), count = octave_start(most) + HISTOGRAM_OCTAVE_BINS - first;
    if (count != counts->bin_count) {
        uint64_t *bins = calloc(count, sizeof *bins);
        if (!bins) return false;
        if (counts->bins)
            memcpy(bins + (counts->first_bin - first), counts->bins,
                   counts->bin_count * sizeof *bins);
        free(counts->bins);
        counts->bins = bins;
        counts->first_bin = first;
        counts->bin_count = count;
    }
    counts->least = least;
    counts->most = most;
    counts->width = (uint64_t)(most - least) + 1;
    return true;
}

bool histogram_merge(histogram *into, const histogram *from) {
    if (!from->count) return true;
    if (!histogram_stretch(into, from->least) || !histogram_stretch(into, from->most)) return false;
    for (size_t i = 0; i < from->bin_count; i++)
        into->bins[from->first_bin - into->first_bin + i] += from->bins[i];
    into->count += from->count;
    into->sum += from->sum;
    return true;
}

nanos histogram_bin_start(unsigned bin) {
    if (bin >= HISTOGRAM_BINS) return TIME_NEVER;
    uint64_t bits = (uint64_t)(bin + HISTOGRAM_BIAS) << HISTOGRAM_SHIFT;
    double above_zero;
    memcpy(&above_zero, &bits, sizeof above_zero);
    nanos whole = (nanos)above_zero;
    return whole + ((double)whole < above_zero) - 1;
}

uint64_t histogram_bin_count(const histogram *counts, unsigned bin) {
    return bin - counts->first_bin < counts->bin_count ? counts->bins[bin - counts->first_bin] : 0;
}

nanos histogram_percentile(const histogram *counts, double share) {
    /* The margin keeps 0.9 of 10 at the ninth value, whichever way the product rounds. */
    double rank = share * (double)counts->count * (1 - 1e-12);
    /* The extremes are known exactly. */
    if (rank > (double)(counts->count - 1)) return counts->most;
    if (rank <= 1) return counts->least;
    uint64_t seen = 0;
    unsigned bin = (unsigned)counts->first_bin;
    while ((double)(seen += histogram_bin_count(counts, bin)) < rank) bin++;
    nanos low = nanos_max(histogram_bin_start(bin), counts->least);
    nanos high = nanos_min(histogram_bin_start(bin + 1) - 1, counts->most);
    return low + (high - low) / 2;
}

void histogram_free(histogram *counts) {
    free(counts->bins);
    *counts = (histogram){0};
}
