/* The figures of a run's report, and the judging of expectations. */
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "support/support.h"

/* Attempt 1 commits order 42 at 20 ms and times out at 500 ms. Attempt 2 ends at 520 ms. */
#define LOST_REPLY                                                                                 \
    "services:\n"                                                                                  \
    "  client: {steps: [{call: shop.v2, budget: 800ms, timeout: 500ms, attempts: 3}]}\n"           \
    "  shop.v2: {steps: [{work: 20ms}, {commit: order, first_id: 42}]}\n"                          \
    "  idle: {steps: [{commit: nothing}]}\n"                                                       \
    "faults: [{kind: drop_response, at: shop.v2, nth: 1}]\n"

/* Ten operations, 100 ms apart. The reply to the fourth is lost. */
#define TEN_OPERATIONS                                                                             \
    "workload: {rate: 10/s, arrivals: even, operations: 10}\n"                                     \
    "windows: {early: [0, 250ms], never: [1h, 2h]}\n"                                              \
    "services:\n"                                                                                  \
    "  client: {steps: [{call: db, timeout: 50ms, attempts: 2}]}\n"                                \
    "  db: {steps: [{work: 10ms}, {commit: row}]}\n"                                               \
    "faults: [{kind: drop_response, at: db, nth: 4}]\n"

static void one_operation_lists_its_attempts_and_ids(void **state) {
    (void)state;
    retrysim_report *report = run_yaml(LOST_REPLY, NULL);
    assert_path(report, "outcome", "'success'");
    assert_path(report, "elapsed_ms", "520");
    assert_path(report, "confirmed", "null");
    assert_path(report, "calls.client.shop.v2.started_ms", "[0, 500]");
    assert_path(report, "calls.client.shop.v2.granted_ms", "[500, 300]");
    assert_path(report, "calls.client.shop.v2.used_ms", "[500, 20]");
    assert_path(report, "calls.client.shop.v2.results", "['timeout', 'ok']");
    assert_path(report, "effects.order.ids", "[42, 43]");
    assert_path(report, "effects.nothing.ids", "[]");
    assert_path(report, "services.idle.requests", "0");
    assert_path(report, "services.idle.latency_ms.p50", "null");
    assert_path(report, "latency_ms.p99", "520");
    assert_path(report, "violations", "['no_duplicate_effects']");
    assert_path(report, "invariants.within_budget", "'held'");
    assert_path(report, "invariants.degraded_is_labelled", "'not_exercised'");
    assert_path(report, "invariants.no_orphan_work", "'off'");
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_NOT_PASSED);
    retrysim_report_free(report);
}

static void ids_leave_out_what_was_undone(void **state) {
    (void)state;
    retrysim_report *report =
        run_yaml("services: {a: {steps: [{commit: x, repeat: 2}, {undo: x}, {commit: x}]}}", NULL);
    assert_path(report, "effects.x.ids", "[1, 3]");
    retrysim_report_free(report);
}

static void a_workload_has_totals_and_its_first_violation(void **state) {
    (void)state;
    retrysim_report *report = run_yaml(TEN_OPERATIONS, NULL);
    assert_null(value_at(report->document, "outcome"));
    assert_path(report, "services.db.amplification", "1.1");
    assert_path(report, "services.db.work_ms", "110");
    assert_path(report, "services.db.wasted_work_ms", "10");
    assert_path(report, "latency_ms.mean", "15");
    assert_path(report, "windows.early.operations.total", "3");
    assert_path(report, "windows.never.success_rate", "null");
    assert_path(report, "violation_details.no_duplicate_effects.operations", "1");
    assert_path(report, "timeline.operation", "4");
    assert_path(report, "timeline.started_ms", "300");
    assert_path(report, "timeline.answered_ms", "360");

    const json_t *offered = value_at(report->document, "series.offered");
    const json_t *bins = value_at(report->document, "latency_bins.all");
    double started = 0, binned = 0;
    for (size_t i = 0; i < json_array_size(offered); i++)
        started += json_number_value(json_array_get(offered, i)) *
                   number_at(report->document, "series.step_ms") / 1000;
    for (size_t i = 0; i < json_array_size(bins); i++)
        binned += number_at(json_array_get(bins, i), "2");
    assert_float_equal(started, 10, 1e-6);
    assert_float_equal(binned, 10, 0);
    retrysim_report_free(report);
}

/* The verdict, or -1 for bad input, with the first error in `message`. */
static int verdict_on(const char *expectation, text *message) {
    retrysim_scenario *scenario = NULL;
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    text yaml = {0};
    text_format(&yaml, LOST_REPLY "invariants: {no_duplicate_effects: false}\nexpect: {%s}\n",
                expectation);
    if (retrysim_scenario_load_string(yaml.bytes, yaml.length, "t", NULL, &scenario, &messages) ==
        RETRYSIM_OK)
        retrysim_run(scenario, NULL, &report, &messages);
    retrysim_messages_write(&messages, (retrysim_style){0}, text_as_sink(message));
    int verdict = report ? (int)retrysim_report_verdict(report) : -1;
    retrysim_report_free(report);
    retrysim_scenario_free(scenario);
    retrysim_messages_clear(&messages);
    text_finish(&yaml);
    return verdict;
}

