/* Stories of requests that hang, linger or multiply: always_answers, recovery_is_bounded,
 * no_orphan_work and max_requests. */
#include "report/story_draft.h"

enum { MOST_LAYERS_TOLD = 8 };

static const moment *open_attempt_of(const recording *tape, uint32_t request) {
    FOR_EACH_MOMENT(event, tape)
    if (event->kind == RETRYSIM_ATTEMPT_STARTED && event->parent == request &&
        !of_request(tape, RETRYSIM_ATTEMPT_ENDED, event->request))
        return event;
    return NULL;
}

/* Ends a sentence with why `request` got no reply, where its own handler shows that. */
static void tell_silence(draft *now, uint32_t request, const char *callee) {
    const recording *tape = now->tape;
    const moment *ended = of_request(tape, RETRYSIM_HANDLER_ENDED, request), *cause;
    if (of_request(tape, RETRYSIM_REQUEST_LOST, request))
        STORY("the request never reached %s.", callee);
    else if ((cause = of_request(tape, RETRYSIM_REPLY_LOST, request)))
        STORY("the reply of %s was lost at %s.", callee, TIME(cause->time_ns));
    else if (ended && ended->outcome == RETRYSIM_UNANSWERED)
        STORY("%s %s at %s, before it had replied.", callee,
              ended->reason == RETRYSIM_REASON_KILLED ? "was killed" : "crashed",
              TIME(ended->time_ns));
    else if ((cause = of_request(tape, RETRYSIM_HANDLER_STALLED, request)))
        STORY("%s stalled at %s and never went on.", callee, TIME(cause->time_ns));
    else if (of_request(tape, RETRYSIM_REQUEST_QUEUED, request) &&
             !of_request(tape, RETRYSIM_HANDLER_STARTED, request))
        STORY("the request never left the queue of %s.", callee);
    else
        STORY("%s never replied.", callee);
}

void tell_no_answer(draft *now) {
    const moment *start = first_of(now->tape, RETRYSIM_OPERATION_STARTED);
    if (!start || now->tape->seen != now->tape->count) return;
    const moment *ended = of_request(now->tape, RETRYSIM_HANDLER_ENDED, start->request);
    const moment *outer = ended ? NULL : open_attempt_of(now->tape, start->request), *inner = outer;
    TITLE("the user waits for ever");
    if (!outer) {
        STORY("The user got no answer: ");
        tell_silence(now, start->request, start->service);
        if (ended && ended->reason == RETRYSIM_REASON_KILLED)
            FIX("Give %s a `budget` shorter than its `kill_after`, with `abort_on: [deadline]`, so "
                "that it ends by itself and says how far it got.",
                start->service);
        else if (!ended && of_request(now->tape, RETRYSIM_REQUEST_ARRIVED, start->request) &&
                 !of_request(now->tape, RETRYSIM_REPLY_LOST, start->request))
            FIX("Give %s a `budget`, with `abort_on: [deadline]`.", start->service);
        else
            FIX("Put a client in front of %s that calls it with a `timeout`.", start->service);
        return;
    }
    for (const moment *next; (next = open_attempt_of(now->tape, inner->request));) inner = next;
    STORY("At %s, %s sent attempt %u to %s with no limit on the whole attempt, and it is still "
          "waiting: ",
          TIME(outer->time_ns), outer->service, outer->attempt, outer->peer);
    if (inner != outer) STORY("further down, %s waits for %s, and ", inner->service, inner->peer);
    tell_silence(now, inner->request, inner->peer);
    const call_spec *call = call_at(now->tape, outer);
    if (call && call->timing.zero_is_infinite && outer->remaining_ns == 0)
        FIX("Its timeout came to 0, which means no timeout here. Start no attempt when no time is "
            "left: `budget_check: always`.");
    else
        FIX("Give the call from %s to %s a `timeout` or a `budget`.", outer->service, outer->peer);
}

void tell_unbounded_recovery(draft *now) {
    const moment *violation = now->violation;
    bool is_cleanup = violation->reason == RETRYSIM_REASON_CLEANUP;
    if (!violation->service) return;
    TITLE("the %s of %s has no budget", is_cleanup ? "cleanup" : "reconciliation",
          violation->service);
    STORY("At %s, %s started %s with no budget of its own. No other deadline applies to it, so a "
          "service that does not answer can hold it for ever.",
          TIME(violation->time_ns), violation->service,
          is_cleanup ? "its cleanup" : "its status lookups");
    FIX("Give the `%s` of %s its own `budget`.", is_cleanup ? "cleanup" : "reconcile",
        violation->service);
}

