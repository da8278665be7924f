/* Scripted faults: which requests they pick, and what they do to them. */
#include "engine/trace.h"

bool fault_goes_by_time(const fault *scripted) {
    return scripted->kind == FAULT_CLOCK_JUMP ||
           (scripted->kind == FAULT_CRASH && scripted->has_during && !scripted->nth_count &&
            scripted->probability < 0 && !scripted->step_positions && !scripted->from &&
            !scripted->down);
}

static bool is_during(const engine *e, const fault *scripted) {
    return e->world.now >= scripted->start && e->world.now < scripted->end;
}

static void fire(engine *e, const request *r, fault_state *state) {
    e->results->faults_fired[state->index]++;
    state->is_stuck = state->fault->sticky && state->fault->kind != FAULT_PARTITION;
    TRACE(e, r, RETRYSIM_FAULT_STRUCK, .label = fault_kind_name(state->fault->kind),
          .number = state->index);
}

static bool is_at(const fault *scripted, const request *r) {
    return r->endpoint->service == scripted->at &&
           (!scripted->at_endpoint || scripted->at_endpoint == r->endpoint) &&
           (!scripted->replica || scripted->replica == r->replica->index + 1);
}

static bool is_from(const fault *scripted, const request *caller) {
    return !scripted->from || (caller && caller->endpoint->service == scripted->from);
}

static bool is_next_nth(fault_state *state) {
    const fault *scripted = state->fault;
    state->matched++;
    while (state->next_nth < scripted->nth_count && scripted->nth[state->next_nth] < state->matched)
        state->next_nth++;
    return state->next_nth < scripted->nth_count &&
           scripted->nth[state->next_nth] == state->matched;
}

/* `slow` and `partition` go by the time of each step or message instead. */
static bool fires_later(const fault *scripted) {
    return scripted->kind == FAULT_SLOW || scripted->kind == FAULT_PARTITION;
}

static bool picks(const engine *e, fault_state *state, const request *r) {
    const fault *scripted = state->fault;
    if (state->is_choosy && (!is_at(scripted, r) || !is_from(scripted, r->parent))) return false;
    if (state->is_stuck) return true;
    if (scripted->nth_count && !is_next_nth(state)) return false;
    if (scripted->has_during && !fires_later(scripted) && !is_during(e, scripted)) return false;
    return random_mix(r->body.luck + state->salt) >> 11 < state->odds;
}

void faults_choose(engine *e, request *r) {
    for (fault_state *each = r->replica->host->faults; each; each = each->next_on_requests) {
        if (!picks(e, each, r)) continue;
        if (!fires_later(each->fault)) fire(e, r, each);
        fault_apply(e, r, each->fault);
        if (engine_has_stopped(e)) return;
    }
}

pending_fault *fault_add_pending(engine *e, request *r, pending_fault what) {
    extras *more = request_extras(e, r);
    what.next = more->pending;
    more->struck |= BIT(what.kind);
    *(more->pending = TAKE(e, pending_faults, pending_fault)) = what;
    return more->pending;
}

static void answer_on_arrival(extras *more, const fault *chosen, retrysim_result result) {
    /* In the order of the results, `error` beats `failed`, which beats `rejected`. */
    answer *reply = &more->instant_reply;
    if (result > reply->result ||
        (result == reply->result && chosen->retry_after > reply->retry_after))
        *reply = (answer){chosen->retry_after, chosen->status, (uint8_t)result};
}

static int32_t position_in(const fault *chosen, const request *r) {
    return chosen->step_positions ? chosen->step_positions[r->endpoint - chosen->at->endpoints]
                                  : STEP_NOT_GIVEN;
}

void fault_apply(engine *e, request *r, const fault *chosen) {
    extras *more = request_extras(e, r);
    more->struck |= BIT(chosen->kind);
    pending_fault later = {
        .fault = chosen, .kind = chosen->kind, .position = position_in(chosen, r)};
    switch (chosen->kind) {
    case FAULT_DELAY_REQUEST:
        if (chosen->by == TIME_NEVER)
            more->request_held_until =
                nanos_max(more->request_held_until, nanos_min(chosen->end, TIME_LIMIT));
        else
            more->request_delay = nanos_sum(more->request_delay, chosen->by);
        return;
    case FAULT_DELAY_RESPONSE: more->reply_delay = nanos_sum(more->reply_delay, chosen->by); return;
    case FAULT_SLOW_CONNECT:
        more->connect_delay = nanos_sum(more->connect_delay, chosen->by);
        return;
    case FAULT_ERROR: answer_on_arrival(more, chosen, RETRYSIM_RESULT_ERROR); return;
    case FAULT_FAIL: answer_on_arrival(more, chosen, RETRYSIM_RESULT_FAILED); return;
    case FAULT_THROTTLE: answer_on_arrival(more, chosen, RETRYSIM_RESULT_REJECTED); return;
    case FAULT_ERROR_AFTER_COMMIT: more->error_status = chosen->status; return;
    case FAULT_DRIP:
        more->drip_every = nanos_max(more->drip_every, chosen->every);
        more->drip_length = nanos_sum(more->drip_length, nanos_min(chosen->duration, TIME_LIMIT));
        return;
    case FAULT_DUPLICATE_REQUEST: later.length = chosen->by; break;
    case FAULT_HANG:
        later.length = chosen->duration;
        later.until = chosen->end;
        break;
    case FAULT_CRASH: later.length = chosen->down; break;
    case FAULT_SLOW:
    case FAULT_PARTITION: break;
    default: return;
    }
    fault_add_pending(e, r, later);
}

