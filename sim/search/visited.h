/* The states that a search has met, each with the worst that can still follow it. A plain set
 * would do for violations, but the worst figures need what follows a state by every way to it. */
#ifndef SEARCH_VISITED_H
#define SEARCH_VISITED_H

#include "search/canon.h"

#define UNBOUNDED_REQUESTS UINT32_MAX

typedef struct future {
    nanos until_answer; /* the longest; -1 if no answer can follow */
    bool is_open;       /* still being explored, or in a cycle with a state that is */
    bool
        met_the_bound; /* somewhere below, another fault could have been placed but for the bound */
    bool cycles_in_time; /* on a cycle that takes time */
    uint32_t requests[]; /* the most, by service */
} future;

/* Start with visited_open. States are numbered from 0 in the order added. */
typedef struct visited {
    vector states; /* each a fingerprint and then a future */
    struct bucket {
        uint32_t tag, state_plus_one;
    } * buckets;
    size_t bucket_count, stride;
    uint32_t count;
} visited;

void visited_open(visited *table, uint32_t service_count);
void visited_close(visited *table);

/* Finds the state or adds it with an open, empty future. False without memory. */
bool visited_meet(visited *table, fingerprint print, uint32_t *state, bool *is_new);

static inline future *visited_future(const visited *table, uint32_t state) {
    return (future *)(void *)(table->states.bytes + state * table->stride + sizeof(fingerprint));
}

static inline size_t visited_bytes(const visited *table) {
    return table->states.capacity + table->bucket_count * sizeof *table->buckets;
}

#endif
