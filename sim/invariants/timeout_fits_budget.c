/* No attempt is granted more than is truly left. */
#include "invariants/invariants.h"

void timeout_fits_budget_sees_attempt(watch *observers, scene where, nanos true_left, nanos grant) {
    if (true_left == TIME_NEVER) return;
    watch_exercise(observers, RETRYSIM_TIMEOUT_FITS_BUDGET);
    if (grant > true_left)
        watch_object(observers, where,
                     (breach){RETRYSIM_TIMEOUT_FITS_BUDGET, RETRYSIM_REASON_ATTEMPT,
                              .duration = grant, .limit = true_left});
}
