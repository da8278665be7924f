#include "document/table.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct name_entry {
    const char *name;
    const void *value;
};

static struct name_entry *slot_of(const name_table *table, const char *name) {
    size_t mask = table->capacity - 1;
    size_t index = (size_t)XXH64(name, strlen(name), 0) & mask;
    while (table->entries[index].name && strcmp(table->entries[index].name, name) != 0)
        index = (index + 1) & mask;
    return &table->entries[index];
}

static bool grow(arena *memory, name_table *table) {
    name_table larger = {.count = table->count};
    larger.capacity = table->capacity ? 2 * table->capacity : 8;
    larger.entries = ARENA_NEW(memory, struct name_entry, larger.capacity);
    if (!larger.entries) return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].name) *slot_of(&larger, table->entries[i].name) = table->entries[i];
    *table = larger;
    return true;
}

void *table_get(const name_table *table, const char *name) {
    return table->count ? (void *)slot_of(table, name)->value : NULL;
}

bool table_put(arena *memory, name_table *table, const char *name, const void *value) {
    if (!name || (2 * table->count >= table->capacity && !grow(memory, table))) return false;
    struct name_entry *slot = slot_of(table, name);
    table->count += !slot->name;
    *slot = (struct name_entry){name, value};
    return true;
}
