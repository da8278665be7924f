/* Puts a fingerprint together: the requests, the order of their events, and the rest. */
#include "search/canon.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct met_event {
    nanos due;
    uint64_t order;
    uint32_t index; /* in the order met, which tells whose it is */
    bool is_waiting_its_turn;
} met_event;

void canon_open(canon *form, engine *e) {
    *form = (canon){.e = e};
    for (uint32_t i = 0; i < e->model->derived.call_count; i++)
        form->has_stale_deadlines |= e->model->derived.calls[i]->call->propagate == PROPAGATE_STALE;
}

void canon_close(canon *form) {
    vector_free(&form->words);
    vector_free(&form->events);
    vector_free(&form->keys);
    vector_free(&form->requests);
}

uint32_t canon_key(canon *form, uint32_t key, bool is_live) {
    if (key < FIRST_FRESH_KEY) return key;
    size_t count = VECTOR_COUNT(&form->keys, uint32_t);
    for (size_t i = count; i-- > 0;)
        if (VECTOR_ITEMS(&form->keys, uint32_t)[i] == key) return FIRST_FRESH_KEY + (uint32_t)i;
    uint32_t *slot = is_live ? VECTOR_ADD(&form->keys, uint32_t) : NULL;
    if (!slot) return 0;
    *slot = key;
    return FIRST_FRESH_KEY + (uint32_t)count;
}

/* An event that is held or undecided has its turn among equals already, but not yet its time. */
void canon_add_event(canon *form, const event *item, bool is_waiting_its_turn) {
    if (item->place == EVENT_IDLE && !is_waiting_its_turn) {
        canon_add(form, 0);
        return;
    }
    canon_add(form, (uint64_t)item->kind << 1 | is_waiting_its_turn);
    canon_add_time_left(form, item->due);
    uint32_t index = (uint32_t)VECTOR_COUNT(&form->events, met_event);
    met_event *met = VECTOR_ADD(&form->events, met_event);
    if (met) *met = (met_event){item->due, item->order, index, is_waiting_its_turn};
}

static int by_order(const void *left, const void *right) {
    const met_event *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static int by_time(const void *left, const void *right) {
    const met_event *a = left, *b = right;
    return a->due != b->due ? (a->due > b->due) - (a->due < b->due) : by_order(a, b);
}

/* Only turns between events that can fall on one instant matter. */
static void add_turns(canon *form) {
    met_event *events = VECTOR_ITEMS(&form->events, met_event);
    size_t count = VECTOR_COUNT(&form->events, met_event);
    if (count < 2) return;
    qsort(events, count, sizeof *events, by_order);
    /* Each is told by how many of those still waiting come before it. */
    uint64_t waiting_before = 0, turns = 0;
    for (size_t i = 0; i < count; i++) {
        turns += random_nth(random_nth(0, events[i].index), waiting_before);
        waiting_before += events[i].is_waiting_its_turn;
    }
    canon_add(form, turns);
    qsort(events, count, sizeof *events, by_time);
    for (size_t i = 0; i < count; i++) canon_add(form, events[i].index);
}

void canon_add_line(canon *form, const ring *head) {
    for (const ring *link = head->next; link != head; link = link->next)
        canon_add(form, RECORD_OF(link, request, body.wake.line)->id);
    canon_add(form, UINT64_MAX);
}

/* A search traces nothing, so `id` is free to hold a request's number in this form. */
static void number_requests(canon *form) {
    const engine *e = form->e;
    uint32_t count = 0;
    for (uint32_t i = 0; i < e->model->service_count; i++) {
        for (uint32_t j = 0; j < e->model->services[i].replicas; j++) {
            const ring *head = &e->hosts[i].replicas[j].residents;
            for (const ring *link = head->next; link != head; link = link->next) {
                request *r = RECORD_OF(link, request, residence);
                request **slot =
                    canon_request_matters(form, r) ? VECTOR_ADD(&form->requests, request *) : NULL;
                if (!slot) continue;
                *slot = r;
                r->id = ++count;
            }
        }
    }
    canon_add(form, count);
}

static void add_services(canon *form) {
    const engine *e = form->e;
    for (uint32_t i = 0; i < e->model->service_count; i++) {
        const service *each = &e->model->services[i];
        if (each->replicas > 1) canon_add(form, e->hosts[i].rotation);
        for (uint32_t j = 0; each->workers != UNLIMITED && j < each->replicas; j++)
            if (e->hosts[i].replicas[j].waiting)
                canon_add_line(form, &e->hosts[i].replicas[j].queue);
    }
    for (uint32_t i = 0; i < e->model->sequence_count; i++) canon_add(form, e->sequences[i]);
}

bool canon_fingerprint(canon *form, uint32_t faults_left, fingerprint *out) {
    form->words.length = form->events.length = form->keys.length = form->requests.length = 0;
    canon_add(form, faults_left);
    number_requests(form);
    for (size_t i = 0; i < VECTOR_COUNT(&form->requests, request *); i++)
        canon_add_request(form, VECTOR_ITEMS(&form->requests, request *)[i]);
    add_turns(form);
    add_services(form);
    canon_add_guards(form);
    canon_add_memory(form, form->e->world.last_carved->operation);
    if (form->words.failed || form->events.failed || form->keys.failed || form->requests.failed)
        return false;
    XXH128_hash_t hash = XXH3_128bits(form->words.bytes, form->words.length);
    *out = (fingerprint){hash.low64, hash.high64};
    return true;
}
