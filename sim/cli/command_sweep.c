#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/experiment.h"

static bool read_shard(const char *given, retrysim_sweep_options *options) {
    if (!given) return true;
    char *end;
    unsigned long shard = strtoul(given, &end, 10);
    unsigned long count = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > count || count > RETRYSIM_MOST_CELLS) {
        complain("--shard takes I/N, with I from 1 to N, such as 2/8, and not `%s`", given);
        return false;
    }
    options->shard = (uint32_t)shard;
    options->shard_count = (uint32_t)count;
    return true;
}

/* Not a pipe or a device, nor a name such as /dev/stdout that leads to a file through one. */
static bool is_plain_file(const char *path) {
    struct stat facts;
    if (!path || !strcmp(path, "-")) return false;
    if (!strncmp(path, "/dev/fd/", strlen("/dev/fd/")) ||
        !strncmp(path, "/dev/std", strlen("/dev/std")))
        return false;
    return stat(path, &facts) == 0 ? S_ISREG(facts.st_mode) : errno == ENOENT;
}

/* Finished cells go in a hidden file beside the output, or else beside the scenario. */
static bool choose_prefix(const invocation *call, char *prefix, size_t size) {
    const char *folder = option_text(call, "resume-dir");
    const char *beside = is_plain_file(call->output_path) ? call->output_path : call->operands[0];
    if (option_given(call, "no-resume") || (!folder && !is_plain_file(beside))) return false;
    const char *slash = strrchr(beside, '/');
    if (folder)
        snprintf(prefix, size, "%s/retrysim-sweep-", *folder ? folder : ".");
    else
        snprintf(prefix, size, "%.*s.retrysim-sweep-", slash ? (int)(slash + 1 - beside) : 0,
                 beside);
    return true;
}

static void settle_journal(const retrysim_journal *journal, bool is_written) {
    if (!*journal->path) return;
    if (journal->resumed)
        remark("Resumed with %" PRIu64 " finished cell%s.", journal->resumed,
               journal->resumed == 1 ? "" : "s");
    if (is_written && !journal->missing)
        remove(journal->path);
    else
        remark("The finished cells are kept in %s. Run the same command again to go on.",
               journal->path);
}

static int run(invocation *call) {
    repeated_option metrics, axes;
    retrysim_sweep_options options = {0};
    if (!experiment_options(call, &metrics, &options.experiment) ||
        !option_list(call, "vary", &axes, &options.vary) ||
        !read_shard(option_text(call, "shard"), &options))
        return call->failure;
    /* Only JSON can be merged. */
    if (options.shard_count && !option_given(call, "format"))
        call->style.format = RETRYSIM_FORMAT_JSON;

    retrysim_scenario *scenario = load_scenario(call, call->operands[0]);
    if (!scenario) return call->failure;
    retrysim_journal journal = {0};
    char prefix[sizeof journal.path];
    journal.prefix = prefix;
    if (choose_prefix(call, prefix, sizeof prefix)) options.journal = &journal;

    retrysim_messages messages = {0};
    retrysim_report *report;
    retrysim_status status = retrysim_sweep(scenario, &options, &report, &messages);
    retrysim_scenario_free(scenario);
    bool is_written = succeeded(call, status, &messages) &&
                      write_report(call, call->output_path, report, call->style);
    int exit_status = is_written ? (int)retrysim_report_verdict(report) : call->failure;
    retrysim_report_free(report);
    settle_journal(&journal, is_written);
    return exit_status;
}

const command command_sweep = {
    .name = "sweep",
    .operands = "FILE",
    .summary = "Run a grid of settings on all cores",
    .about = "Runs every combination of the --vary values on the same seeds. The output is the\n"
             "same for any --jobs, and for shards that `merge` joins. If a sweep is stopped or\n"
             "killed, the same command goes on from the cells that were finished.\n",
    .examples = "retrysim sweep storm.yaml --vary workload.rate=100/s..300/s:50/s --seeds 10\n"
                "retrysim sweep shop.yaml --vary services.web.steps.db.attempts=1..4 -o grid.csv\n"
                "retrysim sweep shop.yaml --vary latency=1ms..1s:x2 --shard 2/8 -o part-2.json\n",
    .least_operands = 1,
    .most_operands = 1,
    .shared = TAKES_SCENARIO,
    .formats = EXPERIMENT_FORMATS,
    .options =
        (const command_option[]){
            OPTION_VARY,
            {"seeds", "N", "seeds to run in each cell (default: 1)"},
            OPTION_METRIC,
            OPTION_JOBS,
            {"shard", "I/N", "run only part I of N, and print it as JSON for merge"},
            {"resume-dir", "DIR", "keep finished cells here, and not beside the output or FILE"},
            {"no-resume", NULL, "neither keep finished cells nor use any that were kept"},
            {0},
        },
    .run = run,
};
