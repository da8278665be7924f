/* Runs several scenarios on the same seeds, each run a task of its own, and gathers the study's
 * figures for each scenario in the order of the seeds. */
#ifndef EXPERIMENTS_BATCH_H
#define EXPERIMENTS_BATCH_H

#include "experiments/grid.h"
#include "experiments/statistics.h"

/* The runs of one scenario. */
typedef struct tally {
    const study *work;
    uint32_t seeds;
    bool is_exact;     /* every seed gives the same run */
    uint32_t violated; /* of BIT(retrysim_invariant) */
    /* Numbers of seeds. */
    uint32_t violations[RETRYSIM_INVARIANT_COUNT];
    uint32_t stopped;  /* at a limit; these give no values */
    uint32_t unfired;  /* a scripted fault never struck */
    uint32_t unjudged; /* `recovers_within` is on, and had no recovery to judge */
    uint32_t pending;
    double values[]; /* seed by seed, with the study's figures for each */
} tally;

typedef struct batch {
    size_t count;
    /* Either these, or cells of a grid. */
    const retrysim_subject *subjects;
    const grid *space;
    const uint64_t *cells;

    seed_range seeds;
    const char *stage;

    /* Called on any thread, once for each scenario whose runs are all done. `error` is NULL unless
     * the cell makes no scenario. To keep the tally, and free it later, set *result to NULL. */
    retrysim_status (*finish)(void *context, crew_member *member, size_t position, tally **result,
                              const char *error);
    void *context;
} batch;

/* False if it failed or was interrupted. */
bool batch_run(study *work, const batch *runs);

/* Of one figure, or of its difference from `baseline` unless that is NULL. Rounded, so that a
 * report holds the very numbers that were judged, and holds them still when it is read back. */
estimate tally_estimate(const tally *result, const tally *baseline, uint32_t metric);

/* Returns the object that it put. */
json_t *put_estimate(builder *build, json_t *parent, const char *key, estimate value);
/* Puts `figures`, `violations`, `stopped` and `unfired`. */
void put_tally(builder *build, json_t *parent, const tally *result);

#endif
