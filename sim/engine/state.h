/* The engine, and what its files call in each other. */
#ifndef ENGINE_STATE_H
#define ENGINE_STATE_H

#include "core/random.h"

#include "engine/builds.h"
#include "engine/records.h"
#include "engine/recovery.h"
#include "engine/series.h"
#include "invariants/invariants.h"

/* With the store, all that decides what happens next: a search saves and restores the two. */
typedef struct world {
    nanos now;
    agenda agenda;
    pool requests, operations, calls, frames, fan_outs, extras, pending_faults, signals, effects,
        notes, key_records;
    request *last_carved;
    uint32_t requests_carved;
    ring undecided; /* requests that wait for a search to place their fault */
    ring held;
} world;

typedef struct engine {
    world world;
    uint32_t patience; /* events until the loop next looks up from its work */
    bool is_tracing, is_searching, has_partitions, watches_orphans;
    bool has_periods; /* windows, or a recovery to judge */
    bool needs_full_build;
    nanos next_tick;
    watch watch;

    /* These point into the store. */
    host *hosts;
    fault_state *faults;
    uint32_t *sequences;
    int64_t *row_versions;
    call_site *sites;

    const model *model;
    run_results *results;
    engine_options options;
    store store;
    arena scratch;
    demands *demands; /* by endpoint, worked out when first needed */
    const standing_effect **sorted;
    size_t sorted_capacity;

    uint64_t records_carved; /* for pools; all are free again once every operation has ended */
    uint64_t attempts, retries, queued;
    uint64_t quiet_operations, sources_at_work;
    answer_times answers; /* of operations whose handler took another time; heads the list */
    series series;
    recovery_tracker *recovery; /* NULL if there is nothing to recover from */
    uint32_t raised;            /* invariants violated since a search last cleared this */

    /* For telling a run that has no end. */
    const operation *long_operation;
    nanos long_since;
    uint64_t quiet_at_last_look, looks_without_progress;
    const step *last_retried;
} engine;

/* What a draw is for. */
enum {
    DRAW_WAY_THERE = -2,
    DRAW_WAY_BACK = -3,
    DRAW_CANCEL = -4,
    DRAW_REPLICA = -5,
    DRAW_COPY = -6,
    DRAW_BACKOFF = -7,
    DRAW_SKIP = -8,
    DRAW_FALLBACK = -9,
    DRAW_LOOKUPS = -10,
    DRAW_GAP = -11,
    DRAW_SECOND_CLICK = -12,
    DRAW_WORK = -13,
    DRAW_RETRY_AFTER = -14,
    DRAW_FIRST_FAULT = -100
};

static inline uint64_t draw_for(uint64_t luck, int64_t purpose) {
    return random_nth(luck, (uint64_t)purpose);
}

static inline nanos sample(engine *e, const distribution *shape, uint64_t luck, int64_t purpose) {
    if (shape->kind == DISTRIBUTION_CONSTANT) return shape->first;
    uint64_t bits = draw_for(luck, purpose);
    if (shape->kind == DISTRIBUTION_EXPONENTIAL)
        return distribution_exponential((double)shape->first, bits);
    return distribution_sample(shape, bits, e->sequences);
}

/* engine.c */
COLD void engine_stop(engine *e, run_stop why, const step *where);
COLD void *engine_carve(engine *e, size_t size);
COLD void engine_note_long_operation(engine *e, const operation *op, const step *where);

/* A record that holds whatever its last user left. */
#define TAKE(e, pool_name, type) ((type *)engine_take(e, &(e)->world.pool_name, sizeof(type)))
static inline void *engine_take(engine *e, pool *records, size_t size) {
    void *record = pool_take(records);
    if (!RARELY(!record)) return record;
    e->records_carved++;
    return engine_carve(e, size);
}

static inline bool engine_has_stopped(const engine *e) {
    return e->results->stop != STOP_NONE;
}

static inline void count_actions(engine *e, operation *op, uint32_t actions, const step *where) {
    op->actions += actions;
    if (RARELY(op->actions > MOST_ACTIONS_IN_OPERATION / 2))
        engine_note_long_operation(e, op, where);
}

/* `delay` is at most TIME_LIMIT. */
static inline void schedule(engine *e, event *item, event_kind kind, nanos delay) {
    item->kind = (uint8_t)kind;
    if (delay)
        agenda_add(&e->world.agenda, item, e->world.now + delay);
    else
        agenda_add_to_line(&e->world.agenda, &e->world.agenda.at_once, item, e->world.now);
}

static inline void set_timer(engine *e, event *item, event_kind kind, nanos delay, event *lane) {
    item->kind = (uint8_t)kind;
    agenda_add_timer(&e->world.agenda, item, e->world.now + delay, lane);
}

static inline void unschedule(engine *e, event *item) {
    agenda_cancel(&e->world.agenda, item);
}

/* The time as the service that handles `r` reads it. */
static inline nanos clock_of(const engine *e, const request *r) {
    return e->world.now + (IS_FULL_BUILD ? r->replica->clock_offset : 0);
}

