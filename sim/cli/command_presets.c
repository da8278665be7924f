#include <stdlib.h>

#include "cli/command.h"

typedef struct presets_job {
    const char *name;
    bool json;
    retrysim_messages *messages;
} presets_job;

static retrysim_status write_presets(const void *context, retrysim_sink sink) {
    const presets_job *job = context;
    return retrysim_presets_write(job->name, job->json, sink, job->messages);
}

static int run_presets(invocation *call) {
    retrysim_messages messages = {0};
    presets_job job = {.name = call->operand_count ? call->operands[0] : NULL,
                       .json = call->style.format == RETRYSIM_FORMAT_JSON,
                       .messages = &messages};
    bool is_done = write_output(call, call->output_path, write_presets, &job);
    succeeded(call, RETRYSIM_OK, &messages);
    return is_done ? EXIT_SUCCESS : call->failure;
}

const command command_presets = {
    .name = "presets",
    .operands = "[NAME[@VERSION]]",
    .summary = "List the settings of real clients and proxies, or print one",
    .about = "`preset: NAME` gives a call the retry behaviour of a real client, and keys beside\n"
             "it override that. With a NAME, this prints the keys that the preset stands for,\n"
             "its source, and where the real thing differs.",
    .examples = "retrysim presets\nretrysim presets istio@1.23\n",
    .most_operands = 1,
    .formats = FORMAT(TEXT) | FORMAT(JSON),
    .run = run_presets,
};
