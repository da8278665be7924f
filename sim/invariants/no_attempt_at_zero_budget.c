/* No attempt starts once a budget above it has run out, whether or not its caller was told. */
#include "invariants/invariants.h"

void no_attempt_at_zero_budget_sees_attempt(watch *observers, scene where, nanos true_left) {
    if (true_left == TIME_NEVER) return;
    watch_exercise(observers, RETRYSIM_NO_ATTEMPT_AT_ZERO_BUDGET);
    if (true_left == 0)
        watch_object(
            observers, where,
            (breach){RETRYSIM_NO_ATTEMPT_AT_ZERO_BUDGET, .reason = RETRYSIM_REASON_ATTEMPT});
}
