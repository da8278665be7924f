/* One observer for each promise, each in its own file. `true_left` is what is truly left of the
 * tightest budget above, or TIME_NEVER if there is none. */
#ifndef INVARIANTS_INVARIANTS_H
#define INVARIANTS_INVARIANTS_H

#include "invariants/watch.h"

/* Also tells `count` each effect's surplus. */
void no_duplicate_effects_judge(watch *observers, scene where, const quiet_operation *operation,
                                void (*count)(watch *, const effect *, uint64_t duplicates));
void honest_outcome_judge(watch *observers, scene where, const quiet_operation *operation);
void all_or_nothing_judge(watch *observers, scene where, const quiet_operation *operation);
void always_answers_judge(watch *observers, scene where, retrysim_outcome said);

void no_duplicate_effects_sees_commit(watch *observers);
void honest_outcome_sees_commit(watch *observers);
void all_or_nothing_sees_commit(watch *observers, const effect *made);

void no_attempt_at_zero_budget_sees_attempt(watch *observers, scene where, nanos true_left);
void timeout_fits_budget_sees_attempt(watch *observers, scene where, nanos true_left, nanos grant);

/* `sent` counts one operation's requests to one service, this one included. */
void max_requests_sees_request(watch *observers, scene where, uint64_t sent);

/* `what` is CALL, HANDLER or CLEANUP; `used` is TIME_NEVER if it never ends. */
void within_budget_sees_start(watch *observers, nanos budget);
void within_budget_sees_end(watch *observers, scene where, retrysim_reason what, nanos budget,
                            nanos used);

void degraded_is_labelled_sees_fallback(watch *observers);
void degraded_is_labelled_sees_answer(watch *observers, scene where, retrysim_outcome said,
                                      bool hides_fallback);

/* `what` is CLEANUP or RECONCILE. */
void recovery_is_bounded_sees_start(watch *observers, scene where, retrysim_reason what,
                                    nanos budget);

/* `what` is STEP or ATTEMPT. */
void no_orphan_work_sees_giving_up(watch *observers);
void no_orphan_work_sees_start(watch *observers, scene where, retrysim_reason what, uint8_t context,
                               bool is_given_up);

/* `took` runs from the last fault's end, and is TIME_NEVER if the system did not recover. */
void recovers_within_judge(watch *observers, scene where, nanos took);

#endif
