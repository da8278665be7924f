/* Finds when a workload recovered from its faults.
 *
 * An operation is well served if it succeeds in at most twice the p99 from before the first fault.
 * The bar is 90% of the share that succeeded then, and never under 45%. Going through operations
 * in the order started, a debt grows while fewer than that are well served and shrinks otherwise;
 * the system has recovered from where the last debt that chance cannot explain stopped growing. */
#ifndef ENGINE_RECOVERY_H
#define ENGINE_RECOVERY_H

#include "engine/results.h"

enum { RECOVERY_SLICES = 2000 };

typedef struct recovery_tracker {
    nanos fault_start, fault_end;
    bool has_baseline;
    uint64_t usual_answers;
    histogram usual; /* the successes before the first fault */
    double usual_share;
    nanos slowest_good;
    nanos step; /* of the slices, which begin at fault_end */
    struct {
        uint64_t started, good;
    } slices[RECOVERY_SLICES];
} recovery_tracker;

/* When the last fault that has an end does end, or 0 if none has. */
nanos faults_end(const model *scenario);

void recovery_open(recovery_tracker *tracker, const model *scenario);
void recovery_sees_start(recovery_tracker *tracker, nanos now);
/* False when memory has run out. */
bool recovery_sees_answer(recovery_tracker *tracker, nanos started_at, nanos now, bool succeeded);
recovery_figures recovery_judge(const recovery_tracker *tracker);

#endif
