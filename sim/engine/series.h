/* A load run's figures over time. A run's length is not known beforehand, so slices start at 1 ms
 * and widen tenfold whenever they run out. Points are differences of the run's own totals, so
 * keeping them costs an operation nothing. */
#ifndef ENGINE_SERIES_H
#define ENGINE_SERIES_H

#include "engine/results.h"

typedef struct series {
    series_point *points; /* NULL with no workload */
    uint32_t count;       /* of closed slices */
    nanos step;
    series_point totals;    /* when the open slice began */
    uint64_t longest_queue; /* in the open slice */
} series;

bool series_open(series *slices);

/* Closes the slices that end by `now`, and returns when the open one will. `totals.longest_queue`
 * is the queues' present length. */
nanos series_advance(series *slices, series_point totals, nanos now);

/* Closes the last slice and hands at most SERIES_MOST_POINTS over to the results. */
bool series_finish(series *slices, series_point totals, run_results *results);

void series_close(series *slices);

#endif
