/* Counterexamples come first, then the fix; the reach and the verdict stay on the screen. */
#include "check/check_text.h"

#include <string.h>

#include "document/words.h"
#include "report/escape.h"
#include "report/expect.h"
#include "report/figures.h"
#include "report/table.h"
#include "report/timeline_text.h"

typedef struct page {
    const json_t *document;
    retrysim_style style;
    text *out;
} page;

bool check_expects(const json_t *document, const char *invariant) {
    const json_t *expectations = json_object_get(document, "expectations");
    for (size_t i = 0; i < json_array_size(expectations); i++) {
        const json_t *each = json_array_get(expectations, i);
        const json_t *expected = json_object_get(each, "expected");
        if (!word_equal(string_at(each, "path"), "check.violations")) continue;
        if (json_is_string(expected)) return word_equal(json_string_value(expected), invariant);
        return list_has(expected, invariant);
    }
    return false;
}

static void add_list(text *words, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++)
        text_format(words, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
}

/* "up to 2 faults" */
static void add_bound(text *words, const json_t *bound) {
    uint64_t count = (uint64_t)json_integer_value(bound);
    if (json_is_string(bound))
        text_add(words, "any number of faults");
    else if (count == 0)
        text_add(words, "no faults");
    else
        text_format(words, "up to %s fault%s", show_count(count).text, plural(count));
}

static bool is_random(const page *to) {
    return count_at(to->document, "reach.random_runs") > 0;
}

/* What a claim that something holds is true of: "with up to 2 faults". */
static void add_reach(text *words, const page *to) {
    if (is_random(to))
        text_add(words, "in random placements of ");
    else
        text_add(words, "with ");
    add_bound(words,
              value_at(to->document, is_random(to) ? "max_faults" : "reach.completed_faults"));
}

/* Writes `words` as a paragraph, and leaves it empty. */
static void say_words(const page *to, tone shade, unsigned indent, text *words) {
    say_paragraph(to->out, to->style, shade, indent, "%s", text_string(words));
    text_absorb_failure(to->out, words);
    *words = (text){0};
}

static void blank_line(const page *to) {
    if (to->style.format == RETRYSIM_FORMAT_TEXT) text_add(to->out, "\n");
}

static void write_conditions(const page *to, const json_t *example) {
    const json_t *placements = json_object_get(example, "placements");
    for (size_t i = 0; i < json_array_size(placements); i++)
        say_paragraph(to->out, to->style, TONE_PLAIN, 2, "Fault %zu: %s", i + 1,
                      json_string_value(json_array_get(placements, i)));
    const json_t *pins = json_object_get(example, "pins");
    for (size_t i = 0; i < json_array_size(pins); i++)
        say_paragraph(to->out, to->style, TONE_PLAIN, 2, "With %s set to %s.",
                      string_at(json_array_get(pins, i), "path"),
                      string_at(json_array_get(pins, i), "value"));
    if (bool_at(to->document, "reach.has_chance"))
        say_paragraph(to->out, to->style, TONE_PLAIN, 2, "With seed %s.",
                      string_at(example, "seed"));
}

/* A few rounds of an endless loop say all that there is to say. */
static void write_opening(const page *to, const json_t *timeline) {
    enum { EVENTS_SHOWN = 48 };
    const json_t *events = json_object_get(timeline, "events");
    builder build = {0};
    json_t *opening = json_object();
    put_shared(&build, opening, "client", json_object_get(timeline, "client"));
    json_t *shown = put_array(&build, opening, "events");
    for (size_t i = 0; i < EVENTS_SHOWN && i < json_array_size(events); i++)
        put_shared(&build, shown, NULL, json_array_get(events, i));
    if (build.failed)
        to->out->status = RETRYSIM_NO_MEMORY;
    else
        timeline_write_events(opening, to->style, to->out);
    json_decref(opening);
}

