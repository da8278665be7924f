#include "report/ledger.h"

#include <stdlib.h>
#include <string.h>

/* A run that a limit stopped may have made a million attempts, which nobody will read. */
enum { LONGEST_LIST_AFTER_STOP = 1000 };

typedef struct attempt_entry {
    nanos started, granted, used;
    int32_t step_index;
    bool has_started, has_ended;
    uint8_t result;
} attempt_entry;

typedef struct undo_entry {
    const char *effect;
    int64_t id;
} undo_entry;

/* Returns the array with a zeroed place for `index`, or NULL. */
static void *with_room(void *items, size_t *capacity, size_t index, size_t size) {
    if (index < *capacity) return items;
    size_t wanted = index + index / 2 + 8;
    char *grown = realloc(items, wanted * size);
    if (!grown) return NULL;
    memset(grown + *capacity * size, 0, (wanted - *capacity) * size);
    *capacity = wanted;
    return grown;
}

static void note_attempt(ledger *book, const retrysim_event *event) {
    attempt_entry *all =
        with_room(book->attempts, &book->attempt_capacity, event->request, sizeof *all);
    book->failed |= !all;
    if (!all) return;
    book->attempts = all;
    attempt_entry *entry = &all[event->request];
    if (event->kind == RETRYSIM_ATTEMPT_STARTED) {
        *entry = (attempt_entry){event->time_ns, event->limit_ns, TIME_NEVER, event->step_index,
                                 .has_started = true};
    } else {
        entry->has_ended = true;
        entry->used = event->duration_ns;
        entry->result = (uint8_t)event->result;
    }
}

static void note_undo(ledger *book, const retrysim_event *event) {
    undo_entry *all = with_room(book->undos, &book->undo_capacity, book->undo_count, sizeof *all);
    book->failed |= !all;
    if (!all) return;
    book->undos = all;
    all[book->undo_count++] = (undo_entry){event->effect, event->number};
}

void ledger_see(ledger *book, const retrysim_event *event) {
    switch (event->kind) {
    case RETRYSIM_OPERATION_STARTED: book->started_at = event->time_ns; break;
    case RETRYSIM_OPERATION_ANSWERED:
        book->is_answered = true;
        book->outcome = event->outcome;
        book->answered_at = event->time_ns;
        break;
    case RETRYSIM_OPERATION_CONFIRMED:
        book->is_confirmed = true;
        book->confirmed = event->outcome;
        book->confirmed_at = event->time_ns;
        break;
    case RETRYSIM_ATTEMPT_STARTED:
    case RETRYSIM_ATTEMPT_ENDED:
        if (!event->is_lookup) note_attempt(book, event);
        break;
    case RETRYSIM_UNDONE:
        if (event->number != -1) note_undo(book, event);
        break;
    default: break;
    }
}

void ledger_put_answer(builder *build, json_t *document, const ledger *book) {
    put_string(build, document, "outcome",
               retrysim_outcome_name(book->is_answered ? book->outcome : RETRYSIM_UNANSWERED));
    put_ms(build, document, "elapsed_ms",
           book->is_answered ? book->answered_at - book->started_at : TIME_NEVER);
    put_string(build, document, "confirmed",
               book->is_confirmed ? retrysim_outcome_name(book->confirmed) : NULL);
    put_ms(build, document, "confirmed_ms",
           book->is_confirmed ? book->confirmed_at - book->started_at : TIME_NEVER);
}

static json_t *entry_of_call(const json_t *calls, const step *call) {
    return json_object_get(json_object_get(calls, call->owner->full_name), call->name);
}

static void put_attempts(builder *build, json_t *calls, const ledger *book, const model *scenario,
                         size_t longest) {
    static const char *const lists[] = {"started_ms", "granted_ms", "used_ms", "results"};
    for (uint32_t i = 0; i < scenario->derived.call_count; i++)
        for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
            put_array(build, entry_of_call(calls, scenario->derived.calls[i]), lists[list]);

    for (size_t i = 0; i < book->attempt_capacity && !build->failed; i++) {
        const attempt_entry *attempt = &book->attempts[i];
        if (!attempt->has_started) continue;
        const json_t *call = entry_of_call(calls, scenario->steps[attempt->step_index]);
        json_t *results = json_object_get(call, "results");
        if (json_array_size(results) >= longest) continue;
        put_ms(build, json_object_get(call, "started_ms"), NULL, attempt->started);
        put_ms(build, json_object_get(call, "granted_ms"), NULL, attempt->granted);
        put_ms(build, json_object_get(call, "used_ms"), NULL, attempt->used);
        put_string(build, results, NULL,
                   attempt->has_ended ? retrysim_result_name(attempt->result) : NULL);
    }
}

static int by_effect_then_id(const void *a, const void *b) {
    const undo_entry *first = a, *second = b;
    int order = strcmp(first->effect, second->effect);
    return order ? order : (first->id > second->id) - (first->id < second->id);
}

/* Ids count up, so those that stand are all that were given out, less those undone. */
static void put_ids(builder *build, json_t *effects, const ledger *book, const model *scenario,
                    const run_results *results, size_t longest) {
    if (book->undo_count)
        qsort(book->undos, book->undo_count, sizeof *book->undos, by_effect_then_id);
    for (uint32_t i = 0; i < scenario->effect_count; i++) {
        const effect *made = scenario->effects[i];
        json_t *ids = put_array(build, json_object_get(effects, made->name), "ids");
        for (uint64_t n = 0; n < results->effects[i].committed && json_array_size(ids) < longest;
             n++) {
            undo_entry sought = {made->name, (int64_t)((uint64_t)made->first_id + n)};
            if (!book->undo_count ||
                !bsearch(&sought, book->undos, book->undo_count, sizeof sought, by_effect_then_id))
                put(build, ids, NULL, json_integer(sought.id));
        }
    }
}

void ledger_put_lists(builder *build, json_t *document, const ledger *book, const model *scenario,
                      const run_results *results) {
    size_t longest = results->stop == STOP_NONE ? SIZE_MAX : LONGEST_LIST_AFTER_STOP;
    build->failed |= book->failed;
    put_attempts(build, json_object_get(document, "calls"), book, scenario, longest);
    put_ids(build, json_object_get(document, "effects"), book, scenario, results, longest);
}

void ledger_free(ledger *book) {
    free(book->attempts);
    free(book->undos);
}