static inline ending ended(retrysim_outcome outcome) {
    return (ending){.outcome = (uint8_t)outcome};
}
static inline ending still_pending(void) {
    return (ending){.outcome = PENDING};
}

static inline retrysim_outcome outcome_of(ending end) {
    return end.outcome == RETRYSIM_SUCCESS && end.fallbacks & LABELLED_FALLBACK ? RETRYSIM_DEGRADED
                                                                                : end.outcome;
}

/* setup.c */
bool engine_open(engine *e, const model *scenario, const engine_options *options, bool is_searching,
                 run_results *results);
void engine_close(engine *e);

/* engine.c */
typedef enum pause_reason { PAUSE_DRAINED, PAUSE_FOR_CHOICE, PAUSE_STOPPED } pause_reason;
pause_reason engine_advance(engine *e);
COLD bool engine_tick(engine *e, nanos due);

/* basic.c */
bool engine_needs_full_build(const engine *e);
bool basic_loop_run(engine *e);

/* loop.c: plays events until patience runs out. False if none is left. */
IN_EACH_BUILD bool loop_run(engine *e);

/* request.c */
IN_EACH_BUILD request *request_create(engine *e, operation *op, request *parent,
                                      const endpoint *target, replica *at, uint64_t luck);
IN_EACH_BUILD void request_release(engine *e, request *r);
IN_EACH_BUILD extras *request_extras(engine *e, request *r);
IN_EACH_BUILD bool request_is_orphan(request *r);
IN_EACH_BUILD signal_event *signal_create(engine *e, request *about);
IN_EACH_BUILD void signal_discard(engine *e, signal_event **signal);
IN_EACH_BUILD replica *host_pick_replica(host *target, uint64_t luck);

static inline void request_hold(request *r) {
    r->holds++;
}

static inline bool request_is_being_handled(const request *r) {
    return r->stage != REQUEST_TRAVELS && r->stage != REQUEST_IS_OVER;
}

/* workload.c */
IN_EACH_BUILD void workload_start(engine *e);
IN_EACH_BUILD void source_makes_operation(engine *e, source *from);
IN_EACH_BUILD void source_hears_answer(engine *e, source *from);

/* operation.c */
IN_EACH_BUILD void operation_start(engine *e, source *from, uint64_t luck);
IN_EACH_BUILD void operation_hears_reply(engine *e, request *own);
IN_EACH_BUILD void operation_confirm(engine *e, const call *lookups, retrysim_outcome settled);
IN_EACH_BUILD void operation_ends(engine *e, request *own);

/* notes.c */
note *note_find(operation *op, note_kind kind, uint64_t subject, uint64_t qualifier);
note *note_make(engine *e, operation *op, note_kind kind, uint64_t subject, uint64_t qualifier);
key_record *key_record_for(engine *e, const request *r, bool by_scope);
uint64_t key_qualifier(const request *r, bool by_scope);
void notes_free(engine *e, operation *op);

/* witness.c */
void witness_objection(watch *observers, scene where, const breach *what);
void witness_quiet(engine *e, request *own);
void witness_unfinished(engine *e);
void witness_overdue(engine *e);

/* network.c */
IN_EACH_BUILD void network_send(engine *e, request *r);
IN_EACH_BUILD void network_launch(engine *e, request *r);
IN_EACH_BUILD void network_connects(engine *e, request *r);
IN_EACH_BUILD void network_copy(engine *e, request *original, nanos travel, retrysim_reason why);
IN_EACH_BUILD void network_refuse(engine *e, request *r);
IN_EACH_BUILD void network_reply(engine *e, request *r);
IN_EACH_BUILD void network_first_byte_arrives(engine *e, request *r);
IN_EACH_BUILD void network_reply_arrives(engine *e, request *r);
IN_EACH_BUILD void network_send_cancel(engine *e, const call *from, request *r);

/* faults.c */
bool fault_goes_by_time(const fault *scripted);
void faults_choose(engine *e, request *r);
void fault_apply(engine *e, request *r, const fault *chosen);
pending_fault *fault_add_pending(engine *e, request *r, pending_fault what);
void fault_is_due(engine *e, fault_state *state);
bool faults_cut_link(engine *e, request *r);
double faults_slowdown(engine *e, request *r);
bool faults_stall(engine *e, request *r, uint32_t position);

/* crash.c */
bool crash_strikes_here(engine *e, request *r, int32_t position);
void crash_strikes(engine *e, request *r);
void crash_replica(engine *e, replica *target, nanos down);

/* holds.c */
void hold_request(engine *e, request *r);
nanos hold_reply(engine *e, request *r, nanos travel);
bool hold_handler(engine *e, request *r);
void hold_sees_giving_up(engine *e, request *r);
void hold_forget(engine *e, request *r);
bool hold_release_one(engine *e);

