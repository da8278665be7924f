/* No place has two standing effects, and no name has more than the operation asks for. */
#include "invariants/invariants.h"

void no_duplicate_effects_sees_commit(watch *observers) {
    watch_exercise(observers, RETRYSIM_NO_DUPLICATE_EFFECTS);
}

/* Judges the effects of one name. Its `number` is the fewest that would have to go. */
static breach surplus_of(const standing_effect *const *standing, size_t count,
                         effect_demand demand) {
    breach surplus = {.invariant = RETRYSIM_NO_DUPLICATE_EFFECTS,
                      .reason = RETRYSIM_REASON_MORE_THAN_ASKED,
                      .effect = standing[0]->effect,
                      .limit = TIME_NEVER};
    uint64_t counted = 0, places = 0;
    for (size_t i = 0; i < count; i++) {
        if (standing[i]->context & IN_CLEANUP && !demand.asked) continue;
        counted++;
        if (i == 0 || standing[i]->place != standing[i - 1]->place) {
            places++;
        } else {
            surplus.reason = RETRYSIM_REASON_SAME_PLACE;
            surplus.place = standing[i]->place;
        }
    }
    uint64_t allowed = demand.asked ? demand.asked : demand.reachable;
    surplus.number = (int64_t)(counted - (places < allowed ? places : allowed));
    return surplus;
}

void no_duplicate_effects_judge(watch *observers, scene where, const quiet_operation *operation,
                                void (*count)(watch *, const effect *, uint64_t duplicates)) {
    const standing_effect *const *standing = operation->standing;
    for (size_t start = 0, end = 0; start < operation->standing_count; start = end) {
        const effect *name = standing[start]->effect;
        while (end < operation->standing_count && standing[end]->effect == name) end++;
        if (end - start == 1) continue;
        breach surplus =
            surplus_of(standing + start, end - start, operation->demands->effects[name->index]);
        if (!surplus.number) continue;
        count(observers, name, (uint64_t)surplus.number);
        where.step = standing[end - 1]->step;
        watch_object(observers, where, surplus);
    }
}
