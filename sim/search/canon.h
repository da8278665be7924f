/* A fingerprint of all that bears on an engine's future, and as little else as can be: times are
 * taken from now, keys and requests are renumbered, and what can no longer matter is left out.
 * Two states with one fingerprint have the same futures. A field that the engine reads to decide
 * anything must be in here; the property tests compare the search with and without merging. */
#ifndef SEARCH_CANON_H
#define SEARCH_CANON_H

#include "core/vector.h"
#include "engine/state.h"

typedef struct fingerprint {
    uint64_t low, high;
} fingerprint;

/* Start with canon_open. */
typedef struct canon {
    engine *e;
    vector words, events, keys, requests;
    bool has_stale_deadlines;
} canon;

void canon_open(canon *form, engine *e);
void canon_close(canon *form);

/* False without memory. */
bool canon_fingerprint(canon *form, uint32_t faults_left, fingerprint *out);

/* For its own files. */
static inline void canon_add(canon *form, uint64_t word) {
    uint64_t *slot = VECTOR_ADD(&form->words, uint64_t);
    if (slot) *slot = word;
}

static inline void canon_add_time_left(canon *form, nanos instant) {
    canon_add(form, (uint64_t)nanos_until(instant, form->e->world.now));
}

/* 0 for a key that no live request or call holds, unless `is_live` makes it one. */
uint32_t canon_key(canon *form, uint32_t key, bool is_live);
void canon_add_event(canon *form, const event *item, bool is_waiting_its_turn);
void canon_add_line(canon *form, const ring *head);
bool canon_request_matters(const canon *form, const request *r);
void canon_add_request(canon *form, const request *r);
void canon_add_memory(canon *form, const operation *op);
void canon_add_guards(canon *form);

static inline uint64_t canon_answer(answer reply) {
    return (uint64_t)reply.retry_after << 16 ^ (uint64_t)reply.status << 4 ^ reply.result;
}

#endif
