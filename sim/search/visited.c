#include "search/visited.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKETS = 256 };

void visited_open(visited *table, uint32_t service_count) {
    size_t size =
        sizeof(fingerprint) + offsetof(future, requests) + service_count * sizeof(uint32_t);
    *table = (visited){.stride = (size + 7) / 8 * 8};
}

void visited_close(visited *table) {
    vector_free(&table->states);
    free(table->buckets);
    *table = (visited){.stride = table->stride};
}

static fingerprint *print_of(const visited *table, uint32_t state) {
    return (fingerprint *)(void *)(table->states.bytes + state * table->stride);
}

static bool grow(visited *table) {
    size_t count = table->bucket_count ? 2 * table->bucket_count : FIRST_BUCKETS;
    struct bucket *buckets = calloc(count, sizeof *buckets);
    if (!buckets) return false;
    for (size_t i = 0; i < table->bucket_count; i++) {
        if (!table->buckets[i].state_plus_one) continue;
        size_t at = table->buckets[i].tag & (count - 1);
        while (buckets[at].state_plus_one) at = (at + 1) & (count - 1);
        buckets[at] = table->buckets[i];
    }
    free(table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
    return true;
}

bool visited_meet(visited *table, fingerprint print, uint32_t *state, bool *is_new) {
    if (table->count >= table->bucket_count / 2 && !grow(table)) return false;
    uint32_t tag = (uint32_t)print.low;
    size_t mask = table->bucket_count - 1, at = tag & mask;
    for (; table->buckets[at].state_plus_one; at = (at + 1) & mask) {
        *state = table->buckets[at].state_plus_one - 1;
        *is_new = false;
        if (table->buckets[at].tag == tag && !memcmp(print_of(table, *state), &print, sizeof print))
            return true;
    }
    void *record = vector_extend(&table->states, table->stride);
    if (!record) return false;
    memset(record, 0, table->stride);
    *state = table->count++;
    *is_new = true;
    *print_of(table, *state) = print;
    visited_future(table, *state)->until_answer = -1;
    visited_future(table, *state)->is_open = true;
    table->buckets[at] = (struct bucket){tag, *state + 1};
    return true;
}
