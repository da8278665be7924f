#include "import/presets.h"

#include <string.h>

#include "core/embedded.h"
#include "document/read.h"
#include "document/words.h"

#define DIVIDER "\n---\n"

static preset *read_preset(arena *memory, const embedded_file *file, diagnostics *found) {
    preset *read = ARENA_NEW(memory, preset, 1);
    const char *pinned_name = arena_copy(memory, file->path, strlen(file->path) - strlen(".yaml"));
    const char *label = pinned_name ? arena_format(memory, "preset %s", pinned_name) : NULL;
    if (!read || !label) return NULL;
    const doc_node *documents = doc_read_all(memory, file->bytes, file->length, label, found);
    size_t name_length = strcspn(pinned_name, "@");
    *read = (preset){.name = arena_copy(memory, pinned_name, name_length),
                     .version = pinned_name + name_length + 1,
                     .pinned_name = pinned_name,
                     .facts = doc_item(documents, 0),
                     .call = doc_item(documents, 1),
                     .call_text = strstr(file->bytes, DIVIDER) + strlen(DIVIDER)};
    return read->name && read->call ? read : NULL;
}

preset *presets_read(arena *memory, diagnostics *found) {
    preset *all = NULL, **end = &all;
    for (const embedded_file *file = embedded_presets; file->path; file++) {
        *end = read_preset(memory, file, found);
        if (!*end) {
            if (memory->failed) diagnose_no_memory(found);
            return NULL;
        }
        end = &(*end)->next;
    }
    for (preset *each = all, *previous = NULL; each; previous = each, each = each->next) {
        bool has_siblings = (previous && strcmp(previous->name, each->name) == 0) ||
                            (each->next && strcmp(each->next->name, each->name) == 0);
        each->is_default = !has_siblings || doc_get(each->facts, "default");
    }
    return all;
}

/* 7.88.1 is a release of 7.88, and 6.49 is short for node-6.49. */
static bool is_version(const preset *candidate, const char *version) {
    const char *dash = candidate->version[0] > '9' ? strchr(candidate->version, '-') : NULL;
    const char *names[] = {candidate->version, dash ? dash + 1 : NULL};
    for (size_t i = 0; i < 2 && names[i]; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(version, names[i], length) == 0 && (!version[length] || version[length] == '.'))
            return true;
    }
    return false;
}

/* `name` is a preset's if it was the version that was wrong, and otherwise NULL. */
static void refuse(const preset *all, const char *wanted, const char *name, origin where,
                   diagnostics *found) {
    nearest_word near = {.typed = wanted};
    text choices = {0};
    for (const preset *each = all; each; each = each->next) {
        if (name ? strcmp(each->name, name) != 0 : !each->is_default) continue;
        text_format(&choices, "%s%s", choices.length ? ", " : "",
                    name ? each->pinned_name : each->name);
        if (!name) nearest_offer(&near, each->name);
    }
    diagnose_error(found, where, "there is no preset `%.100s`%s The %s are %s", wanted,
                   near.best ? nearest_suggestion(&near).text : ".", name ? "versions" : "presets",
                   text_string(&choices));
    if (text_finish(&choices) != RETRYSIM_OK) diagnose_no_memory(found);
}

const preset *presets_find(const preset *all, const char *wanted, origin where,
                           diagnostics *found) {
    char name[64] = "";
    size_t length = strcspn(wanted, "@");
    if (length < sizeof name) memcpy(name, wanted, length);
    const char *known_name = NULL;
    for (const preset *each = all; each; each = each->next) {
        if (!word_equal(each->name, name)) continue;
        if (wanted[length] ? is_version(each, wanted + length + 1) : each->is_default) return each;
        known_name = each->name;
    }
    if (all) refuse(all, wanted, known_name, where, found);
    return NULL;
}
