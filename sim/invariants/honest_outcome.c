/* `failed` means that nothing stands, and `success` that all that was asked for does. */
#include "invariants/invariants.h"

void honest_outcome_sees_commit(watch *observers) {
    watch_exercise(observers, RETRYSIM_HONEST_OUTCOME);
}

static void judge_failure(watch *observers, scene where, const quiet_operation *operation,
                          retrysim_reason reason) {
    for (size_t i = 0; i < operation->standing_count; i++) {
        const standing_effect *stands = operation->standing[i];
        if (stands->context & IN_CLEANUP) continue;
        where.step = stands->step;
        watch_object(observers, where,
                     (breach){RETRYSIM_HONEST_OUTCOME, reason, RETRYSIM_FAILED, stands->effect,
                              stands->id, stands->place, 0, TIME_NEVER});
        return;
    }
}

/* Counts the promised places in `range` that have an effect, from standing[*next] for as long as
 * the effect is `name`, or to the end if that is NULL. */
static uint64_t count_kept(const quiet_operation *operation, place_range range, const effect *name,
                           size_t *next) {
    uint64_t kept = 0;
    for (; *next < operation->standing_count; ++*next) {
        const standing_effect *stands = operation->standing[*next];
        if (name && stands->effect != name) break;
        bool is_repeat = *next && operation->standing[*next - 1]->place == stands->place;
        kept += !is_repeat && !stands->context && stands->place - range.start < range.span &&
                !operation->demands->effects[stands->effect->index].is_excused;
    }
    return kept;
}

static void judge_success(watch *observers, scene where, const quiet_operation *operation,
                          const demands *promises, place_range range, retrysim_reason reason) {
    size_t next = 0;
    if (promises == operation->demands &&
        count_kept(operation, range, NULL, &next) == promises->promised)
        return;
    next = 0;
    for (uint32_t i = 0; i < operation->scenario->effect_count; i++) {
        const effect *name = operation->scenario->effects[i];
        uint64_t missing =
            promises->effects[i].required - count_kept(operation, range, name, &next);
        if (!missing || operation->demands->effects[i].is_excused) continue;
        watch_object(observers, where,
                     (breach){RETRYSIM_HONEST_OUTCOME, reason, RETRYSIM_SUCCESS, name,
                              (int64_t)missing, 0, 0, TIME_NEVER});
        return;
    }
}

void honest_outcome_judge(watch *observers, scene where, const quiet_operation *operation) {
    if (operation->said == RETRYSIM_FAILED)
        judge_failure(observers, where, operation, RETRYSIM_REASON_EFFECT_STANDS);
    if (operation->said == RETRYSIM_SUCCESS)
        judge_success(observers, where, operation, operation->demands,
                      (place_range){.span = UINT64_MAX}, RETRYSIM_REASON_EFFECT_MISSING);
    if (operation->said != RETRYSIM_UNKNOWN) return;
    if (operation->confirmed == RETRYSIM_FAILED)
        judge_failure(observers, where, operation, RETRYSIM_REASON_CONFIRMED_BUT_STANDS);
    where.step = operation->confirmed_call.step;
    if (operation->confirmed == RETRYSIM_SUCCESS && operation->confirmed_demands)
        judge_success(observers, where, operation, operation->confirmed_demands,
                      operation->confirmed_call, RETRYSIM_REASON_CONFIRMED_BUT_MISSING);
}