static void jump_clock(replica *at, nanos by) {
    /* Far enough for any calendar, and near enough that the clock's reading cannot wrap. */
    const nanos farthest = TIME_LIMIT / 2;
    at->clock_offset = nanos_max(-farthest, nanos_min(at->clock_offset + by, farthest));
}

void fault_is_due(engine *e, fault_state *state) {
    const fault *scripted = state->fault;
    bool is_crash = scripted->kind == FAULT_CRASH;
    nanos length = is_crash ? nanos_until(scripted->end, e->world.now) : scripted->by;
    e->results->faults_fired[state->index]++;
    if (e->is_tracing)
        trace_replica(e, is_crash ? RETRYSIM_REPLICA_CRASHED : RETRYSIM_CLOCK_JUMPED, scripted->at,
                      scripted->replica, length);
    replica *replicas = e->hosts[scripted->at->index].replicas;
    for (uint32_t i = 0; i < scripted->at->replicas; i++) {
        if (scripted->replica && scripted->replica != i + 1) continue;
        if (is_crash)
            crash_replica(e, &replicas[i], length);
        else if (scripted->at->wall_clock)
            jump_clock(&replicas[i], length);
    }
}

static bool was_picked(const request *r, const fault *scripted) {
    for (const pending_fault *each = r->extras ? r->extras->pending : NULL; each; each = each->next)
        if (each->fault == scripted) return true;
    return false;
}

/* `end` is the end of the link that the partition is `at`, and `other` the other, if any. */
static bool cuts_at(engine *e, request *r, const request *end, const request *other) {
    bool is_cut = false;
    for (fault_state *each = end->replica->host->partitions; each; each = each->next_partition) {
        const fault *scripted = each->fault;
        if (!is_during(e, scripted) || !is_at(scripted, end) || !is_from(scripted, other)) continue;
        if ((scripted->nth_count || scripted->probability >= 0) && !was_picked(r, scripted))
            continue;
        fire(e, r, each);
        is_cut = true;
    }
    return is_cut;
}

/* Whether a message about `r`, in either direction, vanishes if it is sent now. */
bool faults_cut_link(engine *e, request *r) {
    bool is_cut = cuts_at(e, r, r, r->parent);
    /* A call within a process crosses no network, unless the partition names its callee. */
    if (!r->parent || r->endpoint->service->local || r->parent->replica->host == r->replica->host)
        return is_cut;
    return cuts_at(e, r, r->parent, r) || is_cut;
}

double faults_slowdown(engine *e, request *r) {
    double factor = 1;
    for (const pending_fault *each = r->extras->pending; each; each = each->next) {
        if (each->kind != FAULT_SLOW) continue;
        fault_state *state = &e->faults[each->fault - e->model->faults];
        if (!state->is_stuck && !is_during(e, each->fault)) continue;
        fire(e, r, state);
        factor *= each->fault->factor;
    }
    return factor;
}

static bool hangs_before(const pending_fault *hang, const request *r, uint32_t position) {
    if (hang->kind != FAULT_HANG) return false;
    if (hang->position == STEP_NOT_GIVEN) return position == 0;
    return hang->position == (int32_t)position && !(r->flags & IS_LOOKUP);
}

/* Stalls the handler, and returns true, if it has a hang before the step at `position`. */
bool faults_stall(engine *e, request *r, uint32_t position) {
    nanos longest = 0;
    bool hangs = false;
    for (const pending_fault *each = r->extras->pending; each; each = each->next) {
        if (!hangs_before(each, r, position)) continue;
        hangs = true;
        longest =
            nanos_max(longest, each->length != TIME_NEVER ? each->length
                                                          : nanos_until(each->until, e->world.now));
    }
    if (hangs && r->extras->hold_rule) return hold_handler(e, r);
    if (!longest) return false;
    const step *next = r->flags & IS_LOOKUP || !r->endpoint->steps.count
                           ? NULL
                           : &r->endpoint->steps.items[position];
    TRACE(e, r, RETRYSIM_HANDLER_STALLED, .step = next, .duration = longest);
    if (longest != TIME_NEVER) schedule(e, &r->body.wake, STALL_ENDS, longest);
    return true;
}
