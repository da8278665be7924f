#include "import/library.h"

#include "document/read.h"
#include "document/words.h"
#include "import/notes.h"
#include "import/presets.h"
#include "import/route_names.h"

/* The routes of one file, or of one list of files. */
typedef struct policy_source {
    importer routes;
    bool is_usable;
} policy_source;

const doc_node *library_preset(policy_library *library, const doc_node *name) {
    if (!name->text) {
        diagnose_error(library->found, name->where, "`preset` takes a name, such as curl, not %s",
                       doc_describe(library->memory, name));
        return NULL;
    }
    if (!library->presets) library->presets = presets_read(library->memory, library->found);
    const preset *chosen = presets_find(library->presets, name->text, name->where, library->found);
    return chosen ? chosen->call : NULL;
}

static bool has_known_keys(policy_library *library, const doc_node *policy) {
    for (uint32_t i = 0; doc_key(policy, i); i++) {
        if (word_equal(doc_key(policy, i), "from") || word_equal(doc_key(policy, i), "route"))
            continue;
        diagnose_error(library->found, policy->keys[i]->where,
                       "`policy` takes `from` and `route`, not %s; other keys go beside `policy`",
                       doc_describe(library->memory, policy->keys[i]));
        return false;
    }
    return true;
}

/* Fills `inputs` from a file's name or a list of them, and returns one key for them all. */
static const char *locate_files(policy_library *library, const doc_node *from,
                                retrysim_import_input *inputs, size_t count) {
    text key = {0};
    size_t i = 0;
    for (; i < count; i++) {
        const doc_node *file = from->kind == DOC_LIST ? from->items[i] : from;
        if (!file->text)
            diagnose_error(library->found, file->where, "expected a file's name, not %s",
                           doc_describe(library->memory, file));
        else
            inputs[i].name = file_beside(library->memory, file->where.file, file->text);
        if (!inputs[i].name) break;
        text_format(&key, "%s\n", inputs[i].name);
    }
    const char *whole = i == count ? arena_string(library->memory, text_string(&key)) : NULL;
    if (text_finish(&key) == RETRYSIM_OK) return whole;
    diagnose_no_memory(library->found);
    return NULL;
}

static importer *open_source(policy_library *library, const doc_node *from) {
    arena *memory = library->memory;
    size_t count = from->kind == DOC_LIST ? from->count : 1;
    retrysim_import_input *inputs = ARENA_NEW(memory, retrysim_import_input, count);
    const char *key = inputs ? locate_files(library, from, inputs, count) : NULL;
    policy_source *source = key ? table_get(&library->sources, key) : NULL;
    if (key && !source && (source = ARENA_NEW(memory, policy_source, 1))) {
        table_put(memory, &library->sources, key, source);
        if (!library->paths) library->paths = doc_list(memory);
        for (size_t i = 0; i < count; i++)
            doc_append(memory, library->paths, doc_text(memory, inputs[i].name));
        source->routes = (importer){.memory = memory, .found = library->found};
        source->is_usable = importer_read(&source->routes, inputs, count, from->where);
    }
    return source && source->is_usable ? &source->routes : NULL;
}

static const doc_node *find_policy(policy_library *library, const doc_node *policy) {
    bool is_map = policy->kind == DOC_MAP;
    const doc_node *from = is_map ? doc_get_word(policy, "from") : policy;
    const doc_node *name = doc_get_word(policy, "route");
    if (!has_known_keys(library, policy)) return NULL;
    if (!doc_string(from) && !doc_count(from)) {
        diagnose_error(library->found, policy->where, "`policy` needs `from`, the file to read");
        return NULL;
    }
    if (doc_count(name)) {
        diagnose_error(library->found, name->where, "`route` takes one name, not %s",
                       doc_describe(library->memory, name));
        return NULL;
    }
    importer *in = open_source(library, from);
    import_route *route =
        in ? routes_find(in, doc_string(name), (name ? name : policy)->where) : NULL;
    if (!route) return NULL;
    notes_want(in, &route->notes);
    notes_want(in, &in->general);
    notes_warn(in, notes_take(in));
    return route->call;
}

const doc_node *library_policy(policy_library *library, const doc_node *policy) {
    const doc_node *call = find_policy(library, policy);
    if (!library->memory->failed) return call;
    diagnose_no_memory(library->found);
    return NULL;
}
