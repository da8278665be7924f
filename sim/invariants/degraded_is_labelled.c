/* An answer that rests on a fallback says so. */
#include "invariants/invariants.h"

void degraded_is_labelled_sees_fallback(watch *observers) {
    watch_exercise(observers, RETRYSIM_DEGRADED_IS_LABELLED);
}

void degraded_is_labelled_sees_answer(watch *observers, scene where, retrysim_outcome said,
                                      bool hides_fallback) {
    if (hides_fallback && said == RETRYSIM_SUCCESS)
        watch_object(observers, where,
                     (breach){RETRYSIM_DEGRADED_IS_LABELLED, RETRYSIM_REASON_SILENT, said,
                              .limit = TIME_NEVER});
}
