/* The part of a fingerprint that is remembered: effects, key records, budgets and breakers. */
#include "engine/notes.h"
#include "search/canon.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Records whose order means nothing are hashed one by one and added up. */
typedef struct bag {
    uint64_t low, high;
} bag;

static void put_in(bag *records, const uint64_t *words, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(words, size);
    records->low += hash.low64;
    records->high += hash.high64;
}

static void add_effects(canon *form, const operation *op, bag *records) {
    for (const standing_effect *each = op->effects; each; each = each->older) {
        nanos age =
            nanos_min(form->e->world.now - each->made_at, each->effect->derived.longest_lag);
        if (each->effect->derived.is_undone) { /* `undo` takes the newest */
            canon_add(form, each->place);
            canon_add(form, (uint64_t)age);
        } else {
            const uint64_t words[] = {each->place, (uint64_t)age};
            put_in(records, words, sizeof words);
        }
    }
    canon_add(form, UINT64_MAX);
}

static void put_key_record(const canon *form, const key_record *record, uint32_t key,
                           bag *records) {
    nanos now = form->e->world.now;
    nanos stored_for = nanos_until(record->stored_until, now),
          leased_for = nanos_until(record->lease_until, now);
    bool is_found = record->found_at != TIME_NEVER;
    uint64_t waiters = 0;
    for (const ring *link = record->waiters.next; link != &record->waiters; link = link->next)
        waiters = random_nth(waiters, RECORD_OF(link, request, body.wake.line)->id);
    if (!stored_for && !leased_for && !is_found && !record->is_void && !waiters) return;
    const uint64_t words[] = {
        record->node.first,
        note_scope_of(&record->node) << 32 | key,
        (uint64_t)stored_for,
        (uint64_t)leased_for,
        stored_for ? canon_answer(record->stored) << 2 | record->stored_fallbacks : 0,
        is_found ? (uint64_t)nanos_min(now - record->found_at, record->service->lookup_lag)
                 : UINT64_MAX,
        record->is_void,
        waiters,
    };
    put_in(records, words, sizeof words);
}

static void put_note(canon *form, const trie_node *node, bag *records) {
    const engine *e = form->e;
    note_kind kind = note_kind_of(node);
    uint64_t qualifier = node->second,
             value = kind == NOTE_KEY ? 0 : (uint64_t)((const note *)node)->value;
    if (kind == NOTE_KEY || kind == NOTE_COMMIT) {
        uint32_t key = canon_key(form, note_key_of(node), false);
        if (key && kind == NOTE_KEY) put_key_record(form, (const key_record *)node, key, records);
        value = (uint64_t)nanos_until((nanos)value, e->world.now);
        if (!key || !value) return;
        qualifier = (note_scope_of(node) << 32 | key) << NOTE_KIND_BITS | kind;
    } else if (kind == NOTE_ROW) {
        value = value == (uint64_t)e->row_versions[node->first];
    } else if (kind == NOTE_REQUESTS && value > e->watch.settings.max_requests) {
        value = e->watch.settings.max_requests;
    }
    const uint64_t words[] = {node->first, qualifier, value};
    put_in(records, words, sizeof words);
}

void canon_add_memory(canon *form, const operation *op) {
    canon_add(form, (uint64_t)op->outcome << 8 | op->confirmed);
    if (op->confirmed == RETRYSIM_SUCCESS) canon_add(form, op->confirmed_place);
    bag records = {0};
    add_effects(form, op, &records);
    for (const trie_node *node = op->notes.newest; node; node = node->older)
        put_note(form, node, &records);
    canon_add(form, records.low);
    canon_add(form, records.high);
}

/* Slices go by the absolute time, so that has to be part of the state. */
static void add_recent(canon *form, const recent_counts *counts) {
    canon_add(form, (uint64_t)form->e->world.now);
    canon_add(form, XXH3_64bits(counts, sizeof *counts));
}

static void add_breaker(canon *form, const breaker_settings *settings, const breaker *state) {
    canon_add(form, (uint64_t)state->phase << 32 | state->probes_out);
    canon_add_time_left(form, state->open_until);
    if (!settings->window) add_recent(form, &state->recent);
    for (int i = 0; i < RECENT_COUNTERS; i++) canon_add(form, state->recent.totals[i]);
    if (!settings->window || state->phase != BREAKER_CLOSED) return;
    uint64_t marks = 0, filled = state->recent.totals[0];
    for (uint64_t back = 1; back <= filled; back++)
        marks = random_nth(
            marks, state->ring[(state->ring_next + settings->window - back) % settings->window]);
    canon_add(form, marks);
}

static void add_guards(canon *form, const call_spec *spec, const guards *state) {
    if (spec->retry_budget) canon_add(form, (uint64_t)state->budget.spent);
    if (spec->retry_budget && spec->retry_budget->kind == RETRY_BUDGET_RATIO)
        add_recent(form, &state->budget.recent);
    if (spec->breaker) add_breaker(form, spec->breaker, &state->breaker);
    for (uint32_t i = 0; spec->eject && i < spec->target->service->replicas; i++) {
        canon_add_time_left(form, state->health[i].out_until);
        canon_add(form,
                  (uint64_t)state->health[i].failures_in_a_row << 32 | state->health[i].ejections);
    }
}

void canon_add_guards(canon *form) {
    const engine *e = form->e;
    for (uint32_t i = 0; i < e->model->derived.call_count; i++) {
        const step *item = e->model->derived.calls[i];
        for (uint32_t j = 0; e->sites[i].guards && j < item->owner->service->replicas; j++)
            add_guards(form, item->call, &e->sites[i].guards[j]);
    }
}
