#include "cli/command.h"

static int explain(invocation *call) {
    retrysim_scenario *scenario = load_scenario(call, call->operands[0]);
    if (!scenario) return call->failure;
    retrysim_report *report = NULL;
    retrysim_status status = retrysim_explain(scenario, &report);
    retrysim_scenario_free(scenario);
    bool objects =
        report && option_given(call, "strict") && retrysim_report_length(report, "findings");
    int exit_status = finish_report(call, status, report, NULL);
    return exit_status == RETRYSIM_PASSED && objects ? RETRYSIM_NOT_PASSED : exit_status;
}

static const command_option options[] = {
    {"strict", NULL, "exit with 1 if there is any finding"},
    {0},
};

const command command_explain = {
    .name = "explain",
    .operands = "FILE",
    .summary = "Work out the worst time and load, and settings that do not fit",
    .about = "Reads the scenario without running it. For one operation it gives the most\n"
             "requests that each service can get and the longest that each call can take,\n"
             "and it points at the budgets, timeouts and keys that do not fit together.",
    .examples = "retrysim explain checkout.yaml\n"
                "retrysim explain checkout.yaml --strict --format markdown\n",
    .least_operands = 1,
    .most_operands = 1,
    .shared = TAKES_VARIANT | TAKES_SET,
    .formats = FORMAT(TEXT) | FORMAT(JSON) | FORMAT(MARKDOWN) | FORMAT(HTML),
    .options = options,
    .run = explain,
};
