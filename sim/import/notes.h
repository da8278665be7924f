/* What an import tells its user: settings that are not modelled, have no effect, or were assumed.
 * A note goes to `in->scope`. The same words about the same place are one note. */
#ifndef IMPORT_NOTES_H
#define IMPORT_NOTES_H

#include "import/importer.h"

typedef struct import_note {
    origin where;
    const char *text;
    bool is_wanted;
    struct import_note *next, *next_wanted;
} import_note;

typedef struct note_list {
    const import_note **items;
    size_t count;
} note_list;

/* "`NODE` " and then `words`, at the node. Nothing for a NULL node. */
void note_about(importer *in, const doc_node *node, const char *words);

/* Likewise about a setting, if `map` has it. Nothing inside its value gets a further note. */
void note_setting(importer *in, const doc_node *map, const char *key, const char *words);

/* Lists, as not modelled, what is unread under `node` and bears on retries or timeouts. */
void notes_sweep(importer *in, const doc_node *node);

/* Lists every unread key of `map`, as `label.KEY`, with `words` after it. */
void notes_sweep_all(importer *in, const doc_node *map, const char *label, const char *words);

/* A new scope, to which notes then go. */
note_scope *notes_open_scope(importer *in);

/* Makes the notes of `shared`, which may be NULL, part of the current scope. */
void notes_include(importer *in, note_scope *shared);

/* notes_take gives, by file and line, the notes of the scopes that were wanted since it was last
 * called. No note is given twice. */
void notes_want(importer *in, note_scope *scope);
void notes_want_all(importer *in);
note_list notes_take(importer *in);

void notes_warn(importer *in, note_list notes);

#endif
