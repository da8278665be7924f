/* Shows the invariants the truth about finished operations, and records what they object to. */
#include "engine/trace.h"

#include <stdlib.h>

static engine *engine_of(watch *observers) {
    return RECORD_OF(observers, engine, watch);
}

void witness_objection(watch *observers, scene where, const breach *what) {
    engine *e = engine_of(observers);
    bool is_of_call =
        what->reason == RETRYSIM_REASON_CALL || what->reason == RETRYSIM_REASON_RECONCILE;
    const call *c = is_of_call ? where.subject : NULL;
    const request *r = c ? c->owner : where.subject;
    if (r && what->reason == RETRYSIM_REASON_ATTEMPT) c = r->call;
    uint32_t bit = BIT(what->invariant);
    e->raised |= bit;
    bool is_first_in_operation = !r || !(r->operation->violated & bit);
    if (e->is_searching || (!is_first_in_operation && !what->effect)) return;
    if (r) r->operation->violated |= bit;

    violation_figures *figures = &e->results->violations[what->invariant];
    /* Operations that never end are judged together, in no particular order. */
    bool is_earliest = !figures->operations || (r && figures->first.time_ns == e->world.now &&
                                                r->operation->number < figures->first.operation);
    figures->operations += is_first_in_operation;
    e->results->violated |= bit;
    if (!is_earliest && !e->is_tracing) return;

    trace_detail detail = {RETRYSIM_VIOLATION,     what->reason,         what->outcome,
                           what->invariant,        .step = where.step,   .effect = what->effect,
                           .number = what->number, .place = what->place, .duration = what->duration,
                           .limit = what->limit};
    retrysim_event violation =
        trace_event(e, c ? c->owner : r, c, c && c->owner != r ? r : NULL, &detail);
    if (is_earliest) figures->first = violation;
    if (e->is_tracing) trace_emit(e, &violation);
}

static void count_duplicates(watch *observers, const effect *name, uint64_t duplicates) {
    engine_of(observers)->results->effects[name->index].duplicates += duplicates;
}

static const demands *demands_of(engine *e, const endpoint *entry) {
    demands *known = &e->demands[entry->index];
    if (known->effects) return known;
    effect_demand *effects = ARENA_NEW(&e->scratch, effect_demand, e->model->effect_count);
    if (!effects || !model_demands(e->model, entry, effects)) return NULL;
    known->effects = effects;
    for (uint32_t i = 0; i < e->model->effect_count; i++)
        if (!effects[i].is_excused) known->promised += effects[i].required;
    return known;
}

