#include "engine/series.h"

#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 10 * SERIES_MOST_POINTS };

bool series_open(series *slices) {
    *slices = (series){.points = malloc(CAPACITY * sizeof(series_point)), .step = MILLISECOND};
    return slices->points != NULL;
}

static void add_point(series_point *sum, const series_point *more) {
    sum->started += more->started;
    sum->answered += more->answered;
    sum->succeeded += more->succeeded;
    sum->requests += more->requests;
    sum->retries += more->retries;
    sum->latency_sum_ns += more->latency_sum_ns;
    if (more->longest_queue > sum->longest_queue) sum->longest_queue = more->longest_queue;
}

static void widen(series *slices, uint32_t factor) {
    for (uint32_t i = 0; i < slices->count; i++) {
        if (i % factor)
            add_point(&slices->points[i / factor], &slices->points[i]);
        else
            slices->points[i / factor] = slices->points[i];
    }
    slices->count = (slices->count + factor - 1) / factor;
    slices->step *= factor;
}

static void close_slice(series *slices, series_point totals) {
    const series_point *before = &slices->totals;
    slices->points[slices->count++] = (series_point){
        totals.started - before->started,
        totals.answered - before->answered,
        totals.succeeded - before->succeeded,
        totals.requests - before->requests,
        totals.retries - before->retries,
        slices->longest_queue,
        totals.latency_sum_ns - before->latency_sum_ns,
    };
    slices->totals = totals;
    slices->longest_queue = totals.longest_queue;
}

nanos series_advance(series *slices, series_point totals, nanos now) {
    while (now - slices->count * slices->step >= slices->step) {
        close_slice(slices, totals);
        if (slices->count == CAPACITY) widen(slices, 10);
    }
    return (slices->count + 1) * slices->step;
}

bool series_finish(series *slices, series_point totals, run_results *results) {
    close_slice(slices, totals);
    uint32_t needed = (slices->count + SERIES_MOST_POINTS - 1) / SERIES_MOST_POINTS;
    widen(slices, needed <= 1 ? 1 : needed == 2 ? 2 : needed <= 5 ? 5 : 10);
    results->series = ARENA_NEW(&results->memory, series_point, slices->count);
    if (!results->series) return false;
    memcpy(results->series, slices->points, slices->count * sizeof(series_point));
    results->series_count = slices->count;
    results->series_step = slices->step;
    return true;
}

void series_close(series *slices) {
    free(slices->points);
}
