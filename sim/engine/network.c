/* Messages between services: requests, replies and cancellations. */
#include "engine/trace.h"

static bool struck(const request *r, fault_kind kind) {
    return r->extras && r->extras->struck & BIT(kind);
}

static nanos latency(engine *e, const request *r, int64_t purpose) {
    return r->parent ? sample(e, &r->endpoint->service->latency, r->body.luck, purpose) : 0;
}

/* For a message that nothing delays. */
static void send_plainly(engine *e, request *r, event_kind arrival, nanos travel_time) {
    if (!travel_time || r->endpoint->service->latency.kind != DISTRIBUTION_CONSTANT) {
        schedule(e, &r->body.wake, arrival, travel_time);
        return;
    }
    r->body.wake.kind = (uint8_t)arrival;
    agenda_add_in_order(&e->world.agenda, &r->body.wake, e->world.now + travel_time);
}

/* The request's arrival has had its time and its turn since it was sent. */
static void travel(engine *e, request *r, event_kind arrival, nanos delay) {
    event *wake = &r->body.wake;
    wake->kind = (uint8_t)arrival;
    wake->due = nanos_after(wake->due, delay);
    agenda_insert(&e->world.agenda, wake);
}

static void lose_request(engine *e, request *r, retrysim_reason why) {
    TRACE(e, r, RETRYSIM_REQUEST_LOST, .reason = why);
    r->stage = REQUEST_IS_OVER;
    request_release(e, r);
}

static void travel_and_be_refused(engine *e, request *r) {
    const distribution *shape = &r->endpoint->service->latency;
    if (r->parent && shape->kind != DISTRIBUTION_CONSTANT) {
        travel(e, r, REFUSAL_TURNS_BACK, 0);
        return;
    }
    r->stage = REQUEST_IS_OVER;
    r->reply = (answer){.result = RETRYSIM_RESULT_REFUSED};
    travel(e, r, REPLY_ARRIVES, latency(e, r, DRAW_WAY_BACK));
}

/* Sends a request whose faults have been chosen, and whose usual arrival is in its event. */
void network_launch(engine *e, request *r) {
    if (e->has_partitions && faults_cut_link(e, r)) {
        lose_request(e, r, RETRYSIM_REASON_PARTITIONED);
    } else if (struck(r, FAULT_REFUSE)) {
        travel_and_be_refused(e, r);
    } else if (struck(r, FAULT_DROP_REQUEST)) {
        lose_request(e, r, RETRYSIM_REASON_DROPPED);
    } else if (!r->extras) {
        travel(e, r, REQUEST_ARRIVES, 0);
    } else if (r->extras->hold_rule && r->extras->hold_kind == FAULT_DELAY_REQUEST) {
        hold_request(e, r);
    } else {
        nanos held = nanos_max(r->extras->request_held_until - e->world.now, 0);
        travel(e, r, REQUEST_ARRIVES, nanos_sum(held, r->extras->request_delay));
        for (const pending_fault *each = r->extras->pending; each && !engine_has_stopped(e);
             each = each->next)
            if (each->kind == FAULT_DUPLICATE_REQUEST)
                network_copy(e, r, nanos_after(r->body.wake.due - e->world.now, each->length),
                             RETRYSIM_REASON_NONE);
    }
}

static void plan_travel(engine *e, request *r) {
    r->body.wake.due = e->world.now + latency(e, r, DRAW_WAY_THERE);
    r->body.wake.order = agenda_take_order(&e->world.agenda);
}

void network_connects(engine *e, request *r) {
    r->flags &= (uint16_t)~IS_CONNECTING;
    if (r->call) attempt_set_expiry(e, r, e->world.now, true);
    plan_travel(e, r);
    network_launch(e, r);
}

/* The one place where a request's faults are decided: by the script and its dice, or by a search.
 * They only bear on later events, so a search may answer once the present one is over. */
void network_send(engine *e, request *r) {
    if (ADVANCED(e->is_searching) && r->parent && !r->endpoint->service->local) {
        plan_travel(e, r);
        ring_append(&e->world.undecided, &r->body.wake.line);
        e->patience = 1;
        return;
    }
    if (r->replica->host->faults) faults_choose(e, r);
    if (!RARELY(r->extras || ADVANCED(e->has_partitions))) {
        if (r->parent)
            send_plainly(e, r, REQUEST_ARRIVES, latency(e, r, DRAW_WAY_THERE));
        else
            handler_receives(e, r);
    } else if (r->extras && r->extras->connect_delay) {
        r->flags |= IS_CONNECTING;
        if (r->call) attempt_set_expiry(e, r, TIME_NEVER, false);
        schedule(e, &r->body.wake, CONNECTS, r->extras->connect_delay);
    } else {
        plan_travel(e, r);
        network_launch(e, r);
    }
}

