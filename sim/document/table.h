/* Finds things by name in constant time. Start with {0}. It borrows the names. */
#ifndef DOCUMENT_TABLE_H
#define DOCUMENT_TABLE_H

#include "core/arena.h"

typedef struct name_table {
    struct name_entry *entries;
    size_t count, capacity;
} name_table;

/* NULL if the name is not there. */
void *table_get(const name_table *table, const char *name);

/* Adds or replaces. False when memory has run out. */
bool table_put(arena *memory, name_table *table, const char *name, const void *value);

#endif
