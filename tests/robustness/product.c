#include <stdlib.h>

#include "robustness/jobs.h"

static bool write_to_stream(void *stream, const char *bytes, size_t length) {
    return fwrite(bytes, 1, length, stream) == length;
}

void product_start(product *made) {
    *made = (product){0};
    made->stream = open_memstream(&made->written, &made->written_length);
    if (!made->stream) abort();
    made->sink = (retrysim_sink){write_to_stream, made->stream};
}

char *product_finish(product *made) {
    retrysim_style json = {.format = RETRYSIM_FORMAT_JSON};
    (void)fprintf(made->stream, "\nstatus %d\n", made->status);
    retrysim_messages_write(&made->messages, (retrysim_style){0}, made->sink);
    if (made->scenario && !made->report) {
        /* What a scenario means shows in its run. */
        retrysim_run_options options = {.digest = true, .no_timeline = true};
        retrysim_scenario_write(made->scenario, made->sink);
        retrysim_run(made->scenario, &options, &made->report, NULL);
    }
    if (made->report) retrysim_report_write(made->report, json, made->sink);

    retrysim_messages_clear(&made->messages);
    retrysim_scenario_free(made->scenario);
    retrysim_report_free(made->report);
    if (fclose(made->stream) != 0) abort();
    return made->written;
}
