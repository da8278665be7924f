#include "document/values.h"

#include "document/timestamp.h"
#include "document/words.h"
#include "support/support.h"

static void durations_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *typed;
        nanos want;
    } cases[] = {
        {"0", 0},
        {"1ns", 1},
        {"1.5us", 1500},
        {"2\u00b5s", 2000},
        {"500 ms", 500 * MILLISECOND},
        {"500\u00a0MS", 500 * MILLISECOND},
        {".25s", 250 * MILLISECOND},
        {"0.1s", 100 * MILLISECOND},
        {"2 Seconds", 2 * SECOND},
        {"1_000ms", SECOND},
        {"1e3ms", SECOND},
        {"1m30s", 90 * SECOND},
        {"1h 1m 1s", 3661 * SECOND},
        {"0.5d", 43200 * SECOND},
        {"4000000000.000000001s", 4000000000 * SECOND + 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nanos got = -1;
        if (parse_duration(cases[i].typed, &got) || got != cases[i].want)
            fail_msg("%s gave %lld", cases[i].typed, (long long)got);
    }
}

static void bad_durations_name_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"5", "needs a unit"},      {"1,5s", "comma"},          {"-1s", "negative"},
        {"1m30", "not a duration"}, {"1s1m", "not a duration"}, {"5 parsecs", "not a duration"},
        {"", "not a duration"},     {"53400d", "146 years"},    {"1e400s", "146 years"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nanos ignored;
        const char *problem = parse_duration(cases[i][0], &ignored);
        assert_contains(problem ? problem : cases[i][0], cases[i][1]);
    }
}

static void formatted_durations_read_back(void **state) {
    (void)state;
    assert_string_equal(format_duration(1500 * MILLISECOND).text, "1.5s");
    assert_string_equal(format_duration(100 * MILLISECOND).text, "100ms");
    assert_string_equal(format_duration(-7200 * SECOND).text, "-2h");
    assert_string_equal(format_duration(90 * SECOND).text, "90s");
    assert_string_equal(format_duration(TIME_NEVER).text, "forever");
    for (nanos value = TIME_LIMIT; value; value /= 3) {
        nanos back = 0;
        assert_null(parse_signed_duration(format_duration(-value).text, &back));
        assert_true(back == -value);
    }
}

static void counts_shares_and_rates(void **state) {
    (void)state;
    uint64_t count = 0;
    assert_true(!parse_count("1e6", &count) && count == 1000000);
    assert_true(!parse_count("010", &count) && count == 10);
    assert_true(!parse_count("18446744073709551615", &count) && count == UINT64_MAX);
    assert_contains(parse_count("18446744073709551616", &count), "too large");
    assert_contains(parse_count("1.5", &count), "whole");
    assert_contains(parse_count("10.000", &count), "thousands");

    double share = 0;
    assert_true(!parse_share("10 %", &share) && share == 0.1);
    assert_true(!parse_share("99.9%", &share) && share == 0.999);
    assert_true(!parse_ratio("150%", &share) && share == 1.5);
    assert_contains(parse_share("10", &share), "% sign");

    nanos period = 0;
    assert_true(!parse_rate("15 per minute", &share, &period) && share == 15);
    assert_true(period == 60 * SECOND);
    assert_true(!parse_rate("5/100ms", &share, &period) && period == 100 * MILLISECOND);
    assert_contains(parse_rate("100", &share, &period), "needs a unit");
    assert_contains(parse_rate("1/0s", &share, &period), "not a rate");
}

static void flags_and_statuses(void **state) {
    (void)state;
    bool flag = false;
    assert_true(!parse_bool("Yes", &flag) && flag);
    assert_true(!parse_bool("OFF", &flag) && !flag);
    assert_non_null(parse_bool("1", &flag));
    uint16_t status = 0;
    assert_true(!parse_status("deadline-exceeded", &status) && status == 4);
    assert_true(!parse_status("599", &status) && status == 599);
    assert_non_null(parse_status("17", &status));
    assert_non_null(parse_status("66039", &status)); /* 503 in 16 bits */
}

static void timestamps_count_from_1970(void **state) {
    (void)state;
    /* 10,957 days to 2000, then 31 + 29 to the first of March. */
    const nanos noon = ((10957 + 60) * INT64_C(86400) + 43200) * SECOND + 500 * MILLISECOND;
    static const char *const spellings[] = {
        "2000-03-01T12:00:00.5Z",       "2000-03-01 13:30:00,500 +01:30",
        "2000/03/01 12:00:00.5 PM",     "01.03.2000 12:00:00.5",
        "Mar 1, 2000 @ 12:00:00.500",   "01/03/2000 12:00:00.5",
        "01/Mar/2000:07:00:00.5 -0500", "Wed, 1 Mar 2000 12:00:00.5 GMT"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        timestamp stamp;
        nanos got = 0;
        if (!parse_timestamp(spellings[i], &stamp) || !timestamp_instant(stamp, DAY_FIRST, &got) ||
            got != noon)
            fail_msg("%s gave %lld", spellings[i], (long long)got);
    }
}

static const char *nearest_of_three(const char *typed) {
    nearest_word search = {.typed = typed};
    nearest_offer(&search, "timeout");
    nearest_offer(&search, "idle_timeout");
    nearest_offer(&search, "retries");
    return search.best ? search.best : "";
}

static void only_near_words_are_suggested(void **state) {
    (void)state;
    assert_string_equal(nearest_of_three("tiemout"), "timeout");
    assert_string_equal(nearest_of_three("idleTimout"), "idle_timeout");
    assert_string_equal(nearest_of_three("max_retries"), "retries");
    assert_string_equal(nearest_of_three("budget"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_exact),
        cmocka_unit_test(bad_durations_name_their_cause),
        cmocka_unit_test(formatted_durations_read_back),
        cmocka_unit_test(counts_shares_and_rates),
        cmocka_unit_test(flags_and_statuses),
        cmocka_unit_test(timestamps_count_from_1970),
        cmocka_unit_test(only_near_words_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
