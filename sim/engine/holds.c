/* Delays that a search places by what they wait for. Each ends as a scripted delay of some length
 * would, and in the same turn, so noting that length is enough to replay it. */
#include "engine/state.h"

static void note_length(const request *r, nanos length) {
    if (r->extras->held_for) *r->extras->held_for = length;
}

/* The held event's `due` is the soonest that it may come. */
static void release(engine *e, request *r, nanos due) {
    event *wake = &r->body.wake;
    due = nanos_max(due, wake->due);
    note_length(r, due - wake->due);
    wake->due = due;
    agenda_insert(&e->world.agenda, wake);
}

static void hold(engine *e, request *r) {
    note_length(r, TIME_NEVER);
    r->extras->is_held = true;
    ring_append(&e->world.held, &r->body.wake.line);
}

static void stop_holding(request *r) {
    r->extras->is_held = false;
    ring_remove(&r->body.wake.line);
}

void hold_request(engine *e, request *r) {
    r->body.wake.kind = REQUEST_ARRIVES;
    if (r->extras->hold_rule == HOLD_UNTIL_GIVEN_UP && r->flags & IS_GIVEN_UP)
        release(e, r, e->world.now + 1);
    else
        hold(e, r);
}

nanos hold_reply(engine *e, request *r, nanos travel) {
    if (r->extras->hold_rule != HOLD_UNTIL_TIMER || r->expiry.place == EVENT_IDLE) return travel;
    nanos held = nanos_max(travel, r->expiry.due - 1 - e->world.now);
    note_length(r, held - travel);
    return held;
}

bool hold_handler(engine *e, request *r) {
    nanos now = e->world.now, until = TIME_NEVER;
    if (r->extras->hold_rule == HOLD_UNTIL_BUDGET_ENDS) {
        if (r->body.true_deadline == TIME_NEVER) return false;
        until = r->body.true_deadline;
    } else if (r->flags & IS_GIVEN_UP) {
        until = r->extras->given_up_at + 1;
    }
    if (until <= now) return false;
    event *wake = &r->body.wake;
    wake->kind = STALL_ENDS;
    wake->due = now;
    wake->order = agenda_take_order(&e->world.agenda);
    if (until == TIME_NEVER)
        hold(e, r);
    else
        release(e, r, until);
    return true;
}

void hold_sees_giving_up(engine *e, request *r) {
    r->extras->given_up_at = e->world.now;
    if (!r->extras->is_held || r->extras->hold_rule != HOLD_UNTIL_GIVEN_UP) return;
    stop_holding(r);
    release(e, r, e->world.now + 1);
}

/* For a stalled handler that is ended from outside. */
void hold_forget(engine *e, request *r) {
    if (!r->extras->is_held) return;
    stop_holding(r);
    note_length(r, e->world.now + 1 - r->body.wake.due);
}

/* When nothing else is left to happen. False if nothing is held. */
bool hold_release_one(engine *e) {
    request *first = NULL;
    for (ring *link = e->world.held.next; link != &e->world.held; link = link->next) {
        request *r = RECORD_OF(link, request, body.wake.line);
        if (!first || r->body.wake.order < first->body.wake.order) first = r;
    }
    if (!first) return false;
    stop_holding(first);
    release(e, first, e->world.now + 1);
    return true;
}
