#include "experiments/display.h"

static void write_csv(const json_t *trials, retrysim_style style, text *out) {
    static const char *const keys[] = {"rate_per_s", "recovered", "overloaded", "stopped",
                                       "slowest_recovery_ms"};
    enum { KEY_COUNT = sizeof keys / sizeof keys[0] };
    table rows = {0};
    for (size_t i = 0; i < KEY_COUNT; i++) table_column(&rows, ALIGN_RIGHT, keys[i]);
    for (size_t i = 0; i < KEY_COUNT * json_array_size(trials); i++)
        table_number(&rows, json_array_get(trials, i / KEY_COUNT), keys[i % KEY_COUNT]);
    table_finish(&rows, style, out);
}

static void write_trials(const json_t *trials, uint64_t seeds, retrysim_style style, text *out) {
    table rows = {0};
    table_column(&rows, ALIGN_RIGHT, "rate");
    table_column(&rows, ALIGN_LEFT, "seeds that recovered");
    table_column(&rows, ALIGN_RIGHT, "the slowest took");
    size_t index;
    const json_t *trial;
    json_array_foreach(trials, index, trial) {
        uint64_t recovered = count_at(trial, "recovered");
        table_format(&rows, TONE_PLAIN, "%s/s",
                     show_number(number_at(trial, "rate_per_s"), 9).text);
        table_format(&rows, recovered == seeds ? TONE_GOOD : TONE_BAD, "%s of %s%s",
                     show_count(recovered).text, show_count(seeds).text,
                     count_at(trial, "stopped")      ? ", stopped at a limit"
                     : count_at(trial, "overloaded") ? ", overloaded even without the fault"
                                                     : "");
        table_cell(&rows, TONE_PLAIN, show_ms(number_or_nan(trial, "slowest_recovery_ms")).text);
    }
    table_finish(&rows, style, out);
}

bool capacity_write(const json_t *document, retrysim_style style, text *out) {
    const json_t *trials = json_object_get(document, "trials");
    if (is_csv(style)) write_csv(trials, style, out);
    if (is_csv(style) || !is_written_format(style)) return is_csv(style);
    write_title(document, "the highest rate that still recovers", style, out);
    write_trials(trials, count_at(document, "seeds.count"), style, out);
    add_gap(out, style);
    write_summary(document, style, out);
    return true;
}
