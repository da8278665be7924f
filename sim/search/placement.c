#include "search/placement.h"

static fault_kind scripted_kind(placement chosen) {
    static const fault_kind kinds[] = {
        [CHECK_REFUSE] = FAULT_REFUSE,
        [CHECK_DROP_REQUEST] = FAULT_DROP_REQUEST,
        [CHECK_DROP_RESPONSE] = FAULT_DROP_RESPONSE,
        [CHECK_RESET] = FAULT_RESET,
        [CHECK_ERROR_AFTER_COMMIT] = FAULT_ERROR_AFTER_COMMIT,
        [CHECK_LATE_REQUEST] = FAULT_DELAY_REQUEST,
        [CHECK_LATE_RESPONSE] = FAULT_DELAY_RESPONSE,
        [CHECK_STALL] = FAULT_HANG,
        [CHECK_CRASH] = FAULT_CRASH,
        [CHECK_OUTAGE] = FAULT_DROP_REQUEST,
        [CHECK_ERROR] = FAULT_ERROR,
        [CHECK_FAIL] = FAULT_FAIL,
        [CHECK_THROTTLE] = FAULT_THROTTLE,
        [CHECK_DUPLICATE_REQUEST] = FAULT_DUPLICATE_REQUEST,
        [CHECK_HANG] = FAULT_HANG,
    };
    return chosen.kind == CHECK_OUTAGE && chosen.way ? FAULT_DROP_RESPONSE : kinds[chosen.kind];
}

/* A stall's ways go through the steps twice: until given up, and then until a budget runs out. */
static int32_t step_position(placement chosen, const endpoint *at) {
    if (chosen.kind != CHECK_STALL && chosen.kind != CHECK_CRASH) return STEP_NOT_GIVEN;
    return (int32_t)(chosen.way % at->steps.count);
}

static hold_rule hold_rule_of(placement chosen, const endpoint *at) {
    switch (chosen.kind) {
    case CHECK_LATE_REQUEST: return chosen.way ? HOLD_UNTIL_QUIET : HOLD_UNTIL_GIVEN_UP;
    case CHECK_LATE_RESPONSE: return HOLD_UNTIL_TIMER;
    case CHECK_STALL:
        return chosen.way < at->steps.count ? HOLD_UNTIL_GIVEN_UP : HOLD_UNTIL_BUDGET_ENDS;
    default: return HOLD_NONE;
    }
}

uint32_t placement_ways(check_kind kind, const request *r) {
    uint32_t steps = r->flags & IS_LOOKUP ? 0 : r->endpoint->steps.count;
    bool has_budget = r->body.true_deadline != TIME_NEVER || r->endpoint->budget != TIME_NEVER;
    switch (kind) {
    case CHECK_LATE_REQUEST:
    case CHECK_OUTAGE: return 2;
    case CHECK_LATE_RESPONSE: return r->expiry.place != EVENT_IDLE;
    case CHECK_STALL: return has_budget ? 2 * steps : steps;
    case CHECK_CRASH: return steps;
    default: return 1;
    }
}

bool placement_next(uint32_t kinds, const request *r, placement *current) {
    placement next =
        current->kind == NO_FAULT ? (placement){0} : (placement){current->kind, current->way + 1};
    for (; next.kind < CHECK_KIND_COUNT; next = (placement){next.kind + 1, 0}) {
        if (!(kinds & BIT(next.kind)) || next.way >= placement_ways(next.kind, r)) continue;
        *current = next;
        return true;
    }
    return false;
}

static const note *outage_of(const request *r) {
    return note_find(r->operation, NOTE_OUTAGE, r->parent->endpoint->service->index,
                     r->endpoint->service->index);
}

bool placement_is_forced(const request *r) {
    return outage_of(r) != NULL;
}

static void apply(engine *e, request *r, placement chosen, nanos *held_for) {
    fault_kind kind = scripted_kind(chosen);
    if (kind == FAULT_HANG || kind == FAULT_CRASH || kind == FAULT_DUPLICATE_REQUEST)
        fault_add_pending(e, r,
                          (pending_fault){.kind = kind,
                                          .position = step_position(chosen, r->endpoint),
                                          .length = kind == FAULT_HANG ? TIME_NEVER : 0,
                                          .until = TIME_NEVER});
    else
        fault_apply(e, r, &(fault){.kind = kind});
    r->extras->hold_rule = (uint8_t)hold_rule_of(chosen, r->endpoint);
    r->extras->hold_kind = kind;
    r->extras->held_for = held_for;
    r->extras->given_up_at = e->world.now; /* read only if it was given up while undecided */
    if (chosen.kind == CHECK_OUTAGE)
        note_make(e, r->operation, NOTE_OUTAGE, r->parent->endpoint->service->index,
                  r->endpoint->service->index)
            ->value = chosen.way;
}

void placement_apply(engine *e, request *r, placement chosen, nanos *held_for) {
    ring_remove(&r->body.wake.line);
    const note *outage = outage_of(r);
    if (outage) chosen = (placement){outage->value ? CHECK_DROP_RESPONSE : CHECK_DROP_REQUEST, 0};
    if (chosen.kind != NO_FAULT) apply(e, r, chosen, held_for);
    network_launch(e, r);
}

bool placement_script(placement chosen, const endpoint *at, const service *from, nanos held_for,
                      arena *memory, fault *out) {
    bool is_outage = chosen.kind == CHECK_OUTAGE;
    *out = (fault){
        .kind = scripted_kind(chosen),
        .at = at->service,
        .at_endpoint = at->name && !is_outage ? at : NULL,
        .from = from,
        .probability = -1,
        .end = TIME_NEVER,
        .sticky = is_outage,
        .duration = chosen.kind == CHECK_STALL ? held_for : TIME_NEVER,
        .by =
            chosen.kind == CHECK_LATE_REQUEST || chosen.kind == CHECK_LATE_RESPONSE ? held_for : 0,
    };
    if (out->by == TIME_NEVER) { /* it was still held when the run was cut off */
        out->kind = FAULT_DROP_REQUEST;
        out->by = 0;
    }
    if (step_position(chosen, at) == STEP_NOT_GIVEN) return true;
    int32_t *positions = ARENA_NEW(memory, int32_t, at->service->endpoint_count);
    for (uint32_t i = 0; positions && i < at->service->endpoint_count; i++)
        positions[i] =
            &at->service->endpoints[i] == at ? step_position(chosen, at) : STEP_NOT_THERE;
    out->step_positions = positions;
    return positions != NULL;
}