static int by_effect_and_place(const void *left, const void *right) {
    const standing_effect *a = *(const standing_effect *const *)left,
                          *b = *(const standing_effect *const *)right;
    if (a->effect != b->effect) return a->effect->index < b->effect->index ? -1 : 1;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void sort_standing(const standing_effect **items, size_t count) {
    enum { FEW = 16 };
    if (count > FEW) {
        qsort(items, count, sizeof *items, by_effect_and_place);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const standing_effect *moving = items[i];
        size_t to = i;
        for (; to > 0 && by_effect_and_place(&moving, &items[to - 1]) < 0; to--)
            items[to] = items[to - 1];
        items[to] = moving;
    }
}

static bool gather_standing(engine *e, const operation *op, bool is_quiet, quiet_operation *truth) {
    size_t count = 0;
    for (const standing_effect *each = op->effects; each; each = each->older) count++;
    if (count > e->sorted_capacity) {
        e->sorted = ARENA_NEW(&e->scratch, const standing_effect *, 2 * count);
        e->sorted_capacity = e->sorted ? 2 * count : 0;
        if (!e->sorted) return false;
    }
    truth->standing = e->sorted;
    for (const standing_effect *each = op->effects; each; each = each->older)
        if (is_quiet || !each->effect->derived.is_undone) e->sorted[truth->standing_count++] = each;
    sort_standing(truth->standing, truth->standing_count);
    return true;
}

static bool gather_confirmation(engine *e, const operation *op, quiet_operation *truth) {
    truth->confirmed = op->confirmed;
    if (op->confirmed != RETRYSIM_SUCCESS || op->confirmed_step->derived.context) return true;
    const endpoint *target = op->confirmed_step->call->target;
    truth->confirmed_call =
        (place_range){op->confirmed_step, op->confirmed_place + 1, target->derived.span};
    truth->confirmed_demands = demands_of(e, target);
    return truth->confirmed_demands != NULL;
}

/* Before an operation is quiet, only what can no longer change is judged: effects that no step
 * undoes, against each other and against an answer of `failed`. */
static void judge_effects(engine *e, request *own, bool is_quiet) {
    const operation *op = own->operation;
    quiet_operation truth = {
        .scenario = e->model, .demands = demands_of(e, own->endpoint), .said = op->outcome};
    if (!truth.demands || !gather_standing(e, op, is_quiet, &truth) ||
        !gather_confirmation(e, op, &truth)) {
        engine_stop(e, STOP_NO_MEMORY, NULL);
        return;
    }
    scene where = {.subject = own};
    no_duplicate_effects_judge(&e->watch, where, &truth, count_duplicates);
    if (is_quiet || truth.said == RETRYSIM_FAILED) honest_outcome_judge(&e->watch, where, &truth);
    if (is_quiet) all_or_nothing_judge(&e->watch, where, &truth);
}

void witness_quiet(engine *e, request *own) {
    if (e->model->effect_count) judge_effects(e, own, true);
    always_answers_judge(&e->watch, (scene){.subject = own}, own->operation->outcome);
}

/* Something open has broken its budget if it never ends, and in any case if it is already late. */
static void judge_open(engine *e, scene where, retrysim_reason what, nanos budget, nanos since,
                       bool never_ends) {
    if (never_ends || e->world.now - since > budget)
        within_budget_sees_end(&e->watch, where, what, budget, TIME_NEVER);
}

static void judge_open_steps(engine *e, const frame *f, bool never_ends) {
    if (f->waits_for == WAITS_FOR_BRANCHES)
        for (const inner_frame *branch = f->fan_out->branches; branch; branch = branch->sibling)
            judge_open_steps(e, &branch->frame, never_ends);
    if (f->waits_for != WAITS_FOR_CALL) return;
    call *c = f->call;
    if (c->stage == CALL_FALLS_BACK) judge_open_steps(e, &c->fallback->frame, never_ends);
    if (c->stage == CALL_TRIES)
        judge_open(e, (scene){c, c->step}, RETRYSIM_REASON_CALL, c->budget, c->started_at,
                   never_ends);
}

static void judge_open_request(engine *e, request *r, bool never_ends) {
    scene where = {.subject = r};
    judge_open_steps(e, &r->body, never_ends);
    if (request_is_being_handled(r) && !(r->flags & IS_LOOKUP))
        judge_open(e, where, RETRYSIM_REASON_HANDLER, r->endpoint->budget, r->arrived_at,
                   never_ends);
    const inner_frame *cleanup = r->extras ? r->extras->cleanup : NULL;
    if (!cleanup) return;
    judge_open_steps(e, &cleanup->frame, never_ends);
    judge_open(e, where, RETRYSIM_REASON_CLEANUP, r->endpoint->cleanup->budget, cleanup->started_at,
               never_ends);
}

/* For a run that is not followed to its end. */
void witness_overdue(engine *e) {
    for (request *r = e->world.last_carved; r; r = r->carved_before) {
        if (r->holds) judge_open_request(e, r, false);
        if (r->holds && !r->parent && r->operation->effects) judge_effects(e, r, false);
    }
}

/* When nothing is left to happen, what has not ended never will, and its operation is quiet. */
void witness_unfinished(engine *e) {
    if (!e->is_searching && e->quiet_operations == e->results->operations.total) return;
    for (request *r = e->world.last_carved; r; r = r->carved_before) {
        if (!r->holds) continue;
        judge_open_request(e, r, true);
        if (!(r->flags & WAS_HEARD)) r->replica->figures->wasted_work_ns += r->worked_ns;
    }
    for (request *r = e->world.last_carved; r; r = r->carved_before)
        if (r->holds && !r->parent) operation_ends(e, r);
}
