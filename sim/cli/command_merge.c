#include <stdlib.h>

#include "cli/experiment.h"

static int merge_shards(invocation *call, retrysim_shard *shards) {
    for (size_t i = 0; i < call->operand_count; i++) {
        shards[i].name = call->operands[i];
        shards[i].json = read_input(call, shards[i].name, &shards[i].length);
        if (!shards[i].json) return call->failure;
    }
    retrysim_messages messages = {0};
    retrysim_report *report;
    retrysim_status status = retrysim_merge(shards, call->operand_count, &report, &messages);
    return finish_report(call, status, report, &messages);
}

static int run(invocation *call) {
    retrysim_shard *shards = calloc(call->operand_count, sizeof *shards);
    if (!shards) return finish_report(call, RETRYSIM_NO_MEMORY, NULL, NULL);
    int exit_status = merge_shards(call, shards);
    for (size_t i = 0; i < call->operand_count; i++) free((void *)shards[i].json);
    free(shards);
    return exit_status;
}

const command command_merge = {
    .name = "merge",
    .operands = "PART...",
    .summary = "Join the shards of a sweep",
    .about = "Prints what the whole sweep would have printed, from the JSON of its shards in\n"
             "any order. Refuses shards that are missing, repeated, damaged or from another\n"
             "sweep.\n",
    .examples = "retrysim merge part-*.json -o grid.csv\n",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .formats = EXPERIMENT_FORMATS,
    .run = run,
};
