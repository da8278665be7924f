#include <string.h>

#include "document/read.h"
#include "document/write.h"
#include "support/loading.h"

/* What the bytes read as, on one line, or else the messages. */
static const char *reading_of(arena *memory, const char *bytes, size_t length) {
    retrysim_messages messages = {0};
    diagnostics found = {.messages = &messages};
    text out = {0};
    doc_write_inline(&out, doc_read(memory, bytes, length, "d", &found));
    char said[1024];
    list_messages(&messages, said, sizeof said);
    const char *result = arena_string(memory, *said ? said : text_string(&out));
    text_finish(&out);
    return result;
}

#define READING(bytes) reading_of(&memory, bytes, sizeof(bytes) - 1)

static void every_saved_form_reads_the_same(void **state) {
    (void)state;
    arena memory = {0};
    assert_string_equal(READING("\xEF\xBB\xBF---\r\na:\r\n  - b\r\n...\r\n"), "{a: [b]}");
    assert_string_equal(READING("\xFF\xFE"
                                "a\0:\0 \0[\0b\0]\0"),
                        "{a: [b]}");
    assert_string_equal(READING("{\n\t\"a\": [\"b\"]\n}"), "{a: [b]}");
    assert_string_equal(READING("a: [b]\n---\n"), "{a: [b]}");
    arena_free(&memory);
}

static void own_keys_beat_merged_ones(void **state) {
    (void)state;
    arena memory = {0};
    assert_string_equal(READING("[&a {p: 1, q: 1}, &b {q: 2, r: 2}, {<<: [*a, *b], p: 3}]"),
                        "[{p: 1, q: 1}, {q: 2, r: 2}, {q: 1, r: 2, p: 3}]");
    arena_free(&memory);
}

static void bad_documents_name_place_and_cause(void **state) {
    (void)state;
    arena memory = {0};
    assert_contains(READING("a: 1\nb: 2\na: 3\n"), "d:3:1: error: duplicate key `a`, first given");
    assert_contains(READING("a:\n\tb: 1\n"), "d:2:1: error: found a tab");
    assert_contains(READING("a: 1\n---\nb: 2\n"), "d:3:1: error: a second YAML document");
    assert_contains(READING("# nothing\n"), "empty");
    assert_contains(READING("a: 1\nb: \0\n"), "d:2:4: error: found a NUL byte");
    assert_contains(READING("a: \"x\\0y\""), "NUL");
    assert_contains(READING("a: caf\xE9\n"), "UTF-8");
    assert_contains(READING("a: &x [*x]"), "inside its own anchor");
    assert_contains(READING("a: *x"), "no anchor");
    assert_contains(READING("a: {{ value }}"), "template");
    assert_contains(READING("a: !include b"), "`!include` is not supported");
    assert_contains(READING("<<: 5"), "`<<` takes a mapping");
    assert_contains(READING("a:\u00a0b\nc: d\n"), "no-break space");
    arena_free(&memory);
}

static void limits_count_aliases_as_written_out(void **state) {
    (void)state;
    arena memory = {0};
    text wide = {0}, deep = {0}, nested = {0};
    text_add(&wide, "- &0 [x]\n");
    text_add(&deep, "- &0 [x]\n");
    for (int i = 1; i < 70; i++) {
        text_format(&wide, "- &%d [*%d, *%d]\n", i, i - 1, i - 1);
        text_format(&deep, "- &%d [*%d]\n", i, i - 1);
    }
    text_repeat(&nested, "[", 100000);
    text long_text = {0};
    text_add(&long_text, "- &a ");
    text_repeat(&long_text, "x", 1 << 20);
    text_repeat(&long_text, "\n- *a", 200);
    assert_contains(reading_of(&memory, long_text.bytes, long_text.length), "aliases written out");
    text_finish(&long_text);
    assert_contains(reading_of(&memory, wide.bytes, wide.length), "1000000 keys and values");
    assert_contains(reading_of(&memory, deep.bytes, deep.length), "64 levels");
    assert_contains(reading_of(&memory, nested.bytes, nested.length), "64 levels");
    text_finish(&wide);
    text_finish(&deep);
    text_finish(&nested);
    arena_free(&memory);
}

static void any_text_stays_text(void **state) {
    (void)state;
    arena memory = {0};
    char long_text[2000] = "";
    memset(long_text, 'k', sizeof long_text - 1);
    const char *const texts[] = {
        "",     "null",    "~",       "No",          "1e3", "- a",          "a: b",
        "a #b", " a",      "a ",      "*a",          "<<",  "{a}",          "a, b",
        "\"\\", "a\nb: c", "\x1b[0m", "a\u2028b: c", "---", "\u6ce8\u6587", long_text};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        doc_node *root = doc_map(&memory), *value = doc_text(&memory, texts[i]);
        doc_put(&memory, root, texts[i], doc_remark(&memory, value, texts[i]));
        doc_comment(&memory, value, texts[i]);
        text out = {0};
        doc_write(&out, root);
        diagnostics found = {0};
        const doc_node *back = doc_read(&memory, out.bytes, out.length, "d", &found);
        if (found.status != RETRYSIM_OK || doc_count(back) != 1) fail_msg("%s", out.bytes);
        assert_string_equal(doc_key(back, 0), texts[i]);
        assert_string_equal(doc_string(doc_item(back, 0)), texts[i]);
        text_finish(&out);
    }
    arena_free(&memory);
}

static void short_maps_take_one_line(void **state) {
    (void)state;
    arena memory = {0};
    doc_node *root = doc_map(&memory);
    doc_node *steps = doc_put_at(&memory, root, "services.api.steps", doc_list(&memory));
    doc_append(&memory, steps, doc_map(&memory));
    doc_append(&memory, steps, doc_comment(&memory, doc_map(&memory), "the slow one"));
    doc_put_at(&memory, steps, "0.work", doc_duration(&memory, 20 * MILLISECOND));
    doc_put_at(&memory, steps, "1.call", doc_text(&memory, "yes"));
    doc_put_at(&memory, steps, "1.attempts", doc_remark(&memory, doc_integer(&memory, 3), "why"));
    text out = {0};
    doc_write(&out, root);
    assert_string_equal(out.bytes, "services:\n"
                                   "  api:\n"
                                   "    steps:\n"
                                   "      - {work: 20ms}\n"
                                   "      # the slow one\n"
                                   "      - call: \"yes\"\n"
                                   "        attempts: 3  # why\n");
    assert_string_equal(doc_string(doc_at(root, "services.api.steps.1.attempts")), "3");
    assert_null(doc_at(root, "services.api.steps.2"));
    text_finish(&out);
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saved_form_reads_the_same),
        cmocka_unit_test(own_keys_beat_merged_ones),
        cmocka_unit_test(bad_documents_name_place_and_cause),
        cmocka_unit_test(limits_count_aliases_as_written_out),
        cmocka_unit_test(any_text_stays_text),
        cmocka_unit_test(short_maps_take_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
