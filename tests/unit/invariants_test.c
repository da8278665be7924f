/* Each observer, with no engine: it keeps quiet at the edge of its promise and objects just past
 * it. */
#include "support/support.h"

#include "invariants/invariants.h"

typedef struct listener {
    watch observers;
    breach last;
    unsigned objections;
    uint64_t duplicates;
} listener;

static void hear(watch *observers, scene where, const breach *what) {
    (void)where;
    listener *heard = (listener *)observers;
    heard->last = *what;
    heard->objections++;
}

static void count_duplicates(watch *observers, const effect *name, uint64_t duplicates) {
    (void)name;
    ((listener *)observers)->duplicates += duplicates;
}

static listener listening(void) {
    return (listener){.observers = {.settings.on = UINT32_MAX, .object = hear}};
}

static void assert_objected_once(const listener *heard, retrysim_invariant invariant) {
    assert_int_equal(heard->objections, 1);
    assert_int_equal(heard->last.invariant, invariant);
}

static const scene nowhere = {0};
static effect order = {"order", .index = 0}, charge = {"charge", .index = 1};
static effect *effects[] = {&order, &charge};
static const model shop = {.effects = effects, .effect_count = 2};

/* It asks for orders at places 0 and 1 and a charge at 2; a fallback can make an order at 3. */
static effect_demand asked[] = {{2, 2, 3, false}, {1, 1, 1, false}};
static const demands purchase = {asked, 3};
static const standing_effect first = {.effect = &order, .place = 0},
                             second = {.effect = &order, .place = 1},
                             spare = {.effect = &order, .place = 3, .context = IN_FALLBACK},
                             paid = {.effect = &charge, .place = 2},
                             logged = {.effect = &charge, .place = 4, .context = IN_CLEANUP};

#define SAID(outcome, ...)                                                                         \
    (&(quiet_operation){&shop, &purchase, (const standing_effect *[]){__VA_ARGS__},                \
                        COUNT_OF(((const standing_effect *[]){__VA_ARGS__})), outcome,             \
                        .confirmed = RETRYSIM_UNANSWERED})

static void no_duplicate_effects(void **state) {
    (void)state;
    listener heard = listening();
    no_duplicate_effects_judge(&heard.observers, nowhere,
                               SAID(RETRYSIM_SUCCESS, &first, &spare, &paid), count_duplicates);
    no_duplicate_effects_judge(&heard.observers, nowhere, SAID(RETRYSIM_UNKNOWN, &first, &first),
                               count_duplicates);
    assert_objected_once(&heard, RETRYSIM_NO_DUPLICATE_EFFECTS);
    assert_int_equal(heard.last.reason, RETRYSIM_REASON_SAME_PLACE);
    no_duplicate_effects_judge(&heard.observers, nowhere,
                               SAID(RETRYSIM_DEGRADED, &first, &second, &spare), count_duplicates);
    assert_int_equal(heard.last.reason, RETRYSIM_REASON_MORE_THAN_ASKED);
    assert_int_equal(heard.duplicates, 2);
}

static void honest_outcome(void **state) {
    (void)state;
    listener heard = listening();
    honest_outcome_judge(&heard.observers, nowhere, SAID(RETRYSIM_SUCCESS, &first, &second, &paid));
    honest_outcome_judge(&heard.observers, nowhere, SAID(RETRYSIM_UNKNOWN, &first));
    honest_outcome_judge(&heard.observers, nowhere, SAID(RETRYSIM_FAILED, &logged));
    honest_outcome_judge(&heard.observers, nowhere, SAID(RETRYSIM_FAILED, &paid));
    assert_objected_once(&heard, RETRYSIM_HONEST_OUTCOME);
    heard = listening();
    honest_outcome_judge(&heard.observers, nowhere, SAID(RETRYSIM_SUCCESS, &first, &first, &paid));
    assert_objected_once(&heard, RETRYSIM_HONEST_OUTCOME);
    assert_ptr_equal(heard.last.effect, &order);
}

static void all_or_nothing(void **state) {
    (void)state;
    listener heard = listening();
    heard.observers.settings.all_or_nothing = (const effect *[]){&order, &charge};
    heard.observers.settings.all_or_nothing_count = 2;
    all_or_nothing_judge(&heard.observers, nowhere, SAID(RETRYSIM_FAILED, &first, &paid));
    all_or_nothing_judge(&heard.observers, nowhere, SAID(RETRYSIM_UNKNOWN, &first));
    assert_objected_once(&heard, RETRYSIM_ALL_OR_NOTHING);
    assert_ptr_equal(heard.last.effect, &charge);
}

static void always_answers(void **state) {
    (void)state;
    listener heard = listening();
    for (int said = 0; said < RETRYSIM_OUTCOME_COUNT; said++)
        always_answers_judge(&heard.observers, nowhere, (retrysim_outcome)said);
    assert_objected_once(&heard, RETRYSIM_ALWAYS_ANSWERS);
}