static void prescribe_cancel(draft *now, const moment *left, const char *worker) {
    const call_spec *call = call_at(now->tape, left);
    const moment *cancel = of_request(now->tape, RETRYSIM_CANCEL_ARRIVED, left->request);
    bool is_direct = same_name(left->peer, worker);
    if (call && !call->cancel)
        STORY(" Giving up sends no message, so %s did not know.", worker);
    else if (!cancel || cancel > now->violation)
        STORY(" The cancellation had not arrived yet.");
    else if (cancel->reason == RETRYSIM_REASON_IGNORED)
        STORY(" The cancellation reached %s, which ignored it.", left->peer);
    FIX("Tell %s when to stop, with `propagate: true` and `cancel: true` on %s, and have %s "
        "listen, with `abort_on: [deadline, cancel]`.",
        worker, is_direct ? "the call to it" : "each call on the way",
        is_direct ? "it" : "each service");
}

void tell_orphan_work(draft *now) {
    const moment *violation = now->violation, *left = NULL;
    const moment *own = of_request(now->tape, RETRYSIM_ATTEMPT_STARTED, violation->request);
    uint32_t request = violation->request;
    if (own && same_name(own->service, violation->service) &&
        violation->reason == RETRYSIM_REASON_ATTEMPT)
        request = own->parent;
    for (const moment *up = sender_of(now->tape, request); up && !left;
         up = sender_of(now->tape, up->parent)) {
        left = of_request(now->tape, RETRYSIM_ATTEMPT_ENDED, up->request);
        if (left && left->time_ns > violation->time_ns) left = NULL;
    }
    if (!left || !violation->service) return;
    TITLE("%s went on working after %s had left", violation->service, left->service);
    STORY("At %s, %s gave up attempt %u to %s. At %s, %s still started %s for it, whose result "
          "nobody would read.",
          TIME(left->time_ns), left->service, left->attempt, left->peer, TIME(violation->time_ns),
          violation->service,
          violation->reason == RETRYSIM_REASON_ATTEMPT ? "an attempt" : "a step");
    prescribe_cancel(now, left, violation->service);
}

static uint64_t count_attempts(const recording *tape, const char *peer, uint32_t call) {
    uint64_t count = 0;
    FOR_EACH_MOMENT(event, tape)
    count += event->kind == RETRYSIM_ATTEMPT_STARTED &&
             (call ? event->call == call : same_name(event->peer, peer));
    return count;
}

void tell_too_many_requests(draft *now) {
    const recording *tape = now->tape;
    const moment *last = NULL, *retrier = NULL;
    for (const moment *event = tape->events;
         event <= now->violation + 1 && event < tape->events + tape->count; event++)
        if (event->kind == RETRYSIM_ATTEMPT_STARTED && event->call == now->violation->call)
            last = event;
    if (!last || tape->seen != tape->count) return;
    uint64_t total = count_attempts(tape, last->peer, 0),
             limit = tape->scenario->invariants.max_requests;
    TITLE("one operation sent %s request%s to %s", show_count(total).text, plural(total),
          last->peer);
    STORY("The limit is %s, and was passed at %s.", show_count(limit).text,
          TIME(now->violation->time_ns));
    unsigned layers = 0;
    for (const moment *up = last; up && layers < MOST_LAYERS_TOLD;
         up = sender_of(tape, up->parent)) {
        uint64_t attempts = count_attempts(tape, NULL, up->call);
        if (attempts < 2) continue;
        STORY("%s %s tried %s %s times", layers++ ? ";" : " On that path,", up->service, up->peer,
              show_count(attempts).text);
        if (!retrier) retrier = up;
    }
    if (layers) STORY(layers > 1 ? ". Retries in layers multiply." : ".");
    if (layers == 1)
        FIX("Lower the `attempts` where %s calls %s.", retrier->service, retrier->peer);
    if (layers == 0) FIX("Call %s from fewer steps, or raise `max_requests`.", last->peer);
}