static void expectations_hold_fail_or_are_refused(void **state) {
    (void)state;
    static const struct {
        const char *expectation;
        int verdict;
        const char *message;
    } cases[] = {
        {"elapsed_ms: 520", 0, ""},
        {"elapsed_ms: 0.52 s", 0, ""},
        {"elapsed_ms: 520.000001", 1, ""},
        {"elapsed_ms: {min: 520ms, max: 520ms}", 0, ""},
        {"elapsed_ms: {max: 519}", 1, ""},
        {"elapsed_ms: null", 1, ""},
        {"confirmed_ms: {max: 1s}", 1, ""},
        {"confirmed: null, outcome: Success", 0, ""},
        {"success_rate: 100%", 0, ""},
        {"effects.order.ids: [43, 42]", 1, ""},
        {"effects.order.ids: 42", 1, ""},
        {"effects.order.ids.1: 43", 0, ""},
        {"effects.order.ids.2: 44", 1, ""},
        {"calls.client.shop.v2.granted_ms: [0.5s, {max: 300}]", 0, ""},
        {"latency_ms: {p50: 520ms}", 0, ""},
        {"operations: {success: 2}", 1, ""},
        {"violations: [honest_outcome]", 1, ""},
        {"check.violations: [honest_outcome]", 0, ""},
        {"violations: [honest_outcom]", -1, "did you mean `honest_outcome`?"},
        {"effects.ordr.ids: []", -1, "did you mean `order`?"},
        {"faults.3.fired: 1", -1, "faults.3.fired"},
        {"elapsed_ms: soon", -1, "t:7:"},
        {"elapsed_ms: {mim: 1}", -1, "min"},
        {"elapsed_ms: {min: 2, max: 1}", -1, "min"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text message = {0};
        int verdict = verdict_on(cases[i].expectation, &message);
        if (verdict != cases[i].verdict)
            fail_msg("%s: got %d, want %d. %s", cases[i].expectation, verdict, cases[i].verdict,
                     text_string(&message));
        assert_contains(text_string(&message), cases[i].message);
        text_finish(&message);
    }
}

static void a_fault_that_never_fires_fails_the_run(void **state) {
    (void)state;
    retrysim_report *report =
        run_yaml("services: {a: {steps: [{call: b}]}, b: {steps: [{work: 1ms}]}}\n"
                 "faults: [{kind: refuse, at: b, nth: 2}]",
                 NULL);
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_NOT_PASSED);
    char *words = report_as(report, RETRYSIM_FORMAT_TEXT);
    assert_contains(words, "The `refuse` at b (faults.0, line 2) never fired");
    free(words);
    retrysim_report_free(report);
}

static void a_long_timeline_says_what_it_left_out(void **state) {
    (void)state;
    retrysim_report *report =
        run_yaml("services: {a: {budget: 1s, steps: [{work: 1ms, repeat: 30000}]}}", NULL);
    double omitted = number_at(report->document, "timeline.omitted_events");
    size_t kept = retrysim_report_length(report, "timeline.events");
    assert_in_range(kept, 2000, 2010);
    assert_in_range(kept + (size_t)omitted, 30000, 30010);
    assert_path(report, "timeline.answered_ms", "30000");
    assert_path(report, "timeline.phases.0.used_ms", "30000");
    char *words = report_as(report, RETRYSIM_FORMAT_TEXT);
    assert_contains(words, "events left out");
    assert_contains(words, "the user is told: success");
    assert_contains(words, "a had 1 s, and took 30 s");
    assert_in_range(strlen(words), 0, 20000);
    free(words);
    retrysim_report_free(report);
}

static void streamed_events_are_those_of_the_timeline(void **state) {
    (void)state;
    retrysim_scenario *scenario = load_yaml("latency: 1500ns\nservices: {'a\"\\': {steps: [{call: "
                                            "注文, timeout: 1s}]}, 注文: {steps: [{commit: x}]}}",
                                            NULL);
    text lines = {0};
    retrysim_report *report = NULL;
    assert_succeeded(retrysim_run(scenario, &(retrysim_run_options){.events = text_as_sink(&lines)},
                                  &report, NULL),
                     NULL);
    size_t count = 0;
    for (const char *line = lines.bytes; *line; line = strchr(line, '\n') + 1) {
        json_t *streamed = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
        json_t *told =
            json_deep_copy(json_array_get(value_at(report->document, "timeline.events"), count++));
        static const char *const words[] = {"happened", "tone", "knows", "truth"};
        for (size_t i = 0; i < COUNT_OF(words); i++) json_object_del(told, words[i]);
        if (!json_equal(streamed, told)) fail_msg("event %zu differs: %s", count, line);
        json_decref(streamed);
        json_decref(told);
    }
    assert_int_equal(count, retrysim_report_length(report, "timeline.events"));
    text_finish(&lines);
    retrysim_report_free(report);
    retrysim_scenario_free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_operation_lists_its_attempts_and_ids),
        cmocka_unit_test(ids_leave_out_what_was_undone),
        cmocka_unit_test(a_workload_has_totals_and_its_first_violation),
        cmocka_unit_test(expectations_hold_fail_or_are_refused),
        cmocka_unit_test(a_fault_that_never_fires_fails_the_run),
        cmocka_unit_test(a_long_timeline_says_what_it_left_out),
        cmocka_unit_test(streamed_events_are_those_of_the_timeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
