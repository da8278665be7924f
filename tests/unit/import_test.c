/* The C API of import and the presets. What each format becomes is tested from the command line. */
#include <string.h>

#include "core/text.h"
#include "import/properties.h"
#include "import/spring.h"
#include "support/support.h"

#define GRPC "{methodConfig: [{name: [{service: a.B}], timeout: 2s, waitForReady: true}]}"

static bool refuse_output(void *context, const char *bytes, size_t length) {
    (void)context, (void)bytes, (void)length;
    return false;
}

static void an_import_is_a_scenario_and_its_notes_are_warnings(void **state) {
    (void)state;
    retrysim_import_input input = {"grpc.json", GRPC " and what is past the length", strlen(GRPC)};
    retrysim_messages messages = {0};
    text out = {0};
    assert_int_equal(retrysim_import(&input, 1, NULL, text_as_sink(&out), &messages), RETRYSIM_OK);
    assert_int_equal(messages.count, 1);
    assert_false(messages.items[0].is_error);
    assert_string_equal(messages.items[0].file, "grpc.json");
    assert_int_equal(messages.items[0].column, strstr(input.text, "waitForReady") - input.text + 1);

    retrysim_report *report = run_yaml(text_string(&out), NULL);
    assert_path(report, "calls.client.a-B.granted_ms", "[2000]");
    retrysim_report_free(report);
    retrysim_messages_clear(&messages);
    text_finish(&out);
}

static void bad_input_writes_nothing(void **state) {
    (void)state;
    retrysim_import_input inputs[] = {{"good.json", GRPC, strlen(GRPC)}, {"bad.json", "{", 1}};
    retrysim_import_options unknown_route = {.route = "other"};
    text out = {0};
    retrysim_sink sink = text_as_sink(&out);
    assert_int_equal(retrysim_import(inputs, 2, NULL, sink, NULL), RETRYSIM_BAD_INPUT);
    assert_int_equal(retrysim_import(inputs, 1, &unknown_route, sink, NULL), RETRYSIM_BAD_INPUT);
    assert_int_equal(retrysim_import(NULL, 0, NULL, sink, NULL), RETRYSIM_BAD_INPUT);
    assert_int_equal(retrysim_presets_write("other", false, sink, NULL), RETRYSIM_BAD_INPUT);
    assert_int_equal(out.length, 0);
}

static void a_sink_that_fails_is_an_io_error(void **state) {
    (void)state;
    retrysim_import_input input = {"grpc.json", GRPC, strlen(GRPC)};
    retrysim_sink full = {refuse_output, NULL};
    assert_int_equal(retrysim_import(&input, 1, NULL, full, NULL), RETRYSIM_IO_ERROR);
    assert_int_equal(retrysim_presets_write(NULL, true, full, NULL), RETRYSIM_IO_ERROR);
}

static void spring_durations(void **state) {
    (void)state;
    static const struct {
        const char *written;
        nanos milliseconds; /* -1 for what is no duration */
    } cases[] = {{"100", 100},       {"2s", 2000},      {"1m", 60000}, {"PT0.25S", 250},
                 {"pt1m30s", 90000}, {"P1D", 86400000}, {"PT", -1},    {"PT-1S", -1},
                 {"-5", -1},         {"", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nanos value = -MILLISECOND;
        spring_parse_duration(cases[i].written, &value);
        if (value != cases[i].milliseconds * MILLISECOND) fail_msg("%s", cases[i].written);
    }
}

static void properties_follow_javas_rules(void **state) {
    (void)state;
    const char *source = "! comment \\\na=1\rb : x\\\r\n   y\n\n c\\ d 3\ne\n#---\na=2\\";
    arena memory = {0};
    diagnostics found = {0};
    const doc_node *documents = properties_read(&memory, source, strlen(source), "p", &found);
    assert_int_equal(doc_count(documents), 2);
    assert_string_equal(doc_string(doc_at(documents, "0.a")), "1");
    assert_string_equal(doc_string(doc_at(documents, "0.b")), "xy");
    assert_string_equal(doc_string(doc_at(documents, "0.c d")), "3");
    assert_int_equal(doc_at(documents, "0.c d")->where.line, 6);
    assert_true(doc_is(doc_at(documents, "0.e"), DOC_NULL));
    assert_string_equal(doc_string(doc_at(documents, "1.a")), "2");
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_is_a_scenario_and_its_notes_are_warnings),
        cmocka_unit_test(bad_input_writes_nothing),
        cmocka_unit_test(a_sink_that_fails_is_an_io_error),
        cmocka_unit_test(spring_durations),
        cmocka_unit_test(properties_follow_javas_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
