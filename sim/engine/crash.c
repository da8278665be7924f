/* A replica loses all that it was doing. Effects and stored records survive. */
#include "engine/trace.h"

/* If `r` has a crash at this position, its steps halt and the crash is the very next event: the
 * frames that it will free are still in use further up the stack. */
bool crash_strikes_here(engine *e, request *r, int32_t position) {
    if (!(r->extras->struck & BIT(FAULT_CRASH)) || !request_is_being_handled(r)) return false;
    if (r->flags & IS_CRASHING) return true;
    for (const pending_fault *each = r->extras->pending; each; each = each->next) {
        if (each->kind != FAULT_CRASH || each->position != position) continue;
        r->flags |= IS_CRASHING;
        r->extras->crash_down = nanos_max(r->extras->crash_down, each->length);
    }
    if (!(r->flags & IS_CRASHING)) return false;
    signal_event *crash = r->extras->crash = signal_create(e, r);
    crash->due = (event){.due = e->world.now, .order = 0, .kind = CRASH_STRIKES};
    agenda_insert(&e->world.agenda, &crash->due);
    return true;
}

void crash_strikes(engine *e, request *r) {
    nanos down = r->extras->crash_down;
    signal_discard(e, &r->extras->crash);
    if (e->is_tracing)
        trace_replica(e, RETRYSIM_REPLICA_CRASHED, r->endpoint->service, r->replica->index + 1,
                      down);
    crash_replica(e, r->replica, down);
}

static void lose_all_of(engine *e, request *r) {
    if (request_is_being_handled(r)) handler_die(e, r, RETRYSIM_REASON_CRASHED);
    if (!r->extras) return;
    if (r->extras->cleanup) {
        frame_abandon(e, &r->extras->cleanup->frame, true);
        cleanup_ends(e, r, RETRYSIM_UNANSWERED, RETRYSIM_REASON_CRASHED);
    }
    while (r->extras->background) call_abandon(e, r->extras->background, true);
}

void crash_replica(engine *e, replica *target, nanos down) {
    target->down_until = nanos_max(target->down_until, nanos_after(e->world.now, down));
    target->is_crashing = true;
    /* Each is held while it is the one in hand, so that freeing others cannot unlink it. */
    request *previous = NULL;
    for (ring *link = target->residents.next; link != &target->residents; link = link->next) {
        request *r = RECORD_OF(link, request, residence);
        request_hold(r);
        if (previous) request_release(e, previous);
        previous = r;
        if (!engine_has_stopped(e)) lose_all_of(e, r);
    }
    if (previous) request_release(e, previous);
    target->is_crashing = false;
}
