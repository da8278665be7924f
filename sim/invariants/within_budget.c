/* A call, a handler or a cleanup ends within the budget that it declares. */
#include "invariants/invariants.h"

void within_budget_sees_start(watch *observers, nanos budget) {
    if (budget != TIME_NEVER) watch_exercise(observers, RETRYSIM_WITHIN_BUDGET);
}

void within_budget_sees_end(watch *observers, scene where, retrysim_reason what, nanos budget,
                            nanos used) {
    if (used > budget)
        watch_object(observers, where,
                     (breach){RETRYSIM_WITHIN_BUDGET, what, .duration = used, .limit = budget});
}
