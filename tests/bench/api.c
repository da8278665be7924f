/* Usage: api load|run|observe|check FILE
 * Prints the least time, in seconds, that the job takes through the C API in half a second of
 * tries. Every job but `load` starts from a loaded scenario. */
#include <stdio.h>
#include <string.h>

#include "clock.h"
#include "retrysim.h"

static void count_event(void *count, const retrysim_event *event) {
    (void)event;
    ++*(uint64_t *)count;
}

static retrysim_status do_job(const char *job, const char *path, const retrysim_scenario *loaded) {
    retrysim_scenario *scenario = NULL;
    retrysim_report *report = NULL;
    uint64_t events = 0;
    retrysim_run_options options = {.no_timeline = true};
    if (strcmp(job, "observe") == 0) options.observer = (retrysim_observer){count_event, &events};

    retrysim_status status;
    if (strcmp(job, "load") == 0)
        status = retrysim_scenario_load_file(path, NULL, &scenario, NULL);
    else if (strcmp(job, "check") == 0)
        status = retrysim_check(loaded, NULL, &report, NULL);
    else
        status = retrysim_run(loaded, &options, &report, NULL);
    retrysim_report_free(report);
    retrysim_scenario_free(scenario);
    return status;
}

int main(int count, char **arguments) {
    retrysim_scenario *scenario;
    if (count != 3 || retrysim_scenario_load_file(arguments[2], NULL, &scenario, NULL)) return 2;
    double least = 1e9, end = clock_seconds() + 0.5;
    for (int tries = 0; tries < 3 || clock_seconds() < end; tries++) {
        double start = clock_seconds();
        if (do_job(arguments[1], arguments[2], scenario) != RETRYSIM_OK) return 2;
        double taken = clock_seconds() - start;
        if (taken < least) least = taken;
    }
    retrysim_scenario_free(scenario);
    printf("%.9f\n", least);
    return 0;
}
