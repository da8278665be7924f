/* The durations of `samples` and the times of a `trace`, from a CSV file or written in place. */
#ifndef SCENARIO_SERIES_H
#define SCENARIO_SERIES_H

#include "document/csv.h"
#include "scenario/section.h"

/* Once read, a series takes the place of its key's value in the tree. */
typedef struct series {
    doc_node stand_in;
    const nanos *values; /* arrivals ascend */
    uint32_t count;
} series;

/* NULL after an error. */
const series *load_series(section owner, const char *key, series_kind kind);

/* Writes out the values in `copy` wherever `original` has a series. */
void write_out_series(arena *memory, const doc_node *original, doc_node *copy);

#endif
