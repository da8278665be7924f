/* Every operation is told something. */
#include "invariants/invariants.h"

void always_answers_judge(watch *observers, scene where, retrysim_outcome said) {
    watch_exercise(observers, RETRYSIM_ALWAYS_ANSWERS);
    if (said == RETRYSIM_UNANSWERED)
        watch_object(observers, where,
                     (breach){RETRYSIM_ALWAYS_ANSWERS, .outcome = said, .limit = TIME_NEVER});
}
