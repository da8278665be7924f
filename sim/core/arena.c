#include "core/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 8 << 10, LARGEST_BLOCK = 1 << 20, ALIGNMENT = _Alignof(max_align_t) };

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    _Alignas(max_align_t) char bytes[];
};

static struct arena_block *add_block(arena *memory, size_t needed) {
    size_t size = memory->newest ? 2 * memory->newest->size : FIRST_BLOCK;
    if (size > LARGEST_BLOCK) size = LARGEST_BLOCK;
    if (size < needed) size = needed;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block) return NULL;
    *block = (struct arena_block){.older = memory->newest, .size = size};
    return memory->newest = block;
}

void *arena_array(arena *memory, size_t count, size_t size) {
    size_t bytes;
    struct arena_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4) {
        bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        block = memory->newest;
        if (!block || block->size - block->used < bytes) block = add_block(memory, bytes);
    }
    if (!block) {
        memory->failed = true;
        return NULL;
    }
    char *start = block->bytes + block->used;
    block->used += bytes;
    return memset(start, 0, bytes);
}

char *arena_copy(arena *memory, const char *bytes, size_t length) {
    char *copy = arena_array(memory, length + 1, 1);
    if (copy && length) memcpy(copy, bytes, length);
    return copy;
}

char *arena_string(arena *memory, const char *string) {
    return arena_copy(memory, string, strlen(string));
}

char *arena_vformat(arena *memory, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *string = arena_array(memory, size, 1);
    if (string) (void)vsnprintf(string, size, format, arguments);
    return string;
}

char *arena_format(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vformat(memory, format, arguments);
    va_end(arguments);
    return string;
}

void arena_free(arena *memory) {
    for (struct arena_block *block = memory->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *memory = (arena){0};
}
