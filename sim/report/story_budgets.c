/* Stories of time: no_attempt_at_zero_budget, timeout_fits_budget and within_budget. */
#include "report/story_draft.h"

/* A budget above an attempt. */
typedef struct allowance {
    const moment *start; /* a call, reconciliation, cleanup or arrival; NULL for none */
    nanos size;
    nanos end;            /* with the time on the wire on the way down added */
    const moment *untold; /* the first call below it that does not pass its deadline on */
} allowance;

static void consider(allowance *tightest, allowance next, nanos wire) {
    if (!next.start || next.size == TIME_NEVER) return;
    next.end = nanos_after(nanos_after(next.start->time_ns, next.size), wire);
    if (!tightest->start || next.end < tightest->end) *tightest = next;
}

static bool passes_deadline_on(const call_spec *call) {
    return call && call->propagate == PROPAGATE_GRANT;
}

static allowance tightest_budget(const recording *tape, const moment *attempt) {
    allowance tightest = {0}, next = {0};
    for (nanos wire = 0; attempt;) {
        next.start =
            of_call(tape, attempt->is_lookup ? RETRYSIM_RECONCILE_STARTED : RETRYSIM_CALL_STARTED,
                    attempt->call);
        next.size = next.start ? next.start->limit_ns : TIME_NEVER;
        consider(&tightest, next, wire);
        if (attempt->is_lookup) break;

        const moment *cleanup = of_request(tape, RETRYSIM_CLEANUP_STARTED, attempt->parent);
        const moment *arrival = of_request(tape, RETRYSIM_REQUEST_ARRIVED, attempt->parent);
        const moment *handler = of_request(tape, RETRYSIM_HANDLER_STARTED, attempt->parent);
        bool is_in_cleanup = cleanup && cleanup < attempt;
        if (!arrival || !handler) break;
        next.start = is_in_cleanup ? cleanup : arrival;
        next.size = is_in_cleanup ? cleanup->limit_ns : handler->limit_ns;
        consider(&tightest, next, wire);
        if (is_in_cleanup) break;

        wire = nanos_after(wire, arrival->duration_ns);
        attempt = sender_of(tape, attempt->parent);
        if (attempt && !passes_deadline_on(call_at(tape, attempt))) next.untold = attempt;
    }
    return tightest;
}

static void name_budget(draft *now, const moment *start, nanos size) {
    if (start->kind == RETRYSIM_CALL_STARTED)
        STORY("the budget of %s for the call from %s to %s", TIME(size), start->service,
              start->peer);
    else if (start->kind == RETRYSIM_RECONCILE_STARTED)
        STORY("the budget of %s for the lookups of %s", TIME(size), start->service);
    else
        STORY("the budget of %s for %s%s", TIME(size),
              start->kind == RETRYSIM_CLEANUP_STARTED ? "the cleanup of " : "", start->service);
}

static bool has_wrong_clock(const draft *now, const moment *attempt) {
    const service *caller = service_at(now->tape, attempt);
    const moment *jump = first_of(now->tape, RETRYSIM_CLOCK_JUMPED);
    return caller && caller->wall_clock && jump && jump < attempt;
}

static void tell_why_untold(draft *now, const moment *attempt, const moment *untold) {
    const call_spec *call = call_at(now->tape, untold);
    if (call->propagate == PROPAGATE_NOTHING)
        STORY(" The call from %s to %s carries no deadline, so %s could not know.", untold->service,
              untold->peer, attempt->service);
    else
        STORY(" The call from %s to %s claims more time than is left, so %s was misled.",
              untold->service, untold->peer, attempt->service);
    FIX("Pass the deadline down: `propagate: true` on the call from %s to %s, and on each call "
        "below it.",
        untold->service, untold->peer);
}

/* Why the caller believed in more time than there was. False if it did not. */
static bool tell_wrong_belief(draft *now, const moment *attempt, const allowance *budget) {
    const call_spec *call = call_at(now->tape, attempt);
    if (call && !call->timing.recalculate && attempt->attempt > 1) {
        STORY(" With `recalculate: false`, %s still went by the time that was left when the call "
              "began.",
              attempt->service);
        FIX("Work out the remaining time afresh before every attempt: remove `recalculate: "
            "false`.");
    } else if (attempt->remaining_ns > attempt->true_remaining_ns &&
               has_wrong_clock(now, attempt)) {
        STORY(" The wall clock of %s had jumped, so it believed that %s were left.",
              attempt->service, TIME(attempt->remaining_ns));
        FIX("Measure budgets on a clock that cannot jump: `clock: monotonic` on %s.",
            attempt->service);
    } else if (attempt->remaining_ns > attempt->true_remaining_ns && budget->untold) {
        tell_why_untold(now, attempt, budget->untold);
    } else {
        return false;
    }
    return true;
}