void network_copy(engine *e, request *original, nanos travel_time, retrysim_reason why) {
    /* A second click is a request of its own, which the balancer may send anywhere. */
    bool is_click = why == RETRYSIM_REASON_DOUBLE_CLICK;
    uint64_t luck = draw_for(original->body.luck, is_click ? DRAW_SECOND_CLICK : DRAW_COPY);
    replica *at = is_click ? host_pick_replica(original->replica->host, luck) : original->replica;
    request *copy = request_create(e, original->operation, original, original->endpoint, at, luck);
    copy->flags |= IS_COPY | (original->flags & IS_LOOKUP);
    copy->key = original->key;
    copy->context = original->context;
    copy->attempt = original->attempt;
    copy->call_id = original->call_id;
    copy->absent_rule = original->absent_rule;
    copy->body.place = original->body.place;
    copy->body.deadline = original->body.deadline;
    copy->body.true_deadline = original->body.true_deadline;
    TRACE(e, copy, RETRYSIM_REQUEST_COPIED, .reason = why, .number = original->id);
    if (is_click) {
        schedule(e, &copy->body.wake, REQUEST_ARRIVES, travel_time);
        return;
    }
    copy->body.wake.due = e->world.now;
    copy->body.wake.order = original->body.wake.order + ORDER_STEP;
    travel(e, copy, REQUEST_ARRIVES, travel_time);
}

/* Turns a request back where nothing listens. No handler answers, so only a partition can lose it.
 */
void network_refuse(engine *e, request *r) {
    r->stage = REQUEST_IS_OVER;
    r->reply = (answer){.result = RETRYSIM_RESULT_REFUSED};
    if (r->flags & IS_COPY) {
        request_release(e, r);
    } else if (e->has_partitions && faults_cut_link(e, r)) {
        TRACE(e, r, RETRYSIM_REPLY_LOST, .reply = r->reply, .reason = RETRYSIM_REASON_PARTITIONED);
        request_release(e, r);
    } else {
        schedule(e, &r->body.wake, REPLY_ARRIVES, latency(e, r, DRAW_WAY_BACK));
    }
}

static void mark_heard(request *r) {
    if (!(r->flags & REPLY_IS_REPLACED)) r->flags |= WAS_HEARD;
}

static void answer_user(engine *e, request *r) {
    mark_heard(r);
    operation_hears_reply(e, r);
}

static void replace_reply(request *r) {
    if (r->flags & REPLY_IS_REPLACED) return;
    if (struck(r, FAULT_RESET))
        r->reply = (answer){.result = RETRYSIM_RESULT_RESET};
    else if (struck(r, FAULT_ERROR_AFTER_COMMIT))
        r->reply = (answer){.result = RETRYSIM_RESULT_ERROR, .status = r->extras->error_status};
    else
        return;
    r->flags |= REPLY_IS_REPLACED;
}

static OUT_OF_LINE void reply_through_faults(engine *e, request *r, nanos travel_time) {
    replace_reply(r);
    bool is_cut = e->has_partitions && faults_cut_link(e, r);
    if (is_cut || struck(r, FAULT_DROP_RESPONSE)) {
        TRACE(e, r, RETRYSIM_REPLY_LOST, .reply = r->reply,
              .reason = is_cut ? RETRYSIM_REASON_PARTITIONED : RETRYSIM_REASON_DROPPED);
        return;
    }
    if (r->extras) travel_time = hold_reply(e, r, nanos_sum(travel_time, r->extras->reply_delay));
    bool drips = struck(r, FAULT_DRIP);
    TRACE(e, r, RETRYSIM_REPLY_SENT, .reply = r->reply,
          .duration = nanos_sum(travel_time, drips ? r->extras->drip_length : 0));
    if (!r->parent && !travel_time && !drips) {
        answer_user(e, r);
        return;
    }
    request_hold(r);
    schedule(e, &r->body.wake, drips ? FIRST_BYTE_ARRIVES : REPLY_ARRIVES, travel_time);
}

void network_reply(engine *e, request *r) {
    if (RARELY(r->flags & IS_COPY)) return;
    nanos travel_time = latency(e, r, DRAW_WAY_BACK);
    if (RARELY(r->extras || ADVANCED(e->has_partitions))) {
        reply_through_faults(e, r, travel_time);
        return;
    }
    TRACE(e, r, RETRYSIM_REPLY_SENT, .reply = r->reply, .duration = travel_time);
    if (!r->parent) {
        answer_user(e, r);
        return;
    }
    request_hold(r);
    send_plainly(e, r, REPLY_ARRIVES, travel_time);
}

void network_first_byte_arrives(engine *e, request *r) {
    nanos length = r->extras->drip_length;
    if (r->call) {
        /* Gaps are all alike but for a shorter last one, so only the first can be too long. */
        bool goes_idle =
            nanos_min(r->extras->drip_every, length) >= r->call->spec->timing.idle_timeout;
        attempt_set_expiry(e, r, goes_idle ? e->world.now : TIME_NEVER, false);
    }
    schedule(e, &r->body.wake, REPLY_ARRIVES, length);
}

void network_reply_arrives(engine *e, request *r) {
    if (!r->parent) {
        answer_user(e, r);
    } else if (r->call) {
        mark_heard(r);
        attempt_hears_reply(e, r);
    } else {
        TRACE(e, r, RETRYSIM_REPLY_IGNORED, .reply = r->reply);
    }
    request_release(e, r);
}

void network_send_cancel(engine *e, const call *from, request *r) {
    TRACE_ATTEMPT(e, from, r, RETRYSIM_CANCEL_SENT);
    nanos travel_time = latency(e, r, DRAW_CANCEL);
    if (e->has_partitions && faults_cut_link(e, r)) return;
    request_hold(r);
    signal_event *cancel = request_extras(e, r)->cancel = signal_create(e, r);
    schedule(e, &cancel->due, CANCEL_ARRIVES, travel_time);
}
