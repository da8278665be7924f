/* The memory of a simulation: plain records that never move, so that all of it can be saved and
 * put back by copying bytes, and pointers between records stay good. */
#ifndef CORE_STORE_H
#define CORE_STORE_H

#include <stdbool.h>
#include <stddef.h>

/* Start with store_open. */
typedef struct store {
    struct store_chunk *first, *current;
    struct store_chunk *spare;
    bool has_run_out;
} store;

/* How much may still be carved, in small pieces, once `has_run_out` is set. */
enum { STORE_SPARE_BYTES = 32 << 10 };

bool store_open(store *memory);
void store_close(store *memory);

/* Zeroed memory, or NULL. */
void *store_try_carve(store *memory, size_t size);

/* For a small record, and never NULL: when memory runs out it sets `has_run_out` and uses a spare
 * chunk, so that the caller can finish the step that it is in and then stop. */
void *store_carve(store *memory, size_t size);

size_t store_saved_size(const store *memory);
void store_save(const store *memory, void *bytes);
/* Goes back to what was saved from this same store. */
void store_restore(store *memory, const void *bytes);

/* Starts bringing a record into the cache. */
static inline void store_fetch(const void *record, size_t size) {
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < size + CACHE_LINE - 8; offset += CACHE_LINE)
        __builtin_prefetch((const char *)record + offset, 1);
    __asm__ volatile(""); /* or gcc drops a function that only fetches, as one that does nothing */
}

/* Records of one size that are free to be used again. The link overlays a record's first field. */
typedef struct pool {
    struct pool_link {
        struct pool_link *next;
    } __attribute__((may_alias)) * free;
} pool;

/* A used record as it was left, or NULL. */
static inline void *pool_take(pool *records) {
    struct pool_link *record = records->free;
    if (record) records->free = record->next;
    return record;
}

static inline void pool_give(pool *records, void *record) {
    struct pool_link *link = record;
    link->next = records->free;
    records->free = link;
}

#endif