static void write_counterexample(const page *to, const char *invariant, const json_t *example) {
    size_t faults = json_array_size(json_object_get(example, "faults"));
    const json_t *timeline = value_at(example, "run.timeline");
    say_heading(to->out, to->style, TONE_BAD, "%s is violated with %s fault%s%s", invariant,
                faults ? show_count(faults).text : "no", plural(faults),
                bool_at(example, "smallest") ? "" : " (fewer may do)");
    write_conditions(to, example);
    blank_line(to);
    if (bool_at(example, "never_ends"))
        write_opening(to, timeline);
    else
        timeline_write_events(timeline, to->style, to->out);
    timeline_write_stories(timeline, invariant, to->style, to->out);
    if (has_value(example, "stalled"))
        say_paragraph(to->out, to->style, TONE_WARNING, 2,
                      "A stall alone can break within_budget at %s, which has a `budget` and no "
                      "`abort_on: [deadline]`.",
                      string_at(example, "stalled"));
    if (bool_at(example, "never_ends"))
        say_paragraph(to->out, to->style, TONE_WARNING, 2,
                      "This operation never ends, so its replay stops with exit status 3: %s.",
                      string_at(example, "run.stopped.message"));
}

static void write_settings(const page *to, const json_t *set) {
    text line = {0};
    for (size_t i = 0; i < json_array_size(set); i++) {
        text word = {0};
        text_format(&word, "%s=%s", string_at(json_array_get(set, i), "path"),
                    string_at(json_array_get(set, i), "value"));
        text_add(&line, i ? " --set " : "--set ");
        add_shell_word(&line, text_string(&word));
        text_absorb_failure(&line, &word);
    }
    say_code(to->out, to->style, 4, text_string(&line));
    text_absorb_failure(to->out, &line);
}

/* In Markdown, indented lines with nothing between them make one block of code. */
static void write_code(const page *to, const char *code) {
    retrysim_style plain = {.format = RETRYSIM_FORMAT_TEXT};
    for (size_t length; *code; code += length + (code[length] == '\n')) {
        text line = {0};
        length = strcspn(code, "\n");
        text_add_bytes(&line, code, length);
        say_code(to->out, plain, 4, text_string(&line));
        text_absorb_failure(to->out, &line);
    }
    if (to->style.format == RETRYSIM_FORMAT_MARKDOWN) text_add(to->out, "\n");
}

static bool can_serve(const json_t *outcomes) {
    return list_has(outcomes, "success") || list_has(outcomes, "degraded");
}

static void write_fix_claim(const page *to, const json_t *found) {
    text words = {0};
    bool is_whole = json_array_size(json_object_get(found, "remaining")) == 0;
    text_add(&words, "Checked again with these settings: no violation ");
    if (!is_whole) {
        text_add(&words, "of ");
        add_list(&words, json_object_get(found, "fixes"));
        text_add(&words, ", and no new one, ");
    }
    add_reach(&words, to);
    text_add(&words, bool_at(found, "minimal") ? "." : ". Some of them may not be needed.");
    say_words(to, TONE_PLAIN, 2, &words);
    if (can_serve(value_at(to->document, "outcomes")) &&
        !can_serve(json_object_get(found, "outcomes")))
        say_paragraph(to->out, to->style, TONE_WARNING, 2,
                      "With them the operation never succeeds: its work does not fit its limits.");
    if (is_whole) return;
    text_add(&words, "Still violated, whatever was tried: ");
    add_list(&words, json_object_get(found, "remaining"));
    text_add(&words, ".");
    say_words(to, TONE_WARNING, 2, &words);
}

static void write_no_fix(const page *to) {
    uint64_t checks = count_at(to->document, "fix_search.checks");
    say_heading(to->out, to->style, TONE_WARNING, "No fix found");
    if (bool_at(to->document, "fix_search.cut_short"))
        say_paragraph(to->out, to->style, TONE_PLAIN, 2,
                      "The search for one stopped early. A lower --max-faults lets it go further.");
    else
        say_paragraph(to->out, to->style, TONE_PLAIN, 2,
                      "None of the usual changes to settings %s. It may take another design.",
                      checks ? "passed" : "applies here");
}

