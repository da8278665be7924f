/* A cleanup or a reconciliation has a budget of its own. */
#include "invariants/invariants.h"

void recovery_is_bounded_sees_start(watch *observers, scene where, retrysim_reason what,
                                    nanos budget) {
    watch_exercise(observers, RETRYSIM_RECOVERY_IS_BOUNDED);
    if (budget == TIME_NEVER)
        watch_object(observers, where,
                     (breach){RETRYSIM_RECOVERY_IS_BOUNDED, what, .limit = TIME_NEVER});
}
