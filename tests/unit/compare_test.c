#include "report/report.h"
#include "support/support.h"

/* Each attempt fails 30% of the time. A retry raises success from 0.7 to 0.91 and load from 1 to
 * 1.3. The variant `reshaped` keeps the mean time of an attempt. */
static const char flaky[] =
    "workload: {rate: 10/s, operations: 50}\n"
    "services:\n"
    "  client: {steps: [{call: server}]}\n"
    "  server: {steps: [{work: {exponential: 10ms}}]}\n"
    "faults: [{kind: fail, at: server, probability: 30%}]\n"
    "variants:\n"
    "  retry: {set: {services.client.steps.server.attempts: 2}}\n"
    "  reshaped: {set: {services.server.steps.0.work: {uniform: [0, 20ms]}}}\n";

enum { TRIALS = 400, SEEDS = 8 };

/* In how many trials, each on seeds of its own, the interval holds `truth`. */
static unsigned count_covering(const char *variant, const char *metric, double truth,
                               unsigned *unclear) {
    retrysim_scenario *before = load_yaml(flaky, NULL), *after = load_yaml(flaky, variant);
    const retrysim_subject subjects[] = {{"before", before}, {"after", after}};
    unsigned covering = 0;
    for (uint64_t seed = 0; seed < (uint64_t)TRIALS * SEEDS; seed += SEEDS) {
        retrysim_compare_options options = {
            .experiment = {.seed = &seed, .seeds = SEEDS, .jobs = 1, .metrics = {&metric, 1}}};
        retrysim_messages messages = {0};
        retrysim_report *report;
        assert_succeeded(retrysim_compare(subjects, 2, &options, &report, &messages), &messages);
        const json_t *difference =
            json_object_get(value_at(report->document, "subjects.1.differences"), metric);
        covering += number_at(difference, "low") <= truth && truth <= number_at(difference, "high");
        *unclear += string_at(difference, "verdict")[0] == 'n';
        retrysim_report_free(report);
    }
    retrysim_scenario_free(before);
    retrysim_scenario_free(after);
    return covering;
}

/* 95% of 400 is 380, with a standard deviation of 4.4. */
#define assert_about_95_percent(count) assert_in_range(count, 367, 393)

static void intervals_cover_a_true_difference_95_times_in_100(void **state) {
    (void)state;
    unsigned unclear = 0;
    assert_about_95_percent(count_covering("retry", "success_rate", 0.21, &unclear));
    assert_about_95_percent(count_covering("retry", "load", 0.3, &unclear));
    assert_int_equal(unclear, 0);
}

static void where_there_is_no_difference_none_is_clear_95_times_in_100(void **state) {
    (void)state;
    unsigned unclear = 0;
    unsigned covering = count_covering("reshaped", "latency_ms.mean", 0, &unclear);
    assert_int_equal(unclear, covering);
    assert_about_95_percent(unclear);
}

static bool stop(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context, (void)stage, (void)total;
    return done < 3;
}

static void an_interrupted_comparison_has_no_verdict(void **state) {
    (void)state;
    retrysim_scenario *scenario = load_yaml(flaky, NULL);
    const retrysim_subject subjects[] = {{"one", scenario}, {"same", scenario}};
    retrysim_compare_options options = {.experiment = {.jobs = 1, .progress = {stop, NULL}}};
    retrysim_report *report;
    assert_int_equal(retrysim_compare(subjects, 2, &options, &report, NULL), RETRYSIM_OK);
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_NO_VERDICT);
    assert_path(report, "subjects", "[]");
    retrysim_report_free(report);
    assert_int_equal(retrysim_compare(subjects, 1, NULL, &report, NULL), RETRYSIM_BAD_INPUT);
    assert_null(report);
    retrysim_scenario_free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_a_true_difference_95_times_in_100),
        cmocka_unit_test(where_there_is_no_difference_none_is_clear_95_times_in_100),
        cmocka_unit_test(an_interrupted_comparison_has_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
