#include "core/vector.h"

#include <stdint.h>
#include <stdlib.h>

bool vector_reserve(vector *items, size_t extra) {
    size_t needed = items->length + extra, capacity = needed + needed / 2 + 1024;
    char *bytes = needed < SIZE_MAX / 2 ? realloc(items->bytes, capacity) : NULL;
    if (!bytes) {
        items->failed = true;
        return false;
    }
    items->bytes = bytes;
    items->capacity = capacity;
    return true;
}

void vector_free(vector *items) {
    free(items->bytes);
    *items = (vector){0};
}
