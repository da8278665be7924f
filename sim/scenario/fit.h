/* Finds the time that, added to an independent other time, gives a total's percentiles. */
#ifndef SCENARIO_FIT_H
#define SCENARIO_FIT_H

#include "core/arena.h"
#include "core/distribution.h"

typedef enum fit_verdict {
    FIT_CLOSE,
    FIT_LOOSE,      /* some percentile is missed by more than 5% */
    FIT_IMPOSSIBLE, /* the other time alone is more than the total */
} fit_verdict;

typedef struct fitted_time {
    distribution own;
    fit_verdict verdict;
    double worst_share; /* where it is not close */
    nanos wanted, reached;
} fitted_time;

/* Sorts the trials, and gives their percentiles, or a constant if they are all the same. */
distribution summarise_trials(arena *memory, nanos *trials, uint32_t count);

/* `rest` is a summary, and so is a total that is a mix or the like. `written_as` is its kind
 * as the user gave it, which decides the percentiles that must hold. NULL without memory. */
fitted_time *fit_own_time(arena *memory, const distribution *total, distribution_kind written_as,
                          const distribution *rest);

#endif
