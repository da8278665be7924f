/* Ranges of settings: 1..5, 100ms..1s:100ms, 10%..50%:10%, 50/s..800/s:x2. */
#ifndef EXPERIMENTS_RANGE_H
#define EXPERIMENTS_RANGE_H

#include "document/document.h"

bool is_range(const char *item);

/* Appends each value to the list `values`, as a scenario would spell it. Returns false after an
 * error, which is reported at `where`. */
bool range_expand(const char *range, doc_node *values, arena *memory, origin where,
                  diagnostics *found);

#endif
