/* What the commands that run experiments have in common. */
#ifndef CLI_EXPERIMENT_H
#define CLI_EXPERIMENT_H

#include "cli/command.h"

#define EXPERIMENT_FORMATS                                                                         \
    (FORMAT(TEXT) | FORMAT(JSON) | FORMAT(CSV) | FORMAT(MARKDOWN) | FORMAT(HTML))

/* clang-format off */
#define OPTION_JOBS {"jobs", "N", "threads to use (default: one on each core)"}
#define OPTION_METRIC {"metric", "PATH", "a figure of the run's report, or load; may be repeated"}
#define OPTION_VARY {"vary", "PATH=VALUES", "A,B,C or FIRST..LAST:STEP or FIRST..LAST:xFACTOR; may be repeated"}
/* clang-format on */

typedef struct repeated_option {
    const char *values[64];
} repeated_option;

/* Every value of an option that may be repeated. `out` borrows `store`. */
bool option_list(const invocation *call, const char *name, repeated_option *store,
                 retrysim_strings *out);

/* Reads --seed, --seeds, --jobs and --metric, whose values `out` borrows from `metrics`. */
bool experiment_options(invocation *call, repeated_option *metrics,
                        retrysim_experiment_options *out);

#endif
