/* Memory that is freed all at once. Start with {0}. */
#ifndef CORE_ARENA_H
#define CORE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct arena {
    struct arena_block *newest;
    bool failed; /* some allocation returned NULL */
} arena;

/* Zeroed and aligned for any type. NULL when memory has run out. */
void *arena_array(arena *memory, size_t count, size_t size);
#define ARENA_NEW(memory, type, count) ((type *)arena_array(memory, count, sizeof(type)))

/* A copy with a NUL after it. */
char *arena_copy(arena *memory, const char *bytes, size_t length);
char *arena_string(arena *memory, const char *string);
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(arena *memory, const char *format, va_list arguments);

void arena_free(arena *memory);

#endif
