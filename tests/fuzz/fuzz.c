#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "document/read.h"

piece named_file;

/* The linker puts this in the place of file_read. */
bool read_named_file(const char *path, origin named_at, text *out,
                     diagnostics *found) __asm__("__wrap_file_read");
bool read_named_file(const char *path, origin named_at, text *out, diagnostics *found) {
    if (named_file.length)
        text_add_bytes(out, named_file.bytes, named_file.length);
    else
        diagnose_error(found, named_at, "cannot read `%s`", path);
    return named_file.length > 0;
}

size_t split_input(const uint8_t *data, size_t size, piece *pieces, size_t most) {
    size_t count = 0;
    for (const uint8_t *end; count + 1 < most && size && (end = memchr(data, 0, size));) {
        pieces[count++] = (piece){(const char *)data, (size_t)(end - data)};
        size -= (size_t)(end - data) + 1;
        data = end + 1;
    }
    pieces[count] = (piece){(const char *)data, size};
    return count + 1;
}

void require(bool holds, const char *claim, const retrysim_messages *messages) {
    if (holds) return;
    (void)fprintf(stderr, "It is not true that %s.\n", claim);
    for (size_t i = 0; messages && i < messages->count; i++)
        (void)fprintf(stderr, "  line %u: %s\n", messages->items[i].line, messages->items[i].text);
    abort();
}

bool accepted(retrysim_status status, retrysim_messages *messages) {
    bool has_error = false;
    for (size_t i = 0; i < messages->count; i++) has_error |= messages->items[i].is_error;
    require(status == (has_error ? RETRYSIM_BAD_INPUT : RETRYSIM_OK),
            "the status agrees with the messages", messages);
    retrysim_messages_clear(messages);
    return status == RETRYSIM_OK;
}

retrysim_scenario *load_own_output(const char *yaml) {
    retrysim_scenario *scenario;
    retrysim_messages messages = {0};
    retrysim_status status = retrysim_scenario_load_string(yaml, strlen(yaml), "output.yaml", NULL,
                                                           &scenario, &messages);
    if (status != RETRYSIM_OK) (void)fputs(yaml, stderr);
    require(status == RETRYSIM_OK, "what was written loads", &messages);
    retrysim_messages_clear(&messages);
    return scenario;
}

void write_and_free(retrysim_report *report) {
    for (retrysim_format format = 0; format <= RETRYSIM_FORMAT_JUNIT; format++) {
        text out = {0};
        retrysim_status status =
            retrysim_report_write(report, (retrysim_style){.format = format}, text_as_sink(&out));
        require(status == RETRYSIM_OK || status == RETRYSIM_BAD_INPUT, "the report is written",
                NULL);
        require(!strchr(text_string(&out), '\033'), "no escape code reaches a terminal", NULL);
        text_finish(&out);
    }
    retrysim_report_free(report);
}
