/* A scenario, and after a NUL the file that it names. What loads is run and checked briefly. */
#include <string.h>

#include "core/text.h"
#include "fuzz/fuzz.h"
#include "report/report.h"
#include "scenario/scenario.h"

enum { MOST_OPERATIONS = 12, MOST_EVENTS = 2000, MOST_REQUESTS = 100, MOST_VARIANTS = 2 };

static bool stop_at_once(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

typedef struct watch {
    uint64_t events;
    int64_t time_ns;
} watch;

static void watch_event(void *context, const retrysim_event *event) {
    watch *seen = context;
    require(event->time_ns >= seen->time_ns, "time only goes forward", NULL);
    *seen = (watch){seen->events + 1, event->time_ns};
}

/* Cuts its workloads short. NULL if the run was still too long to repeat. */
static retrysim_report *short_run(retrysim_scenario *scenario) {
    for (uint32_t i = 0; i < scenario->model.workload_count; i++) {
        workload *load = &scenario->model.workloads[i];
        if (load->operations > MOST_OPERATIONS) load->operations = MOST_OPERATIONS;
    }
    watch seen = {0};
    retrysim_run_options options = {
        .digest = true, .observer = {watch_event, &seen}, .progress = {stop_at_once, NULL}};
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    if (!accepted(retrysim_run(scenario, &options, &report, &messages), &messages)) return NULL;
    if (seen.events <= MOST_EVENTS) return report;
    retrysim_report_free(report);
    return NULL;
}

static void require_same_once_written(const retrysim_scenario *scenario,
                                      const retrysim_report *report) {
    text yaml = {0};
    require(retrysim_scenario_write(scenario, text_as_sink(&yaml)) == RETRYSIM_OK,
            "the scenario is written", NULL);
    retrysim_scenario *copy = load_own_output(text_string(&yaml));
    retrysim_report *again = short_run(copy);
    require(again && strcmp(retrysim_report_string(report, "digest"),
                            retrysim_report_string(again, "digest")) == 0,
            "what was written runs the same", NULL);
    retrysim_report_free(again);
    retrysim_scenario_free(copy);
    text_finish(&yaml);
}

static void short_check(const retrysim_scenario *scenario) {
    uint32_t one = 1;
    retrysim_check_options options = {
        .max_faults = &one, .seeds = 1, .max_states = 100, .progress = {stop_at_once, NULL}};
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    if (accepted(retrysim_check(scenario, &options, &report, &messages), &messages))
        write_and_free(report);
}

static bool is_small(const retrysim_report *explained) {
    const char *name;
    json_t *requests;
    json_object_foreach(value_at(explained->document, "worst.requests"), name, requests) {
        if (!json_is_number(requests) || json_number_value(requests) > MOST_REQUESTS) return false;
    }
    return true;
}

static void exercise(retrysim_scenario *scenario) {
    retrysim_report *report = NULL;
    require(retrysim_explain(scenario, &report) == RETRYSIM_OK, "it is explained", NULL);
    bool is_quick_to_check = is_small(report);
    write_and_free(report);
    if (!(report = short_run(scenario))) return;
    require_same_once_written(scenario, report);
    write_and_free(report);
    if (is_quick_to_check) short_check(scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    piece pieces[2] = {0};
    split_input(data, size, pieces, 2);
    named_file = pieces[1];
    retrysim_scenario *scenario, *variant;
    retrysim_messages messages = {0};
    if (!accepted(retrysim_scenario_load_string(pieces[0].bytes, pieces[0].length, "input.yaml",
                                                NULL, &scenario, &messages),
                  &messages))
        return 0;
    exercise(scenario);
    for (size_t i = 0; i < retrysim_scenario_variant_count(scenario) && i < MOST_VARIANTS; i++) {
        retrysim_overrides overrides = {.variant = retrysim_scenario_variant_name(scenario, i)};
        if (accepted(retrysim_scenario_derive(scenario, &overrides, &variant, &messages),
                     &messages))
            retrysim_scenario_free(variant);
    }
    retrysim_scenario_free(scenario);
    return 0;
}
