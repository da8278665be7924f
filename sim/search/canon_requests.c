/* The part of a fingerprint that is under way: requests, their steps and their calls. */
#include "policy/backoff.h"
#include "search/canon.h"

static void add_frame(canon *form, const frame *f);

static void add_luck(canon *form, uint64_t luck) {
    if (form->e->model->derived.has_chance || form->e->options.retry_code) canon_add(form, luck);
}

/* How late something is makes no difference to `within_budget`, but being late does. */
static void add_budget_left(canon *form, nanos budget, nanos since) {
    if (budget != TIME_NEVER)
        canon_add(form, (uint64_t)nanos_max(budget - (form->e->world.now - since), -1));
    else
        canon_add(form, TIME_NEVER);
}

/* A call with no limit on attempts is in the same state once its waits have stopped changing. */
static void add_attempts(canon *form, const call *c) {
    const backoff_settings *backoff = &c->spec->backoff;
    uint32_t waits = c->attempts - c->backoff_from, settled = backoff->list_count + 2;
    if (c->spec->attempts != UNLIMITED || c->site->code) {
        canon_add(form, (uint64_t)c->attempts << 32 | waits);
    } else {
        canon_add(form, (uint64_t)(c->attempts < 2 ? c->attempts : 2) << 32 |
                            (waits < settled ? waits : settled));
        canon_add(form, (uint64_t)backoff_level(backoff, waits ? waits : 1));
    }
    if (backoff->jitter == JITTER_DECORRELATED || c->site->code)
        canon_add(form, (uint64_t)c->last_wait);
    if (c->site->code) canon_add(form, (uint64_t)(form->e->world.now - c->started_at));
}

static void add_call(canon *form, const call *c) {
    canon_add(form, (uint64_t)c->step->index << 8 | (uint64_t)c->stage << 1 | c->is_in_doubt);
    if (c->stage == CALL_FALLS_BACK) {
        add_frame(form, &c->fallback->frame);
        return;
    }
    canon_add(form, c->place);
    canon_add(form, canon_key(form, c->key, true));
    add_luck(form, c->luck);
    add_attempts(form, c);
    canon_add(form, (uint64_t)call_remaining(form->e, c));
    canon_add_time_left(form, c->true_deadline);
    add_budget_left(form, c->budget, c->started_at);
    if (c->spec->propagate == PROPAGATE_STALE) canon_add(form, (uint64_t)c->budget);
    if (c->spec->passthrough.on) canon_add(form, canon_answer(c->last));
    if (c->spec->retry_budget) {
        canon_add(form, (uint64_t)c->account.last_cost);
        canon_add(form, c->account.open_retries);
    }
    canon_add_event(form, &c->wake, false);
    for (const request *r = c->open; r; r = r->older_open) canon_add(form, r->id);
    canon_add(form, 0);
}

static void add_steps(canon *form, const frame *f) {
    canon_add(form, (uint64_t)f->step->index << 32 | f->repeats_done);
    canon_add(form, (uint64_t)f->fallbacks << 8 | f->waits_for);
    if (f->waits_for == WAITS_FOR_CALL) add_call(form, f->call);
    if (f->waits_for != WAITS_FOR_BRANCHES) return;
    const fan_out *branches = f->fan_out;
    canon_add(form, (uint64_t)branches->running << 32 | branches->needed);
    canon_add(form, (uint64_t)branches->fallbacks << 1 | branches->any_unknown);
    for (const inner_frame *branch = branches->branches; branch; branch = branch->sibling)
        if (branch->frame.waits_for != WAITS_FOR_NOTHING) add_frame(form, &branch->frame);
}

static void add_frame(canon *form, const frame *f) {
    canon_add(form, f->place);
    add_luck(form, f->luck);
    canon_add_time_left(form, f->deadline);
    canon_add_time_left(form, f->true_deadline);
    canon_add_event(form, &f->wake, false);
    add_steps(form, f);
}

static void add_handler(canon *form, const request *r) {
    const endpoint *at = r->endpoint;
    canon_add_time_left(form, r->body.deadline);
    canon_add_time_left(form, r->body.true_deadline);
    add_budget_left(form, at->budget, r->arrived_at);
    if (form->has_stale_deadlines) canon_add(form, (uint64_t)r->allowance);
    bool can_abort = at->abort_on_cancel || at->abort_on_deadline;
    bool holds_lease = r->running_under && r->running_under->lease_holder == r;
    canon_add(form,
              (can_abort && r->flags & HAS_WRITTEN) | holds_lease << 1 | (r->stop != NULL) << 2);
    if (r->stop) canon_add_event(form, &r->stop->due, false);
    if (r->stage == HANDLER_RUNS) add_steps(form, &r->body);
}