/* handler.c */
IN_EACH_BUILD void handler_receives(engine *e, request *r);
IN_EACH_BUILD void handler_takes_turn(engine *e, request *r);
IN_EACH_BUILD void handler_stall_ends(engine *e, request *r);
IN_EACH_BUILD void handler_steps_end(engine *e, request *r, ending end);
IN_EACH_BUILD void handler_reply(engine *e, request *r, retrysim_reason why);
IN_EACH_BUILD void handler_abort(engine *e, request *r, retrysim_reason why);
IN_EACH_BUILD void handler_die(engine *e, request *r, retrysim_reason why);
IN_EACH_BUILD void handler_hears_cancel(engine *e, request *r);

/* workers.c */
typedef enum admission { ADMITTED, QUEUED, TURNED_AWAY } admission;
IN_EACH_BUILD admission workers_admit(engine *e, request *r);
IN_EACH_BUILD void workers_leave_queue(engine *e, request *r);
IN_EACH_BUILD void workers_free_one(engine *e, replica *at);

/* cleanup.c */
void cleanup_start(engine *e, request *r);
void cleanup_ends(engine *e, request *r, retrysim_outcome outcome, retrysim_reason why);

/* keys.c */
bool keys_let_handler_run(engine *e, request *r);
void keys_stop_waiting(engine *e, request *r);
void keys_see_reply(engine *e, request *r);
void keys_wake_waiters(engine *e, request *r);
void keys_answer_lookup(engine *e, request *r);
void keys_note_found(engine *e, request *r);

/* effects.c */
ending effect_commit(engine *e, frame *f);
ending effect_undo(engine *e, frame *f);
ending effect_read(engine *e, frame *f);
ending row_read(engine *e, frame *f);
ending row_write(engine *e, frame *f);

/* frames.c */
IN_EACH_BUILD ending frame_run(engine *e, frame *f);
IN_EACH_BUILD void frame_resume(engine *e, frame *f, ending step_end);
IN_EACH_BUILD void frame_continue(engine *e, frame *f);
IN_EACH_BUILD void frame_abandon(engine *e, frame *f, bool is_dying);
IN_EACH_BUILD inner_frame *frame_create(engine *e, frame *parent, frame_role role,
                                        const step *first, uint64_t place, uint64_t luck);

static inline uint64_t frame_step_place(const frame *f) {
    return f->place + f->step->derived.offset + f->repeats_done * f->step->derived.span;
}

static inline uint64_t frame_step_luck(const frame *f) {
    return f->luck + f->step->derived.salt + f->repeats_done * UINT64_C(0x9e3779b97f4a7c15);
}

/* parallel.c */
ending parallel_start(engine *e, frame *f);
ending parallel_branch_ends(engine *e, inner_frame *branch, ending end);
void parallel_abandon(engine *e, frame *f, bool is_dying);

/* call.c */
IN_EACH_BUILD ending call_start(engine *e, frame *f);
IN_EACH_BUILD ending call_begin_trying(engine *e, call *c, nanos budget, nanos available,
                                       nanos true_deadline);
IN_EACH_BUILD void call_wakes(engine *e, call *c);
IN_EACH_BUILD void call_hears(engine *e, call *c, answer reply, bool is_newest, ending settled);
IN_EACH_BUILD void call_stop_trying(engine *e, call *c, retrysim_outcome outcome, bool is_dying);
IN_EACH_BUILD void call_abandon(engine *e, call *c, bool is_dying);
IN_EACH_BUILD nanos call_remaining(const engine *e, const call *c);

static inline bool call_is_lookup(const call *c) {
    return ADVANCED(c->stage == CALL_LOOKS_UP);
}
static inline bool call_has_guards(const call *c) {
    return ADVANCED(c->stage == CALL_TRIES && c->guards);
}

/* retry.c */
bool retry_is_listed(const call_spec *spec, answer reply);
retrysim_reason retry_plan(engine *e, call *c, answer reply, nanos *wait, retrysim_reason *why);
retrysim_reason retry_plan_overlap(engine *e, call *c, nanos *wait);

/* attempt.c */
IN_EACH_BUILD void attempt_start(engine *e, call *c, nanos remaining);
IN_EACH_BUILD void attempt_set_expiry(engine *e, request *r, nanos silence_since,
                                      bool awaits_first_byte);
IN_EACH_BUILD void attempt_expires(engine *e, request *r);
IN_EACH_BUILD void attempt_hears_reply(engine *e, request *r);
IN_EACH_BUILD void attempts_abandon(engine *e, call *c, bool is_dying);

/* guards.c */
void guards_see_call_start(engine *e, call *c);
void guards_see_call_end(call *c);
replica *guards_avoid_ejected(engine *e, call *c, replica *picked);
bool guards_admit(engine *e, call *c);
bool guards_pay(engine *e, call *c, retrysim_result cause);
void guards_see_result(engine *e, call *c, const request *r, answer reply);

/* aftermath.c */
IN_EACH_BUILD ending aftermath_of_attempts(engine *e, call *c, ending end);
IN_EACH_BUILD ending aftermath_of_lookups(engine *e, call *c, retrysim_outcome settled);
IN_EACH_BUILD ending aftermath_of_fallback(engine *e, call *c, ending end);
IN_EACH_BUILD void background_lookups_end(engine *e, call *c);

#endif
