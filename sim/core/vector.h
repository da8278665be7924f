/* Bytes that grow at the end and may move when they do. A failure sticks. Start with {0}. */
#ifndef CORE_VECTOR_H
#define CORE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct vector {
    char *bytes;
    size_t length, capacity;
    bool failed;
} vector;

bool vector_reserve(vector *items, size_t extra);
void vector_free(vector *items);

/* Room for `size` more bytes, not cleared; NULL when memory has run out. */
static inline void *vector_extend(vector *items, size_t size) {
    if (!size) return items->bytes;
    if (items->capacity - items->length < size && !vector_reserve(items, size)) return NULL;
    items->length += size;
    return items->bytes + items->length - size;
}

#define VECTOR_ADD(items, type) ((type *)vector_extend(items, sizeof(type)))
#define VECTOR_ITEMS(items, type) ((type *)(void *)(items)->bytes)
#define VECTOR_COUNT(items, type) ((items)->length / sizeof(type))

#endif