static void write_fix(const page *to) {
    const json_t *found = json_object_get(to->document, "fix");
    if (!json_is_object(found)) {
        if (has_value(to->document, "fix_search")) write_no_fix(to);
        return;
    }
    bool is_whole = json_array_size(json_object_get(found, "remaining")) == 0;
    say_heading(to->out, to->style, TONE_GOOD, is_whole ? "A fix that passes" : "A partial fix");
    write_fix_claim(to, found);
    blank_line(to);
    const json_t *remedies = json_object_get(found, "remedies");
    for (size_t i = 0; i < json_array_size(remedies); i++) {
        say_paragraph(to->out, to->style, TONE_PLAIN, 2, "%s",
                      string_at(json_array_get(remedies, i), "about"));
        write_settings(to, json_object_get(json_array_get(remedies, i), "set"));
    }
    if (bool_at(found, "changes_expectations")) {
        say_paragraph(to->out, to->style, TONE_PLAIN, 2,
                      "Drop the expectations of the old design.");
        say_code(to->out, to->style, 4, "--set expect=null");
    }
    blank_line(to);
    say_paragraph(to->out, to->style, TONE_PLAIN, 2,
                  strncmp(string_at(found, "variant"), "variants:", strlen("variants:")) == 0
                      ? "Or paste this into the scenario:"
                      : "Or paste this under the scenario's `variants`:");
    write_code(to, string_at(found, "variant"));
}

/* Adds a row unless `words` is empty, and leaves it so. */
static void add_row(table *grid, const char *label, text *words) {
    if (words->length) {
        table_cell(grid, TONE_FAINT, label);
        table_cell(grid, TONE_PLAIN, text_string(words));
    }
    grid->memory.failed |= text_finish(words) != RETRYSIM_OK;
    *words = (text){0};
}

static void add_invariants_in(text *words, const json_t *document, const char *state) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(document, "invariants"), name, value) {
        if (strcmp(json_string_value(value), state) == 0)
            text_format(words, "%s%s", words->length ? ", " : "", name);
    }
}

static void add_worst_counts(text *words, json_t *counts, const char *joint) {
    enum { MOST_SHOWN = 12 };
    const char *name;
    json_t *count;
    size_t shown = 0;
    json_object_foreach(counts, name, count) {
        if (shown == MOST_SHOWN) break;
        text_format(words, "%s%s %s %s", shown++ ? ", " : "",
                    json_is_null(count) ? "any number"
                                        : show_count((uint64_t)json_number_value(count)).text,
                    joint, name);
    }
    if (json_object_size(counts) > shown)
        text_format(words, ", and %zu more in the JSON report", json_object_size(counts) - shown);
}

static void add_effort(text *words, const page *to) {
    const json_t *reach = json_object_get(to->document, "reach");
    const char *unit = is_random(to) ? "run" : "state";
    uint64_t effort = count_at(reach, is_random(to) ? "runs" : "states");
    uint64_t seeds = count_at(reach, "seeds");
    text_format(words, "%s %s%s", show_count(effort).text, unit, plural(effort));
    if (bool_at(reach, "has_chance") || is_random(to))
        text_format(words, ", under %s seed%s from %s", show_count(seeds).text, plural(seeds),
                    string_at(to->document, "seed"));
    else
        text_add(words, "; nothing here depends on the seed");
    if (count_at(reach, "pinnings"))
        text_format(words, ", and %s ways of taking or skipping the steps that have a probability",
                    show_count(count_at(reach, "pinnings")).text);
}

static void add_search_rows(table *grid, const page *to) {
    const json_t *reach = json_object_get(to->document, "reach");
    text words = {0};
    add_list(&words, json_object_get(reach, "kinds"));
    add_row(grid, "kinds of fault", &words);
    add_list(&words, json_object_get(reach, "kinds_unused"));
    add_row(grid, "found no place", &words);
    add_list(&words, json_object_get(reach, "at"));
    add_row(grid, "only at", &words);
    const json_t *kinds = json_object_get(reach, "kinds");
    if (list_has(kinds, "late_request") || list_has(kinds, "late_response") ||
        list_has(kinds, "stall"))
        text_add(&words, "tried only at the boundaries that timeouts and budgets set");
    add_row(grid, "delays", &words);
    add_effort(&words, to);
    add_row(grid, "searched", &words);
}

