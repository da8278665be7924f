#include "cli/command.h"

static retrysim_status send_schema(const void *context, retrysim_sink sink) {
    (void)context;
    return retrysim_schema_write(sink);
}

static int schema(invocation *call) {
    return write_output(call, call->output_path, send_schema, NULL) ? 0 : call->failure;
}

const command command_schema = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of scenarios, for editors",
    .about = "Prints the JSON Schema of the scenario language. An editor that uses the YAML\n"
             "language server then completes and checks any file that starts with\n"
             "`# yaml-language-server: $schema=retrysim.schema.json`.\n",
    .examples = "retrysim schema -o retrysim.schema.json\n",
    .run = schema,
};