static bool tell_floor(draft *now, const call_spec *call) {
    if (!call || !call->timing.floor) return false;
    STORY(" Its `floor` of %s hands out time that does not exist.", TIME(call->timing.floor));
    FIX("Remove the `floor`, and skip the call when too little is left, with a `guard` or a "
        "`fallback`.");
    return true;
}

static void tell_why_too_long(draft *now, const moment *attempt, const allowance *budget) {
    const call_spec *call = call_at(now->tape, attempt);
    if (!call || tell_wrong_belief(now, attempt, budget)) return;
    if (call->timing.zero_is_infinite && attempt->limit_ns == TIME_NEVER &&
        attempt->remaining_ns == 0) {
        STORY(" Its timeout came to 0, which `zero_timeout: infinite` reads as no timeout at all.");
        FIX("Never start an attempt with no time left (`budget_check: always`), since 0 means "
            "\"for ever\" to many libraries.");
    } else if (!call->timing.clamp) {
        STORY(" With `clamp: false`, every attempt gets its whole timeout, whatever is left.");
        FIX("Allow each attempt the smaller of its timeout and what is left: remove `clamp: false` "
            "where %s calls %s.",
            attempt->service, attempt->peer);
    } else {
        tell_floor(now, call);
    }
}

static const moment *attempt_at_fault(const draft *now) {
    FOR_EACH_MOMENT(event, now->tape)
    if (event->kind == RETRYSIM_ATTEMPT_STARTED && event->call == now->violation->call &&
        event->attempt == now->violation->attempt)
        return event;
    return NULL;
}

static void tell_attempt(draft *now, const moment *attempt) {
    STORY("At %s, %s sent %s %u to %s", TIME(attempt->time_ns), attempt->service,
          attempt->is_lookup ? "lookup" : "attempt", attempt->attempt, attempt->peer);
}

void tell_attempt_at_zero(draft *now) {
    const moment *attempt = attempt_at_fault(now);
    allowance budget = tightest_budget(now->tape, attempt);
    if (!attempt || !budget.start) return;
    TITLE("%s called %s with no time left", attempt->service, attempt->peer);
    tell_attempt(now, attempt);
    STORY(", although ");
    name_budget(now, budget.start, budget.size);
    STORY(" had run out at %s.", TIME(budget.start->time_ns + budget.size));

    const call_spec *call = call_at(now->tape, attempt);
    if (!call || tell_wrong_belief(now, attempt, &budget)) return;
    if (call->timing.budget_check != BUDGET_CHECK_NEVER &&
        call->timing.budget_check != BUDGET_CHECK_BEFORE_WAIT) {
        tell_floor(now, call);
        return;
    }
    STORY(call->timing.budget_check == BUDGET_CHECK_NEVER
              ? " With `budget_check: never`, it does not look at the time before an attempt."
              : " With `budget_check: before_wait`, it looks at the time only when an attempt has "
                "ended, and not when one starts.");
    FIX("Look at the remaining time right before every attempt: `budget_check: always` where %s "
        "calls %s.",
        attempt->service, attempt->peer);
}

static phrase grant_of(const moment *attempt) {
    return attempt->limit_ns == TIME_NEVER ? (phrase){"unlimited time"}
                                           : show_duration(attempt->limit_ns);
}

void tell_long_timeout(draft *now) {
    const moment *attempt = attempt_at_fault(now);
    allowance budget = tightest_budget(now->tape, attempt);
    if (!attempt || !budget.start) return;
    TITLE("%s allowed %s more time than was left", attempt->service, attempt->peer);
    tell_attempt(now, attempt);
    STORY(" and allowed it %s, although only %s was left of ", grant_of(attempt).text,
          TIME(attempt->true_remaining_ns));
    name_budget(now, budget.start, budget.size);
    STORY(".");
    tell_why_too_long(now, attempt, &budget);
}

static bool lasts_past(const recording *tape, const moment *event, nanos deadline) {
    const moment *end = NULL;
    switch (event->kind) {
    case RETRYSIM_WORK_STARTED:
    case RETRYSIM_HANDLER_STALLED:
    case RETRYSIM_WAIT_STARTED: return nanos_after(event->time_ns, event->duration_ns) > deadline;
    case RETRYSIM_ATTEMPT_STARTED:
        end = of_request(tape, RETRYSIM_ATTEMPT_ENDED, event->request);
        break;
    case RETRYSIM_KEY_MET:
    case RETRYSIM_REQUEST_QUEUED:
        end = of_request(tape, RETRYSIM_HANDLER_STARTED, event->request);
        break;
    default: return false;
    }
    return !end || end->time_ns > deadline;
}

