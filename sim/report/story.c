#include "report/story.h"

#include "report/story_draft.h"

static const struct {
    story_teller *tell;
    const char *promise, *fix;
} invariants[RETRYSIM_INVARIANT_COUNT] = {
    [RETRYSIM_NO_DUPLICATE_EFFECTS] = {tell_duplicates,
                                       "One intent should make each of its effects once.",
                                       "Send the same `key` on every attempt, and set `dedupe: "
                                       "true` on the service that commits."},
    [RETRYSIM_NO_ATTEMPT_AT_ZERO_BUDGET] =
        {tell_attempt_at_zero, "No attempt should start once a budget above it has run out.",
         "Check the budget before every attempt, and pass it down with `propagate: true`."},
    [RETRYSIM_WITHIN_BUDGET] =
        {tell_overrun, "Whatever declares a budget should end within it.",
         "Cut each timeout to what is left, and set `abort_on: [deadline]` on the handler."},
    [RETRYSIM_HONEST_OUTCOME] =
        {tell_dishonesty, "What the user is told should match what stands.",
         "Say `unknown` while there is doubt, and undo what a failed operation leaves behind."},
    [RETRYSIM_DEGRADED_IS_LABELLED] = {tell_hidden_fallback,
                                       "An answer that holds a fallback should say so.",
                                       "Remove `silent: true`, and give the fallback a `label`."},
    [RETRYSIM_ALWAYS_ANSWERS] = {tell_no_answer, "Every operation should get an answer.",
                                 "Give every call a `timeout` or a `budget`."},
    [RETRYSIM_RECOVERY_IS_BOUNDED] =
        {tell_unbounded_recovery, "Cleanup and reconciliation should have a budget of their own.",
         "Give the `cleanup` or the `reconcile` a `budget`."},
    [RETRYSIM_TIMEOUT_FITS_BUDGET] =
        {tell_long_timeout, "No attempt should be allowed more time than is truly left.",
         "Pass the deadline down with `propagate: true`, and leave `clamp` on."},
    [RETRYSIM_NO_ORPHAN_WORK] =
        {tell_orphan_work, "No work should start for a caller that has left.",
         "Set `cancel: true` on each call, and `abort_on: [cancel]` on each callee."},
    [RETRYSIM_MAX_REQUESTS] = {tell_too_many_requests,
                               "One operation should send a service only so many requests.",
                               "Retry in one layer only, and give the others a single attempt."},
    [RETRYSIM_ALL_OR_NOTHING] = {tell_partial_effects,
                                 "These effects should stand together or not at all.",
                                 "Undo the earlier effects in a `cleanup`, or retry the later ones "
                                 "under a key until they succeed."},
    [RETRYSIM_RECOVERS_WITHIN] =
        {NULL, "The system should recover in time once its faults have ended.",
         "Shed load with a short `queue` or `queue_order: lifo`, drop dead requests with "
         "`propagate: true` "
         "and `abort_on: [deadline]`, or cap retries with a `retry_budget`."},
};

const char *invariant_promise(retrysim_invariant invariant) {
    return invariants[invariant].promise;
}

const char *invariant_usual_fix(retrysim_invariant invariant) {
    return invariants[invariant].fix;
}

/* An undo may be among the events that a recording had no room for. */
static bool may_hide_undo(const recording *tape) {
    for (uint32_t i = 0; tape->seen != tape->count && i < tape->scenario->effect_count; i++)
        if (tape->scenario->effects[i]->derived.is_undone) return true;
    return false;
}

const moment *standing_commit(const draft *now, const char *name, const moment *after) {
    if (may_hide_undo(now->tape)) return NULL;
    for (const moment *event = after ? after + 1 : now->tape->events; event < now->violation;
         event++)
        if (event->kind == RETRYSIM_COMMITTED && (!name || same_name(event->effect, name)) &&
            stands_until(event, now->violation))
            return event;
    return NULL;
}

void put_story(builder *build, json_t *stories, const recording *tape, const moment *violation) {
    retrysim_invariant broken = violation->invariant;
    draft *now = &(draft){.tape = tape, .violation = violation};
    if (invariants[broken].tell) invariants[broken].tell(now);
    if (!now->title.length) TITLE("violated at %s", TIME(violation->time_ns));
    if (!now->story.length) STORY("%s", invariant_promise(broken));
    if (!now->fix.length) FIX("%s", invariant_usual_fix(broken));

    json_t *story = put_object(build, stories, NULL);
    put_string(build, story, "invariant", retrysim_invariant_name(broken));
    put_string(build, story, "reason", retrysim_reason_name(violation->reason));
    put_ms(build, story, "time_ms", violation->time_ns);
    put_string(build, story, "service", violation->service);
    put_string(build, story, "effect", violation->effect);
    put_text(build, story, "title", &now->title);
    put_text(build, story, "story", &now->story);
    put_text(build, story, "fix", &now->fix);
}
