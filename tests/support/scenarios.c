#include "support/support.h"

#include <string.h>

retrysim_scenario *load_yaml(const char *yaml, const char *variant) {
    retrysim_scenario *scenario = NULL;
    retrysim_messages messages = {0};
    retrysim_overrides overrides = {.variant = variant};
    assert_succeeded(retrysim_scenario_load_string(yaml, strlen(yaml), "test.yaml", &overrides,
                                                   &scenario, &messages),
                     &messages);
    return scenario;
}

retrysim_report *run_yaml(const char *yaml, const char *variant) {
    retrysim_scenario *scenario = load_yaml(yaml, variant);
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    assert_succeeded(retrysim_run(scenario, NULL, &report, &messages), &messages);
    retrysim_scenario_free(scenario);
    return report;
}
