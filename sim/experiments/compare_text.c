#include <math.h>
#include <string.h>

#include "experiments/display.h"
#include "experiments/metric.h"

static const json_t *entry_of(const json_t *subject, const char *group, const char *path) {
    return json_object_get(json_object_get(subject, group), path);
}

static void write_csv(const json_t *document, retrysim_style style, text *out) {
    static const char *const headings[] = {
        "name",    "figure",     "mean",           "low",
        "high",    "difference", "difference low", "difference high",
        "verdict", "violations", "new violations", "fixed violations",
        "stopped",
    };
    table rows = {0};
    for (size_t i = 0; i < sizeof headings / sizeof headings[0]; i++)
        table_column(&rows, ALIGN_LEFT, headings[i]);
    size_t index;
    const json_t *subject;
    json_array_foreach(json_object_get(document, "subjects"), index, subject) {
        for (size_t i = 0; i < metric_count(document); i++) {
            const char *path = metric_path(document, i);
            const json_t *both[] = {entry_of(subject, "figures", path),
                                    entry_of(subject, "differences", path)};
            table_cell(&rows, TONE_PLAIN, string_at(subject, "name"));
            table_cell(&rows, TONE_PLAIN, path);
            for (size_t j = 0; j < 2; j++) table_interval(&rows, both[j]);
            table_cell(&rows, TONE_PLAIN, index ? string_at(both[1], "verdict") : "baseline");
            table_names(&rows, json_object_get(subject, "violations"));
            table_names(&rows, json_object_get(subject, "new_violations"));
            table_names(&rows, json_object_get(subject, "fixed_violations"));
            table_number(&rows, subject, "stopped");
        }
    }
    table_finish(&rows, style, out);
}

static void table_check(table *rows, const json_t *check) {
    text words = {0};
    add_names(&words, json_object_get(check, "violations"));
    tone shade = words.length ? TONE_BAD : bool_at(check, "complete") ? TONE_FAINT : TONE_WARNING;
    if (!bool_at(check, "complete")) text_add(&words, words.length ? "; incomplete" : "incomplete");
    if (!words.length) text_add(&words, "none found");
    table_text(rows, shade, &words);
}

static void write_overview(const json_t *document, retrysim_style style, text *out) {
    bool is_checked = has_value(document, "subjects.0.check");
    table rows = {0};
    table_column(&rows, ALIGN_LEFT, "");
    table_figure_columns(&rows, document, style);
    if (is_checked) table_column(&rows, ALIGN_LEFT, "check");
    size_t index;
    const json_t *subject;
    json_array_foreach(json_object_get(document, "subjects"), index, subject) {
        table_cell(&rows, TONE_PLAIN, string_at(subject, "name"));
        table_figures(&rows, document, subject, style);
        if (is_checked) table_check(&rows, json_object_get(subject, "check"));
    }
    table_finish(&rows, style, out);
}

static tone tone_of(const char *verdict) {
    if (!strcmp(verdict, "better") || !strcmp(verdict, "passed")) return TONE_GOOD;
    if (!strcmp(verdict, "worse") || !strcmp(verdict, "failed")) return TONE_BAD;
    return !strcmp(verdict, "no verdict") ? TONE_WARNING : TONE_PLAIN;
}

static void table_difference(table *rows, const char *path, const json_t *difference,
                             bool is_exact) {
    double mean = number_or_nan(difference, "mean"), low = number_or_nan(difference, "low");
    double relative = number_or_nan(difference, "relative");
    text words = {0};
    text_add(&words, show_change(path, mean).text);
    if (!metric_is_share(path) && fabs(relative) >= 0.0005)
        text_format(&words, " (%s%s%%)", relative > 0 ? "+" : "",
                    show_number(100 * relative, 1).text);
    table_cell(rows, TONE_PLAIN, path);
    table_text(rows, TONE_PLAIN, &words);
    if (!is_exact && isnan(low))
        table_cell(rows, TONE_PLAIN, "-");
    else if (!is_exact)
        table_format(rows, TONE_PLAIN, "%s to %s", show_change(path, low).text,
                     show_change(path, number_or_nan(difference, "high")).text);
    const char *verdict = string_at(difference, "verdict");
    table_cell(rows, tone_of(verdict), verdict);
}

static void write_differences(const json_t *document, const json_t *subject, retrysim_style style,
                              text *out) {
    bool is_exact = bool_at(document, "exact");
    say_heading(out, style, TONE_STRONG, "%s against %s", string_at(subject, "name"),
                string_at(document, "subjects.0.name"));
    table rows = {.indent = 2};
    table_column(&rows, ALIGN_LEFT, "figure");
    table_column(&rows, ALIGN_RIGHT, "difference");
    if (!is_exact) table_column(&rows, ALIGN_RIGHT, "95% interval");
    table_column(&rows, ALIGN_LEFT, "verdict");
    for (size_t i = 0; i < metric_count(document); i++) {
        const char *path = metric_path(document, i);
        table_difference(&rows, path, entry_of(subject, "differences", path), is_exact);
    }
    table_finish(&rows, style, out);
}

static void write_gates(const json_t *document, retrysim_style style, text *out) {
    size_t index;
    const json_t *gate;
    json_array_foreach(json_object_get(document, "gates"), index, gate) {
        const char *result = string_at(gate, "result"), *reason = string_at(gate, "reason");
        if (!index) add_gap(out, style);
        say_paragraph(out, style, tone_of(result), 0, "%s, fail if %s: %s%s%s.",
                      string_at(gate, "subject"), string_at(gate, "condition"), result,
                      *reason ? ", as " : "", reason);
    }
}

static void write_conclusion(const json_t *document, retrysim_style style, text *out) {
    write_summary(document, style, out);
    write_gates(document, style, out);
}

bool compare_write(const json_t *document, retrysim_style style, text *out) {
    if (is_csv(style)) write_csv(document, style, out);
    if (is_csv(style) || !is_written_format(style)) return is_csv(style);

    /* A comment is read from its top, and a terminal from its last lines. */
    bool is_comment = style.format == RETRYSIM_FORMAT_MARKDOWN;
    const json_t *subjects = json_object_get(document, "subjects");
    write_title(document, "a comparison", style, out);
    if (is_comment) write_conclusion(document, style, out);
    if (json_array_size(subjects)) {
        write_overview(document, style, out);
        for (size_t i = 1; i < json_array_size(subjects); i++)
            write_differences(document, json_array_get(subjects, i), style, out);
        add_gap(out, style);
        write_legend(document, style, out);
        if (bool_at(document, "exact"))
            say_paragraph(out, style, TONE_FAINT, 0,
                          "Nothing here is left to chance, so the figures are exact.");
        add_gap(out, style);
    }
    if (!is_comment) write_conclusion(document, style, out);
    return true;
}