/* The last thing that began by the deadline and went on past it. */
static const moment *activity_at(const recording *tape, const moment *start, nanos deadline) {
    bool is_call =
        start->kind == RETRYSIM_CALL_STARTED || start->kind == RETRYSIM_RECONCILE_STARTED;
    const moment *found = NULL;
    for (const moment *event = start;
         event < tape->events + tape->count && event->time_ns <= deadline; event++) {
        bool is_attempt = event->kind == RETRYSIM_ATTEMPT_STARTED;
        bool is_ours = (is_attempt ? event->parent : event->request) == start->request;
        if (is_call)
            is_ours = is_ours && event->call == start->call &&
                      (is_attempt || event->kind == RETRYSIM_WAIT_STARTED);
        if (is_ours && is_attempt && event->is_lookup && !is_call)
            is_ours =
                tape->scenario->steps[event->step_index]->call->wait || call_at(tape, event)->wait;
        if (is_ours && lasts_past(tape, event, deadline)) found = event;
    }
    return found;
}

static void tell_late_call(draft *now, const moment *busy) {
    if (busy->is_lookup && now->violation->reason == RETRYSIM_REASON_HANDLER) {
        STORY("waiting for its lookups at %s, which answer only to their own budget.", busy->peer);
        FIX("Keep time back for the lookups with `reserve`, let them run in the background (`wait: "
            "false`), "
            "or set `abort_on: [deadline]` on %s.",
            busy->service);
    } else if (busy->kind == RETRYSIM_WAIT_STARTED) {
        STORY("in a wait of %s before attempt %u to %s.", TIME(busy->duration_ns), busy->attempt,
              busy->peer);
        FIX("Waits spend the budget too. Give up when the wait would outlast it: `budget_check: "
            "always` where %s calls %s.",
            busy->service, busy->peer);
    } else {
        allowance budget = tightest_budget(now->tape, busy);
        STORY("waiting for attempt %u to %s, which it had allowed %s at %s.", busy->attempt,
              busy->peer, grant_of(busy).text, TIME(busy->time_ns));
        tell_why_too_long(now, busy, &budget);
    }
}

static void tell_late_handler(draft *now, const moment *busy) {
    if (busy->kind == RETRYSIM_WORK_STARTED)
        STORY("in the middle of %s of work.", TIME(busy->duration_ns));
    else if (busy->kind == RETRYSIM_HANDLER_STALLED)
        STORY("stalled.");
    else
        STORY(busy->kind == RETRYSIM_KEY_MET ? "waiting for another request with the same key."
                                             : "still waiting in its queue.");
    if (now->violation->reason == RETRYSIM_REASON_CLEANUP) {
        FIX("Give the cleanup of %s a `budget` that covers its work, or less work.", busy->service);
        return;
    }
    STORY(" A budget limits calls, but stops nothing else by itself.");
    FIX("Make %s stop when its time is up: `abort_on: [deadline]`.", busy->service);
}

static const moment *start_of_overrun(const draft *now) {
    const moment *violation = now->violation;
    switch (violation->reason) {
    case RETRYSIM_REASON_CALL: return of_call(now->tape, RETRYSIM_CALL_STARTED, violation->call);
    case RETRYSIM_REASON_RECONCILE:
        return of_call(now->tape, RETRYSIM_RECONCILE_STARTED, violation->call);
    case RETRYSIM_REASON_CLEANUP:
        return of_request(now->tape, RETRYSIM_CLEANUP_STARTED, violation->request);
    default: return of_request(now->tape, RETRYSIM_REQUEST_ARRIVED, violation->request);
    }
}

void tell_overrun(draft *now) {
    const moment *start = start_of_overrun(now);
    nanos size = now->violation->limit_ns, used = now->violation->duration_ns;
    if (!start) return;
    if (start->kind == RETRYSIM_CALL_STARTED || start->kind == RETRYSIM_RECONCILE_STARTED)
        TITLE("the call from %s to %s", start->service, start->peer);
    else
        TITLE("%s%s", start->kind == RETRYSIM_CLEANUP_STARTED ? "the cleanup of " : "",
              start->service);
    if (used == TIME_NEVER)
        TITLE(" had %s, and never ended", TIME(size));
    else
        TITLE(" had %s, and took %s", TIME(size), TIME(used));

    nanos deadline = nanos_after(start->time_ns, size);
    const moment *busy = activity_at(now->tape, start, deadline);
    STORY("At %s, ", TIME(deadline));
    name_budget(now, start, size);
    STORY(" ran out");
    if (!busy) {
        STORY(".");
        return;
    }
    STORY(", but %s was ", start->service);
    bool is_in_call = busy->kind == RETRYSIM_ATTEMPT_STARTED || busy->kind == RETRYSIM_WAIT_STARTED;
    (is_in_call ? tell_late_call : tell_late_handler)(now, busy);
}
