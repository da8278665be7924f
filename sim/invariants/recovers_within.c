/* Soon enough after the last fault ends, the workload is served as well as before. */
#include "invariants/invariants.h"

void recovers_within_judge(watch *observers, scene where, nanos took) {
    watch_exercise(observers, RETRYSIM_RECOVERS_WITHIN);
    nanos allowed = observers->settings.recovers_within;
    if (took > allowed)
        watch_object(observers, where,
                     (breach){RETRYSIM_RECOVERS_WITHIN, .duration = took, .limit = allowed});
}
