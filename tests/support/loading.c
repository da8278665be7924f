#include "support/loading.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SETTINGS = 16 };

void list_messages(retrysim_messages *messages, char *said, size_t size) {
    said[0] = '\0';
    for (size_t i = 0; i < messages->count; i++) {
        const retrysim_message *each = &messages->items[i];
        (void)snprintf(said + strlen(said), size - strlen(said), "%s:%u:%u: %s: %s\n",
                       each->file ? each->file : "", each->line, each->column,
                       each->is_error ? "error" : "warning", each->text);
    }
    retrysim_messages_clear(messages);
}

bool try_load(loaded *into, const char *yaml, const char *settings) {
    char lines[2048], *rest;
    retrysim_setting each[MOST_SETTINGS];
    retrysim_overrides overrides = {.settings = each};
    (void)snprintf(lines, sizeof lines, "%s", settings ? settings : "");
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *value = line + strcspn(line, "=");
        *value++ = '\0';
        assert_true(overrides.setting_count < MOST_SETTINGS);
        each[overrides.setting_count++] = (retrysim_setting){line, value};
    }

    unload(into);
    retrysim_messages messages = {0};
    retrysim_status status = retrysim_scenario_load_string(yaml, strlen(yaml), "s.yaml", &overrides,
                                                           &into->scenario, &messages);
    assert_int_equal(status, into->scenario ? RETRYSIM_OK : RETRYSIM_BAD_INPUT);
    list_messages(&messages, into->said, sizeof into->said);
    into->model = into->scenario ? &into->scenario->model : NULL;
    return into->scenario != NULL;
}

const model *must_load(loaded *into, const char *yaml, const char *settings) {
    if (!try_load(into, yaml, settings)) fail_msg("%s", into->said);
    return into->model;
}

void unload(loaded *held) {
    retrysim_scenario_free(held->scenario);
    held->scenario = NULL;
    held->model = NULL;
}