static void write_reach(const page *to) {
    table grid = {.indent = 2};
    text words = {0};
    table_column(&grid, ALIGN_LEFT, "");
    table_column(&grid, ALIGN_WRAP, "");
    add_search_rows(&grid, to);
    add_invariants_in(&words, to->document, "held");
    add_row(&grid, "not violated", &words);
    add_invariants_in(&words, to->document, "not_exercised");
    add_row(&grid, "nothing to judge", &words);
    add_list(&words, value_at(to->document, "outcomes"));
    add_row(&grid, "outcomes", &words);
    const json_t *outcomes = value_at(to->document, "outcomes");
    if (has_value(to->document, "worst.elapsed_ms"))
        text_add(&words, show_duration(nanos_at(to->document, "worst.elapsed_ms")).text);
    else if (json_array_size(outcomes) > list_has(outcomes, "unanswered"))
        text_add(&words, "no limit");
    add_row(&grid, "slowest answer", &words);
    add_worst_counts(&words, value_at(to->document, "worst.requests"), "to");
    add_row(&grid, "most requests", &words);
    add_worst_counts(&words, value_at(to->document, "worst.standing"), "of");
    add_row(&grid, "most effects", &words);
    say_heading(to->out, to->style, TONE_STRONG, "What was %s",
                is_random(to)                       ? "sampled"
                : bool_at(to->document, "complete") ? "covered"
                                                    : "covered so far");
    table_finish(&grid, to->style, to->out);
}

static void write_stop(const page *to) {
    static const char *const stops[][3] = {
        {"interrupted", "was interrupted", ""},
        {"state_limit", "reached its limit of states", " Raise --max-states, or try --random N."},
        {"memory_limit", "reached its limit of memory", " Raise --max-memory, or try --random N."},
        {"run_limit", "met an operation too long to follow", ""},
    };
    for (size_t i = 0; i < sizeof stops / sizeof stops[0]; i++) {
        if (strcmp(string_at(to->document, "reach.stopped"), stops[i][0]) != 0) continue;
        text words = {0};
        text_format(&words, "The search %s", stops[i][1]);
        if (has_value(to->document, "reach.completed_faults")) {
            text_add(&words, ". The highest bound that it completed: ");
            add_bound(&words, value_at(to->document, "reach.completed_faults"));
        } else {
            text_add(&words, " before it completed any bound");
        }
        text_format(&words, ".%s", stops[i][2]);
        say_words(to, TONE_WARNING, 0, &words);
    }
}

static void write_verdict(const page *to) {
    const json_t *violations = json_object_get(to->document, "violations");
    bool passed = bool_at(to->document, "passed");
    bool has_stopped = has_value(to->document, "reach.stopped");
    text words = {0};
    if (json_array_size(violations)) {
        text_add(&words, passed ? "Violated, as the scenario expects: " : "Violated: ");
        add_list(&words, violations);
    } else if (has_stopped && !has_value(to->document, "reach.completed_faults")) {
        text_add(&words, "No verdict");
    } else {
        text_add(&words,
                 has_stopped ? "No verdict. So far there is no violation " : "No violation ");
        add_reach(&words, to);
        text_add(&words,
                 is_random(to) ? ". That is a sample, and others may violate" : " of these kinds");
    }
    text_add(&words, ".");
    say_words(to,
              passed                        ? TONE_GOOD
              : json_array_size(violations) ? TONE_BAD
                                            : TONE_WARNING,
              0, &words);
}

static bool writes_expectations(const json_t *document) {
    const json_t *expectations = json_object_get(document, "expectations");
    for (size_t i = 0; i < json_array_size(expectations); i++)
        if (bool_at(json_array_get(expectations, i), "written")) return true;
    return false;
}

bool check_write(const json_t *document, retrysim_style style, text *out) {
    if (style.format != RETRYSIM_FORMAT_TEXT && style.format != RETRYSIM_FORMAT_MARKDOWN)
        return false;
    const page to = {document, style, out};
    text words = {0};
    text_format(&words, "%s%s%s: %s of ", string_at(document, "scenario"),
                has_value(document, "variant") ? ", variant " : "", string_at(document, "variant"),
                is_random(&to) ? "random placements" : "every placement");
    add_bound(&words, json_object_get(document, "max_faults"));
    say_words(&to, TONE_STRONG, 0, &words);

    const char *invariant;
    json_t *example;
    json_object_foreach(json_object_get(document, "counterexamples"), invariant, example)
        write_counterexample(&to, invariant, example);
    write_fix(&to);
    write_reach(&to);
    blank_line(&to);
    write_stop(&to);
    write_verdict(&to);
    if (writes_expectations(document) && !has_value(document, "reach.stopped"))
        expect_write_misses(json_object_get(document, "expectations"), style, 2, out);
    return true;
}