static void add_attempt(canon *form, const request *r) {
    const call *c = r->call;
    const breaker_settings *breaks = c->spec->breaker;
    bool is_of_this_era = breaks && r->breaker_era == c->guards->breaker.era;
    canon_add(form, (r->attempt == c->attempts) | (r->attempt > 1) << 1 | is_of_this_era << 2);
    if (breaks) add_budget_left(form, breaks->slow_call, r->started_at);
    canon_add_event(form, &r->expiry, false);
}

static void add_faults(canon *form, const request *r) {
    const extras *more = r->extras;
    bool was_just_given_up = more->hold_rule == HOLD_UNTIL_GIVEN_UP && r->flags & IS_GIVEN_UP &&
                             more->given_up_at == form->e->world.now;
    bool knows_it_is_given_up = more->hold_rule && r->flags & IS_GIVEN_UP;
    canon_add(form, (uint64_t)more->struck << 32 | (uint64_t)more->hold_rule << 2 |
                        was_just_given_up << 1 | knows_it_is_given_up);
    if (more->pending) canon_add(form, (uint64_t)more->pending->position);
}

static bool has_afterlife(const request *r) {
    const extras *more = r->extras;
    return more && (more->cancel || more->crash || more->cleanup || more->background);
}

static void add_afterlife(canon *form, const request *r) {
    const extras *more = r->extras;
    canon_add(form,
              (more->cancel != NULL) | (more->crash != NULL) << 1 | (more->cleanup != NULL) << 2);
    if (more->cancel) canon_add_event(form, &more->cancel->due, false);
    if (more->cleanup) {
        add_budget_left(form, r->endpoint->cleanup->budget, more->cleanup->started_at);
        add_frame(form, &more->cleanup->frame);
    }
    for (const call *c = more->background; c; c = c->next_in_background) add_call(form, c);
    canon_add(form, UINT64_MAX);
}

/* One that is kept only by requests below it bears on nothing but `no_orphan_work`. */
bool canon_request_matters(const canon *form, const request *r) {
    return r->stage != REQUEST_IS_OVER || r->call || r->body.wake.place != EVENT_IDLE ||
           has_afterlife(r) || form->e->watches_orphans;
}

void canon_add_request(canon *form, const request *r) {
    bool is_over = r->stage == REQUEST_IS_OVER, is_held = r->extras && r->extras->is_held;
    bool is_undecided = r->stage == REQUEST_TRAVELS && r->body.wake.place == EVENT_IDLE && !is_held;
    bool has_faults = !is_over && r->extras && r->extras->struck;
    uint32_t flags = r->flags & (IS_LOOKUP | IS_COPY | FOUND_KEY);
    if (is_undecided || form->e->watches_orphans) flags |= r->flags & IS_GIVEN_UP;
    canon_add(form, (uint64_t)r->endpoint->index << 32 | r->replica->index);
    canon_add(form, (uint64_t)flags << 32 | (uint64_t)r->stage << 16 | (uint64_t)r->context << 8 |
                        (r->call != NULL) | (r->parent == NULL) << 1 | has_faults << 2 |
                        has_afterlife(r) << 3 | is_undecided << 4);
    if (form->e->watches_orphans && r->parent) canon_add(form, r->parent->id);
    if (!is_over || has_afterlife(r)) {
        canon_add(form, r->body.place);
        canon_add(form, (uint64_t)canon_key(form, r->key, true) << 8 |
                            (r->flags & IS_LOOKUP ? r->absent_rule : 0));
        add_luck(form, r->body.luck);
    }
    /* An undecided request's event has no kind yet, and its caller is whom an outage cuts off. */
    event wake = r->body.wake;
    if (is_undecided) wake.kind = REQUEST_ARRIVES;
    if (is_undecided) canon_add(form, r->parent->endpoint->service->index);
    canon_add_event(form, &wake, is_held || is_undecided);

    if (r->stage == REQUEST_TRAVELS) {
        canon_add(form, (uint64_t)r->body.deadline);
        canon_add(form, (uint64_t)r->body.true_deadline);
    } else if (!is_over) {
        add_handler(form, r);
    } else if (r->call && wake.place != EVENT_IDLE) {
        canon_add(form, canon_answer(r->reply) << 2 | r->body.fallbacks);
    }
    if (is_over && form->has_stale_deadlines && has_afterlife(r))
        canon_add(form, (uint64_t)r->allowance);
    if (r->call) add_attempt(form, r);
    if (has_faults) add_faults(form, r);
    if (has_afterlife(r)) add_afterlife(form, r);
}
