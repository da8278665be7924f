/* The built-in presets. Each is a file sim/presets/NAME@VERSION.yaml of two documents: facts about
 * it, and its call keys. Where a name has several versions, one says `default: true`. */
#ifndef IMPORT_PRESETS_H
#define IMPORT_PRESETS_H

#include "document/document.h"

typedef struct preset {
    const char *name, *version;
    const char *pinned_name; /* NAME@VERSION */
    bool is_default;
    const doc_node *facts; /* about, source, verified (`run` or `source`), differs */
    doc_node *call;
    const char *call_text; /* as written, with its comments */
    struct preset *next;
} preset;

/* All of them, by name and version. NULL when memory has run out. */
preset *presets_read(arena *memory, diagnostics *found);

/* By NAME or NAME@VERSION. Otherwise an error at `where` lists the choices. */
const preset *presets_find(const preset *all, const char *wanted, origin where, diagnostics *found);

#endif
