#include "document/write.h"
#include "experiments/range.h"
#include "support/support.h"

/* The values as a YAML list, or the error. */
static void expand(const char *range, text *out) {
    arena memory = {0};
    retrysim_messages messages = {0};
    diagnostics found = {&messages, RETRYSIM_OK};
    doc_node *values = doc_list(&memory);
    assert_true(is_range(range));
    if (range_expand(range, values, &memory, (origin){0}, &found))
        doc_write_inline(out, values);
    else
        text_add(out, messages.items[0].text);
    retrysim_messages_clear(&messages);
    arena_free(&memory);
}

static void ranges_give_their_values_or_say_what_is_wrong(void **state) {
    (void)state;
    static const struct {
        const char *range, *expected;
    } cases[] = {
        {"1..4", "[1, 2, 3, 4]"},
        {"3..3", "[3]"},
        {"1..10:4", "[1, 5, 9]"},
        {"0.1..0.3:0.1", "[0.1, 0.2, 0.3]"},
        {"1..16:x2", "[1, 2, 4, 8, 16]"},
        {"1..4:x1.3", "[1, 2, 3, 4]"},
        {"1.0..2.25:x1.5", "[1, 1.5, 2.25]"},
        {"0..1s:250ms", "[0, 250ms, 500ms, 750ms, 1s]"},
        {"10 ms .. 1 s : x10", "[10ms, 100ms, 1s]"},
        {"-1s..1s:1s", "[-1s, 0, 1s]"},
        {"0..30%:10%", "[0%, 10%, 20%, 30%]"},
        {"0.1%..10%:x10", "[0.1%, 1%, 10%]"},
        {"100/s..200/s:50/s", "[100/s, 150/s, 200/s]"},
        {"60/m..3/s:1/s", "[60/m, 120/m, 180/m]"},
        {"5..1", "runs backwards"},
        {"1s..5s", "needs a step"},
        {"1..5s:1s", "`1` needs a unit"},
        {"1..5:0", "`0` is not a step above 0"},
        {"1..5:x1", "`x1` is not a factor above 1"},
        {"0..5:x2", "must start above 0"},
        {"1%..5%:1", "`1` needs a % sign"},
        {"1..1e9", "more than 250000 values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text got = {0};
        expand(cases[i].range, &got);
        assert_contains(text_string(&got), cases[i].expected);
        text_finish(&got);
    }
}

static void names_with_dots_are_no_ranges(void **state) {
    (void)state;
    assert_false(is_range("../trace.csv"));
    assert_false(is_range("2024/../trace.csv"));
    assert_false(is_range("1.5s"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_give_their_values_or_say_what_is_wrong),
        cmocka_unit_test(names_with_dots_are_no_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
