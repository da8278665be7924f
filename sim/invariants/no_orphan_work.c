/* Nothing new starts for a request that a caller above has given up, but in a cleanup. */
#include "invariants/invariants.h"

void no_orphan_work_sees_giving_up(watch *observers) {
    watch_exercise(observers, RETRYSIM_NO_ORPHAN_WORK);
}

void no_orphan_work_sees_start(watch *observers, scene where, retrysim_reason what, uint8_t context,
                               bool is_given_up) {
    if (is_given_up && !(context & IN_CLEANUP))
        watch_object(observers, where,
                     (breach){RETRYSIM_NO_ORPHAN_WORK, what, .limit = TIME_NEVER});
}