static void no_attempt_at_zero_budget(void **state) {
    (void)state;
    listener heard = listening();
    no_attempt_at_zero_budget_sees_attempt(&heard.observers, nowhere, TIME_NEVER);
    assert_int_equal(heard.observers.exercised, 0);
    no_attempt_at_zero_budget_sees_attempt(&heard.observers, nowhere, 1);
    no_attempt_at_zero_budget_sees_attempt(&heard.observers, nowhere, 0);
    assert_objected_once(&heard, RETRYSIM_NO_ATTEMPT_AT_ZERO_BUDGET);
}

static void timeout_fits_budget(void **state) {
    (void)state;
    listener heard = listening();
    timeout_fits_budget_sees_attempt(&heard.observers, nowhere, 200, 200);
    timeout_fits_budget_sees_attempt(&heard.observers, nowhere, 200, 201);
    assert_objected_once(&heard, RETRYSIM_TIMEOUT_FITS_BUDGET);
}

static void within_budget(void **state) {
    (void)state;
    listener heard = listening();
    within_budget_sees_end(&heard.observers, nowhere, RETRYSIM_REASON_CALL, TIME_NEVER, TIME_NEVER);
    within_budget_sees_end(&heard.observers, nowhere, RETRYSIM_REASON_CALL, 200, 200);
    within_budget_sees_end(&heard.observers, nowhere, RETRYSIM_REASON_CALL, 200, 201);
    assert_objected_once(&heard, RETRYSIM_WITHIN_BUDGET);
}

static void max_requests(void **state) {
    (void)state;
    listener heard = listening();
    heard.observers.settings.max_requests = 3;
    for (uint64_t sent = 1; sent <= 4; sent++)
        max_requests_sees_request(&heard.observers, nowhere, sent);
    assert_objected_once(&heard, RETRYSIM_MAX_REQUESTS);
}

static void degraded_is_labelled(void **state) {
    (void)state;
    listener heard = listening();
    degraded_is_labelled_sees_answer(&heard.observers, nowhere, RETRYSIM_SUCCESS, false);
    degraded_is_labelled_sees_answer(&heard.observers, nowhere, RETRYSIM_DEGRADED, true);
    degraded_is_labelled_sees_answer(&heard.observers, nowhere, RETRYSIM_SUCCESS, true);
    assert_objected_once(&heard, RETRYSIM_DEGRADED_IS_LABELLED);
}

static void recovery_is_bounded(void **state) {
    (void)state;
    listener heard = listening();
    recovery_is_bounded_sees_start(&heard.observers, nowhere, RETRYSIM_REASON_CLEANUP, TIME_LIMIT);
    recovery_is_bounded_sees_start(&heard.observers, nowhere, RETRYSIM_REASON_CLEANUP, TIME_NEVER);
    assert_objected_once(&heard, RETRYSIM_RECOVERY_IS_BOUNDED);
}

static void no_orphan_work(void **state) {
    (void)state;
    listener heard = listening();
    no_orphan_work_sees_start(&heard.observers, nowhere, RETRYSIM_REASON_STEP, 0, false);
    no_orphan_work_sees_start(&heard.observers, nowhere, RETRYSIM_REASON_STEP, IN_CLEANUP, true);
    no_orphan_work_sees_start(&heard.observers, nowhere, RETRYSIM_REASON_STEP, IN_FALLBACK, true);
    assert_objected_once(&heard, RETRYSIM_NO_ORPHAN_WORK);
}

static void recovers_within(void **state) {
    (void)state;
    listener heard = listening();
    heard.observers.settings.recovers_within = SECOND;
    recovers_within_judge(&heard.observers, nowhere, SECOND);
    recovers_within_judge(&heard.observers, nowhere, SECOND + 1);
    assert_objected_once(&heard, RETRYSIM_RECOVERS_WITHIN);
}

static void one_that_is_off_keeps_quiet(void **state) {
    (void)state;
    listener heard = listening();
    heard.observers.settings.on &= ~BIT(RETRYSIM_ALWAYS_ANSWERS);
    always_answers_judge(&heard.observers, nowhere, RETRYSIM_UNANSWERED);
    assert_int_equal(heard.objections, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_duplicate_effects),
        cmocka_unit_test(honest_outcome),
        cmocka_unit_test(all_or_nothing),
        cmocka_unit_test(always_answers),
        cmocka_unit_test(no_attempt_at_zero_budget),
        cmocka_unit_test(timeout_fits_budget),
        cmocka_unit_test(within_budget),
        cmocka_unit_test(max_requests),
        cmocka_unit_test(degraded_is_labelled),
        cmocka_unit_test(recovery_is_bounded),
        cmocka_unit_test(no_orphan_work),
        cmocka_unit_test(recovers_within),
        cmocka_unit_test(one_that_is_off_keeps_quiet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
