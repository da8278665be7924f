#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#include "report/report.h"

void assert_succeeded(retrysim_status status, retrysim_messages *messages) {
    for (size_t i = 0; status != RETRYSIM_OK && messages && i < messages->count; i++)
        print_error("line %u: %s\n", messages->items[i].line, messages->items[i].text);
    retrysim_messages_clear(messages);
    assert_int_equal(status, RETRYSIM_OK);
}

char *report_as(const retrysim_report *report, retrysim_format format) {
    text out = {0};
    retrysim_style style = {.format = format};
    assert_int_equal(retrysim_report_write(report, style, text_as_sink(&out)), RETRYSIM_OK);
    char *copy = strdup(text_string(&out));
    text_finish(&out);
    return copy;
}

void assert_path(const retrysim_report *report, const char *path, const char *expected) {
    char *quoted = strdup(expected);
    for (char *at = quoted; (at = strchr(at, '\''));) *at = '"';
    json_t *wanted = json_loads(quoted, JSON_DECODE_ANY, NULL);
    free(quoted);
    if (!wanted) fail_msg("%s is not JSON", expected);
    const json_t *actual = value_at(report->document, path);
    if (!actual) fail_msg("the report has no %s", path);
    if (!json_equal(actual, wanted))
        fail_msg("%s: got %s, want %s", path, json_dumps(actual, JSON_ENCODE_ANY), expected);
    json_decref(wanted);
}

void assert_path_between(const retrysim_report *report, const char *path, double least,
                         double most) {
    double value = 0;
    if (!retrysim_report_number(report, path, &value)) fail_msg("%s is not a number", path);
    if (value < least || value > most)
        fail_msg("%s: got %g, want %g to %g", path, value, least, most);
}

void assert_contains(const char *whole, const char *part) {
    if (!strstr(whole, part)) fail_msg("no \"%s\" in:\n%s", part, whole);
}

void assert_lacks(const char *whole, const char *part) {
    if (strstr(whole, part)) fail_msg("unwanted \"%s\" in:\n%s", part, whole);
}
