/* The listed effects stand together or not at all, whatever the operation said. */
#include "invariants/invariants.h"

void all_or_nothing_sees_commit(watch *observers, const effect *made) {
    for (uint32_t i = 0; i < observers->settings.all_or_nothing_count; i++)
        if (observers->settings.all_or_nothing[i] == made)
            watch_exercise(observers, RETRYSIM_ALL_OR_NOTHING);
}

static bool stands(const quiet_operation *operation, const effect *name) {
    for (size_t i = 0; i < operation->standing_count; i++)
        if (operation->standing[i]->effect == name) return true;
    return false;
}

void all_or_nothing_judge(watch *observers, scene where, const quiet_operation *operation) {
    const effect *missing = NULL;
    int64_t standing = 0;
    for (uint32_t i = 0; i < observers->settings.all_or_nothing_count; i++) {
        const effect *name = observers->settings.all_or_nothing[i];
        if (stands(operation, name))
            standing++;
        else if (!missing)
            missing = name;
    }
    if (standing && missing)
        watch_object(observers, where,
                     (breach){RETRYSIM_ALL_OR_NOTHING, RETRYSIM_REASON_EFFECT_MISSING,
                              operation->said, missing, standing, 0, 0, TIME_NEVER});
}
