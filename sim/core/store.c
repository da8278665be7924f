#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "core/store.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    FIRST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 32 << 20,
    HUGE_PAGE = 2 << 20,
    FETCHED_AHEAD = 2 << 10,
    ALIGNMENT = 8
};

typedef struct store_chunk {
    struct store_chunk *next;
    size_t used, size;
    _Alignas(ALIGNMENT) char bytes[];
} chunk;

/* A million queued requests are visited all over, and small pages make that twice as slow. */
static void ask_for_huge_pages(chunk *fresh) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)fresh->bytes % HUGE_PAGE;
    if (fresh->size >= 4 * (size_t)HUGE_PAGE)
        (void)madvise(fresh->bytes + skipped, fresh->size - skipped, MADV_HUGEPAGE);
#else
    (void)fresh;
#endif
}

static chunk *new_chunk(size_t size) {
    chunk *fresh = malloc(sizeof *fresh + size);
    if (!fresh) return NULL;
    *fresh = (chunk){.size = size};
    ask_for_huge_pages(fresh);
    return fresh;
}

bool store_open(store *memory) {
    chunk *first = new_chunk(FIRST_CHUNK);
    *memory = (store){.first = first, .current = first, .spare = new_chunk(STORE_SPARE_BYTES)};
    return memory->first && memory->spare;
}

void store_close(store *memory) {
    for (chunk *each = memory->first, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(memory->spare);
    *memory = (store){0};
}

/* Chunks after the current one are left over from before a restore, and are used again. */
static bool move_on(store *memory, size_t needed) {
    chunk *current = memory->current;
    if (!current->next || current->next->size < needed) {
        size_t size = current->size < LARGEST_CHUNK / 2 ? 2 * current->size : LARGEST_CHUNK;
        chunk *fresh = new_chunk(size > needed ? size : needed);
        if (!fresh) return false;
        fresh->next = current->next;
        current->next = fresh;
    }
    memory->current = current->next;
    memory->current->used = 0;
    return true;
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *cut(chunk *from, size_t size) {
    assert(from->size - from->used >= size);
    from->used += size;
    if (from->size - from->used > FETCHED_AHEAD + FIRST_CHUNK && size < FETCHED_AHEAD)
        store_fetch(from->bytes + from->used + FETCHED_AHEAD, size);
    return memset(from->bytes + from->used - size, 0, size);
}

void *store_try_carve(store *memory, size_t size) {
    size = aligned(size);
    if (memory->current->size - memory->current->used >= size || move_on(memory, size))
        return cut(memory->current, size);
    memory->has_run_out = true;
    return NULL;
}

void *store_carve(store *memory, size_t size) {
    void *record = store_try_carve(memory, size);
    return record ? record : cut(memory->spare, aligned(size));
}

/* A saved store is a run of pieces, one for each chunk in use, and then one with no chunk. */
typedef struct piece {
    chunk *from;
    size_t used;
} piece;

size_t store_saved_size(const store *memory) {
    size_t size = sizeof(piece);
    for (const chunk *each = memory->first; each != memory->current->next; each = each->next)
        size += sizeof(piece) + each->used;
    return size;
}

void store_save(const store *memory, void *bytes) {
    char *out = bytes;
    for (chunk *each = memory->first; each != memory->current->next; each = each->next) {
        memcpy(out, &(piece){each, each->used}, sizeof(piece));
        memcpy(out + sizeof(piece), each->bytes, each->used);
        out += sizeof(piece) + each->used;
    }
    memset(out, 0, sizeof(piece));
}

void store_restore(store *memory, const void *bytes) {
    for (const char *in = bytes;;) {
        piece saved;
        memcpy(&saved, in, sizeof saved);
        if (!saved.from) return;
        memcpy(saved.from->bytes, in + sizeof saved, saved.used);
        saved.from->used = saved.used;
        memory->current = saved.from;
        in += sizeof saved + saved.used;
    }
}
