/* Finds the calls that a user's own retry code stands in for. */
#include "engine/engine.h"

#include <string.h>

static bool is_named(const step *item, const char *name) {
    size_t length = strlen(item->owner->full_name);
    return !strncmp(name, item->owner->full_name, length) && name[length] == '.' &&
           !strcmp(name + length + 1, item->name);
}

retry_code_table retry_code_resolve(const model *scenario, const retrysim_retry_code *code,
                                    size_t count, arena *memory, diagnostics *found) {
    if (!count) return NULL;
    uint32_t calls = scenario->derived.call_count;
    retrysim_retry_code *table = ARENA_NEW(memory, retrysim_retry_code, calls);
    if (!table) {
        diagnose_no_memory(found);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = code[i].call ? code[i].call : "";
        uint32_t index = 0;
        while (index < calls && !is_named(scenario->derived.calls[index], name)) index++;
        if (index == calls || !code[i].decide) {
            diagnose_error(found, (origin){0}, "retry code for '%s': %s", name,
                           index == calls ? "there is no such call; write it as SERVICE.STEP"
                                          : "`decide` is NULL");
            return NULL;
        }
        table[index] = code[i];
    }
    return table;
}
