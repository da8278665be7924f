/* Tests your own retry code with retrysim and cmocka, using only the installed API:
 *
 *     cc retry_code_test.c $(pkg-config --cflags --libs retrysim cmocka) && ./a.out
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>
#include <retrysim.h>

/* The code under test, as an application might have it. */

typedef struct retry_policy {
    uint32_t attempts;
    int64_t first_wait_ms;
    bool retries_in_doubt; /* even when the request may have taken effect */
} retry_policy;

/* The wait before the next attempt, or -1 to give up. */
static int64_t next_wait_ms(const retry_policy *policy, uint32_t attempts_made, bool in_doubt,
                            int64_t remaining_ms) {
    if (attempts_made >= policy->attempts || (in_doubt && !policy->retries_in_doubt)) return -1;
    int64_t wait_ms = policy->first_wait_ms << (attempts_made - 1);
    return wait_ms < remaining_ms ? wait_ms : -1;
}

/* The adapter through which retrysim asks it. */

static const int64_t ms = 1000000;

static int64_t decide(void *policy, const retrysim_retry_question *question) {
    bool in_doubt = question->result >= RETRYSIM_RESULT_TIMEOUT;
    int64_t wait_ms =
        next_wait_ms(policy, question->attempt, in_doubt, question->remaining_ns / ms);
    return wait_ms < 0 ? RETRYSIM_GIVE_UP : wait_ms * ms;
}

/* The tests. */

static const char payment[] = "services:\n"
                              "  shop:\n"
                              "    steps: [{call: bank, budget: 2s, timeout: 500ms}]\n"
                              "  bank:\n"
                              "    steps: [{work: 20ms}, {commit: charge}]\n";

static retry_policy eager = {.attempts = 10, .first_wait_ms = 100, .retries_in_doubt = true};
static retry_policy careful = {.attempts = 10, .first_wait_ms = 100};

static int load_payment(void **state) {
    retrysim_scenario *scenario;
    retrysim_messages messages = {0};
    retrysim_status status = retrysim_scenario_load_string(payment, strlen(payment), "payment.yaml",
                                                           NULL, &scenario, &messages);
    for (size_t i = 0; i < messages.count; i++) puts(messages.items[i].text);
    retrysim_messages_clear(&messages);
    *state = scenario;
    return status == RETRYSIM_OK ? 0 : -1;
}

static int free_payment(void **state) {
    retrysim_scenario_free(*state);
    return 0;
}

static retrysim_scenario *with(void **state, const char *path, const char *value) {
    retrysim_scenario *scenario = *state;
    assert_int_equal(retrysim_scenario_set(&scenario, path, value, NULL), RETRYSIM_OK);
    return *state = scenario;
}

static retrysim_report *run(const retrysim_scenario *scenario, retry_policy *policy) {
    retrysim_retry_code code = {"shop.bank", decide, policy};
    retrysim_run_options options = {.retry_code = &code, .retry_code_count = 1};
    retrysim_report *report;
    assert_int_equal(retrysim_run(scenario, &options, &report, NULL), RETRYSIM_OK);
    return report;
}

static retrysim_report *check(const retrysim_scenario *scenario, retry_policy *policy) {
    retrysim_retry_code code = {"shop.bank", decide, policy};
    retrysim_check_options options = {.retry_code = &code, .retry_code_count = 1};
    retrysim_report *report;
    assert_int_equal(retrysim_check(scenario, &options, &report, NULL), RETRYSIM_OK);
    return report;
}

static long figure(const retrysim_report *report, const char *path) {
    double value = 0;
    assert_true(retrysim_report_number(report, path, &value));
    return (long)value;
}

/* Waits of 100, 200, 400 and 800 ms end at 1500 ms, and the next would outlast the 2 s. */
static void it_backs_off_and_stops_within_the_budget(void **state) {
    retrysim_report *report = run(with(state, "faults", "[{kind: refuse, at: bank}]"), &careful);
    assert_int_equal(figure(report, "calls.shop.bank.attempts"), 5);
    assert_int_equal(figure(report, "elapsed_ms"), 1500);
    assert_string_equal(retrysim_report_string(report, "outcome"), "failed");
    retrysim_report_free(report);
}

static void retrying_in_doubt_charges_twice_after_one_fault(void **state) {
    retrysim_report *report = check(*state, &eager);
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_NOT_PASSED);
    assert_int_equal(figure(report, "fewest_faults.no_duplicate_effects"), 1);
    retrysim_report_free(report);
}

static void retrying_only_certain_failures_charges_once(void **state) {
    retrysim_report *report = check(*state, &careful);
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_PASSED);
    assert_int_equal(figure(report, "worst.standing.charge"), 1);
    retrysim_report_free(report);
}

static void a_key_that_the_bank_remembers_allows_any_retry(void **state) {
    with(state, "services.shop.steps.bank.key", "per_call");
    retrysim_report *report = check(with(state, "services.bank.dedupe", "true"), &eager);
    assert_int_equal(retrysim_report_verdict(report), RETRYSIM_PASSED);
    assert_int_equal(figure(report, "worst.standing.charge"), 1);
    retrysim_report_free(report);
}

#define PAYMENT_TEST(name) cmocka_unit_test_setup_teardown(name, load_payment, free_payment)

int main(void) {
    const struct CMUnitTest tests[] = {
        PAYMENT_TEST(it_backs_off_and_stops_within_the_budget),
        PAYMENT_TEST(retrying_in_doubt_charges_twice_after_one_fault),
        PAYMENT_TEST(retrying_only_certain_failures_charges_once),
        PAYMENT_TEST(a_key_that_the_bank_remembers_allows_any_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
