/* Takes the next event and hands it to its owner. */
#include "engine/state.h"

static void handle_signal(engine *e, event *item) {
    request *r = RECORD_OF(item, signal_event, due)->about;
    switch (item->kind) {
    case HANDLER_IS_KILLED: handler_die(e, r, RETRYSIM_REASON_KILLED); break;
    case DEADLINE_PASSES: handler_abort(e, r, RETRYSIM_REASON_DEADLINE); break;
    case CANCEL_ARRIVES: handler_hears_cancel(e, r); break;
    default: crash_strikes(e, r);
    }
}

static void handle(engine *e, event *item) {
    request *r = RECORD_OF(item, request, body.wake);
    switch ((event_kind)item->kind) {
    case WORK_ENDS: frame_resume(e, RECORD_OF(item, frame, wake), ended(RETRYSIM_SUCCESS)); break;
    case STALL_ENDS: handler_stall_ends(e, r); break;
    case CONNECTS: network_connects(e, r); break;
    case REQUEST_ARRIVES: handler_receives(e, r); break;
    case REFUSAL_TURNS_BACK: network_refuse(e, r); break;
    case TURN_COMES: handler_takes_turn(e, r); break;
    case FIRST_BYTE_ARRIVES: network_first_byte_arrives(e, r); break;
    case REPLY_ARRIVES: network_reply_arrives(e, r); break;
    case ATTEMPT_EXPIRES: attempt_expires(e, RECORD_OF(item, request, expiry)); break;
    case WAIT_ENDS:
    case OVERLAP_IS_DUE:
    case WAIT_IS_CUT_OFF: call_wakes(e, RECORD_OF(item, call, wake)); break;
    case HANDLER_IS_KILLED:
    case DEADLINE_PASSES:
    case CANCEL_ARRIVES:
    case CRASH_STRIKES: handle_signal(e, item); break;
    case OPERATION_ARRIVES: source_makes_operation(e, RECORD_OF(item, source, next)); break;
    case FAULT_IS_DUE: fault_is_due(e, RECORD_OF(item, fault_state, due)); break;
    }
}

bool loop_run(engine *e) {
    do {
        event *item = agenda_next(&e->world.agenda);
        if (RARELY(!item)) return false;
        if (RARELY(item->due >= e->next_tick) && !engine_tick(e, item->due)) return true;
        e->world.now = item->due;
        handle(e, item);
    } while (--e->patience);
    return true;
}
