#include "import/notes.h"

#include <stdlib.h>
#include <string.h>

#include "document/words.h"
#include "import/config.h"

enum { MOST_WARNINGS = 100 };

/* One of the two is set. */
typedef struct note_link {
    import_note *note;
    note_scope *scope;
    struct note_link *next;
} note_link;

static void add_link(importer *in, note_link link) {
    note_link *added = in->scope ? ARENA_NEW(in->memory, note_link, 1) : NULL;
    if (!added) return;
    *added = link;
    added->next = in->scope->links;
    in->scope->links = added;
}

static void add_note(importer *in, origin where, const char *words) {
    const char *key =
        importer_format(in, "%p %u %u %s", (void *)where.file, where.line, where.column, words);
    import_note *note = table_get(&in->notes_by_text, key);
    if (!note && (note = ARENA_NEW(in->memory, import_note, 1))) {
        *note = (import_note){.where = where, .text = words, .next = in->notes};
        in->notes = note;
        table_put(in->memory, &in->notes_by_text, key, note);
    }
    add_link(in, (note_link){.note = note});
}

void note_about(importer *in, const doc_node *node, const char *words) {
    if (node)
        add_note(in, node->where,
                 importer_format(in, "%s %s", doc_describe(in->memory, node), words));
}

void note_setting(importer *in, const doc_node *map, const char *key, const char *words) {
    config_settle(map, key);
    note_about(in, config_key(map, key), words);
}

/* Whether `string` has one of `parts` in it, whatever its case, `_` and `-`. */
static bool has_part(const char *string, const char *const *parts) {
    for (; *string; string++)
        for (const char *const *part = parts; *part; part++) {
            const char *at = string, *wanted = *part;
            while (*wanted && (*at | ('a' - 'A')) == *wanted) {
                wanted++;
                at += 1 + (at[1] == '_' || at[1] == '-');
            }
            if (!*wanted) return true;
        }
    return false;
}

static bool is_relevant(const char *string) {
    static const char *const parts[] = {
        "retry",          "retri",          "timeout",        "hedg",    "backoff",
        "deadline",       "outlier",        "circuitbreaker", "attempt", "waitforready",
        "streamduration", "connectionpool", "failureaccrual", NULL};
    return has_part(string, parts);
}

/* Kubernetes' probes and records and Spring's monitoring use the same words for other things. */
static bool is_bookkeeping(const char *key) {
    static const char *const keys[] = {"livenessProbe",
                                       "readinessProbe",
                                       "startupProbe",
                                       "progressDeadlineSeconds",
                                       "managedFields",
                                       "management",
                                       "kubectl.kubernetes.io/last-applied-configuration"};
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
        if (word_equal(key, keys[i])) return true;
    return strncmp(key, "management.", strlen("management.")) == 0;
}

static void list_key(importer *in, doc_node *key, const char *label, const char *words) {
    if (config_key_state(key) == KEY_LISTED && in->scope == &in->general) return;
    config_mark(key, KEY_LISTED);
    const char *name = label ? importer_format(in, "`%.80s.%.160s`", label, key->text)
                             : importer_format(in, "`%.160s`", key->text);
    add_note(in, key->where, importer_format(in, "%s %s", name, words));
}

static void sweep_text(importer *in, doc_node *key, const doc_node *value) {
    if (strchr(value->text, '\n') && is_relevant(value->text))
        list_key(in, key, NULL, "holds text that is not read; import it as a file of its own");
    else if (strncmp(value->text, "x-envoy-", strlen("x-envoy-")) == 0 && is_relevant(value->text))
        note_about(in, value, "is not modelled");
}

/* `block` is the name of the retry or timeout setting that `node` is inside, or NULL. */
static void sweep(importer *in, const doc_node *node, const char *block) {
    for (uint32_t i = 0; i < doc_count(node); i++) {
        const doc_node *value = node->items[i];
        doc_node *key = node->keys ? node->keys[i] : NULL;
        if (!key) {
            sweep(in, value, block);
            continue;
        }
        key_state state = config_key_state(key);
        if (state == KEY_SETTLED || value->kind == DOC_NULL || is_bookkeeping(key->text)) continue;
        bool matters = block || is_relevant(key->text);
        if (matters && state != KEY_READ)
            list_key(in, key, block, "is not modelled");
        else if (!value->text)
            sweep(in, value, matters ? key->text : NULL);
        else if (state != KEY_READ)
            sweep_text(in, key, value);
    }
}

void notes_sweep(importer *in, const doc_node *node) {
    sweep(in, node, NULL);
}

void notes_sweep_all(importer *in, const doc_node *map, const char *label, const char *words) {
    for (uint32_t i = 0; doc_key(map, i); i++) {
        key_state state = config_key_state(map->keys[i]);
        if (state == KEY_READ)
            sweep(in, map->items[i], doc_key(map, i));
        else if (state != KEY_SETTLED && map->items[i]->kind != DOC_NULL)
            list_key(in, map->keys[i], label, words);
    }
}

note_scope *notes_open_scope(importer *in) {
    return in->scope = ARENA_NEW(in->memory, note_scope, 1);
}

void notes_include(importer *in, note_scope *shared) {
    if (shared) add_link(in, (note_link){.scope = shared});
}

static void want_note(importer *in, import_note *note) {
    if (!note || note->is_wanted) return;
    note->is_wanted = true;
    note->next_wanted = in->wanted_notes;
    in->wanted_notes = note;
}

void notes_want_all(importer *in) {
    for (import_note *note = in->notes; note; note = note->next) want_note(in, note);
}

void notes_want(importer *in, note_scope *scope) {
    if (!scope || scope->is_wanted) return;
    scope->is_wanted = true;
    for (const note_link *link = scope->links; link; link = link->next) {
        notes_want(in, link->scope);
        want_note(in, link->note);
    }
}

static int by_place(const void *left, const void *right) {
    const import_note *a = *(const import_note *const *)left;
    const import_note *b = *(const import_note *const *)right;
    int by_file = strcmp(a->where.file, b->where.file);
    if (by_file) return by_file;
    if (a->where.line != b->where.line) return a->where.line < b->where.line ? -1 : 1;
    if (a->where.column != b->where.column) return a->where.column < b->where.column ? -1 : 1;
    return strcmp(a->text, b->text);
}

note_list notes_take(importer *in) {
    size_t count = 0;
    for (const import_note *note = in->wanted_notes; note; note = note->next_wanted) count++;
    note_list notes = {.items = ARENA_NEW(in->memory, const import_note *, count)};
    if (!notes.items) return notes;
    for (; in->wanted_notes; in->wanted_notes = in->wanted_notes->next_wanted)
        notes.items[notes.count++] = in->wanted_notes;
    qsort(notes.items, notes.count, sizeof *notes.items, by_place);
    return notes;
}

void notes_warn(importer *in, note_list notes) {
    for (size_t i = 0; i < notes.count && i < MOST_WARNINGS; i++)
        diagnose_warning(in->found, notes.items[i]->where, "%s", notes.items[i]->text);
    if (notes.count > MOST_WARNINGS)
        diagnose_warning(in->found, notes.items[MOST_WARNINGS]->where,
                         "%zu more warnings start here; the output of `retrysim import` has all",
                         notes.count - MOST_WARNINGS);
}
