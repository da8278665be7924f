#include "core/diagnostics.h"

#include <stdlib.h>

#include "core/text.h"

/* Past this many, more messages would only bury the first. */
enum { MOST_MESSAGES = 200 };

static void add(diagnostics *found, bool is_error, origin where, const char *format,
                va_list arguments) {
    bool first_error = is_error && found->status == RETRYSIM_OK;
    if (first_error) found->status = RETRYSIM_BAD_INPUT;
    retrysim_messages *list = found->messages;
    if (!list || (list->count >= MOST_MESSAGES && !first_error)) return;

    /* One allocation holds the message and then the file's name. */
    text both = {0};
    text_vformat(&both, format, arguments);
    text_add_bytes(&both, "", 1);
    size_t file_offset = both.length;
    if (where.file) text_add(&both, where.file);

    retrysim_message *items = NULL;
    if (both.status == RETRYSIM_OK) items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items) {
        text_finish(&both);
        diagnose_no_memory(found);
        return;
    }
    list->items = items;
    items[list->count++] =
        (retrysim_message){is_error, where.file ? both.bytes + file_offset : NULL, where.line,
                           where.column, both.bytes};
}

void diagnose_error(diagnostics *found, origin where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(found, true, where, format, arguments);
    va_end(arguments);
}

void diagnose_warning(diagnostics *found, origin where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(found, false, where, format, arguments);
    va_end(arguments);
}

void diagnose_no_memory(diagnostics *found) {
    found->status = RETRYSIM_NO_MEMORY;
}

void retrysim_messages_clear(retrysim_messages *messages) {
    if (!messages) return;
    for (size_t i = 0; i < messages->count; i++) free((void *)messages->items[i].text);
    free(messages->items);
    *messages = (retrysim_messages){0};
}
