#include "core/histogram.h"

#include <stdlib.h>

bool histogram_open_octave(histogram *counts, unsigned octave) {
    counts->octaves[octave] = calloc(HISTOGRAM_OCTAVE_BINS, sizeof(uint64_t));
    return counts->octaves[octave] != NULL;
}

bool histogram_merge(histogram *into, const histogram *from) {
    if (!from->count) return true;
    for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
        if (!from->octaves[octave]) continue;
        if (!into->octaves[octave] && !histogram_open_octave(into, octave)) return false;
        for (unsigned i = 0; i < HISTOGRAM_OCTAVE_BINS; i++)
            into->octaves[octave][i] += from->octaves[octave][i];
    }
    into->count += from->count;
    into->sum += from->sum;
    into->most = nanos_max(into->most, from->most);
    into->least_complement = nanos_max(into->least_complement, from->least_complement);
    return true;
}

nanos histogram_bin_start(unsigned bin) {
    if (bin >= HISTOGRAM_BINS) return TIME_NEVER;
    unsigned octave = bin / HISTOGRAM_OCTAVE_BINS;
    if (octave == 0) return bin;
    return (nanos)(HISTOGRAM_OCTAVE_BINS + bin % HISTOGRAM_OCTAVE_BINS) << (octave - 1);
}

uint64_t histogram_bin_count(const histogram *counts, unsigned bin) {
    const uint64_t *octave = counts->octaves[bin / HISTOGRAM_OCTAVE_BINS];
    return octave ? octave[bin % HISTOGRAM_OCTAVE_BINS] : 0;
}

nanos histogram_percentile(const histogram *counts, double share) {
    /* The margin keeps 0.9 of 10 at the ninth value, whichever way the product rounds. */
    double rank = share * (double)counts->count * (1 - 1e-12);
    nanos least = TIME_NEVER - counts->least_complement;
    uint64_t seen = 0;
    for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
        for (unsigned i = 0; counts->octaves[octave] && i < HISTOGRAM_OCTAVE_BINS; i++) {
            seen += counts->octaves[octave][i];
            if (!seen || (double)seen < rank) continue;
            unsigned bin = octave * HISTOGRAM_OCTAVE_BINS + i;
            nanos low = nanos_max(histogram_bin_start(bin), least);
            nanos high = nanos_min(histogram_bin_start(bin + 1) - 1, counts->most);
            /* The extremes are known exactly, and the bins that hold them often hold nothing else.
             */
            if (high == counts->most && rank > (double)(seen - 1)) return high;
            return low + (high - low) / 2;
        }
    }
    return counts->most;
}

void histogram_free(histogram *counts) {
    for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) free(counts->octaves[octave]);
    *counts = (histogram){0};
}
