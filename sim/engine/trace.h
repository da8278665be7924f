/* Tells the observer and the digest what happens. With neither, an event costs one branch. */
#ifndef ENGINE_TRACE_H
#define ENGINE_TRACE_H

#include "engine/state.h"

/* The part of an event that only its site knows. */
typedef struct trace_detail {
    retrysim_event_kind kind;
    retrysim_reason reason;
    retrysim_outcome outcome;
    retrysim_invariant invariant;
    answer reply;
    const step *step;
    const effect *effect;
    const char *label;
    int64_t number;
    uint64_t place;
    uint32_t attempt;
    nanos duration, limit, remaining, true_remaining;
} trace_detail;

/* Where it happened: at the service that handles `handled`, in its call `caller`, and to that
 * call's `attempt`. Each may be NULL if those after it are. */
retrysim_event trace_event(const engine *e, const request *handled, const call *caller,
                           const request *attempt, const trace_detail *detail);
void trace_emit(engine *e, const retrysim_event *happened);
OUT_OF_LINE void trace(engine *e, const request *handled, const call *caller,
                       const request *attempt, const trace_detail *detail);
COLD void trace_replica(engine *e, retrysim_event_kind kind, const service *at,
                        uint32_t replica_number, nanos length);

#define TRACE_IN(e, handled, caller, attempt, ...)                                                 \
    do {                                                                                           \
        if (ADVANCED(RARELY((e)->is_tracing)))                                                     \
            trace(e, handled, caller, attempt, &(trace_detail){.kind = __VA_ARGS__});              \
    } while (0)

#define TRACE(e, r, ...) TRACE_IN(e, r, NULL, NULL, __VA_ARGS__)
#define TRACE_STEP(e, f, ...) TRACE_IN(e, (f)->request, NULL, NULL, __VA_ARGS__, .step = (f)->step)
#define TRACE_CALL(e, c, ...) TRACE_IN(e, (c)->owner, c, NULL, __VA_ARGS__)
#define TRACE_ATTEMPT(e, c, r, ...) TRACE_IN(e, (c)->owner, c, r, __VA_ARGS__)

#endif
