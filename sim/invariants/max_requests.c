/* One operation sends no service more than so many requests. */
#include "invariants/invariants.h"

void max_requests_sees_request(watch *observers, scene where, uint64_t sent) {
    watch_exercise(observers, RETRYSIM_MAX_REQUESTS);
    if (sent > observers->settings.max_requests)
        watch_object(observers, where,
                     (breach){RETRYSIM_MAX_REQUESTS, RETRYSIM_REASON_ATTEMPT,
                              .number = (int64_t)sent, .limit = TIME_NEVER});
}
