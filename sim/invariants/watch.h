/* What the observers share. The engine shows them the truth, and they change nothing but this. */
#ifndef INVARIANTS_WATCH_H
#define INVARIANTS_WATCH_H

#include "scenario/model.h"

/* Where something happened. Observers only hand it back. */
typedef struct scene {
    const void
        *subject; /* the engine's own: a call if the reason is CALL or RECONCILE, else a request */
    const step *step;
} scene;

typedef struct breach {
    retrysim_invariant invariant;
    retrysim_reason reason;
    retrysim_outcome outcome;
    const effect *effect;
    int64_t number;
    uint64_t place;
    nanos duration, limit;
} breach;

typedef struct watch {
    invariant_settings settings;
    uint32_t exercised; /* of BIT(retrysim_invariant) */
    void (*object)(struct watch *self, scene where, const breach *what);
} watch;

static inline bool watch_is_on(const watch *observers, retrysim_invariant invariant) {
    return observers->settings.on & BIT(invariant);
}

static inline void watch_exercise(watch *observers, retrysim_invariant invariant) {
    observers->exercised |= BIT(invariant);
}

static inline void watch_object(watch *observers, scene where, breach what) {
    if (watch_is_on(observers, what.invariant)) observers->object(observers, where, &what);
}

typedef struct standing_effect {
    struct standing_effect *older;
    const effect *effect;
    const step *step;
    uint64_t place;
    int64_t id;
    nanos made_at;
    uint8_t context; /* IN_FALLBACK and the like, anywhere on the way to it */
} standing_effect;

/* What a request to one endpoint reaches. */
typedef struct demands {
    effect_demand *effects; /* by effect index */
    uint64_t promised; /* places that `success` promises, of all effects that are not excused */
} demands;

/* The truth about an operation that has gone quiet. */
typedef struct quiet_operation {
    const model *scenario;
    const demands *demands;
    const standing_effect **standing; /* by effect, then by place */
    size_t standing_count;
    retrysim_outcome said;

    retrysim_outcome confirmed; /* RETRYSIM_UNANSWERED if nothing was */
    /* With a confirmed success: the call, and what it reaches, or NULL if it promises nothing. */
    place_range confirmed_call;
    const demands *confirmed_demands;
} quiet_operation;

#endif
