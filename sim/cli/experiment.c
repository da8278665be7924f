#include "cli/experiment.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

bool option_list(const invocation *call, const char *name, repeated_option *store,
                 retrysim_strings *out) {
    *out = (retrysim_strings){store->values, 0};
    size_t cursor = 0;
    for (const char *value; (value = option_next(call, name, &cursor));) {
        if (out->count == sizeof store->values / sizeof store->values[0]) {
            complain("--%s is given more than %zu times", name, out->count);
            return false;
        }
        store->values[out->count++] = value;
    }
    return true;
}

/* Each run needs the memory that the last one freed. Handing it back to the kernel in between
 * costs a sixth of the time, and makes the threads wait for one another. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

static bool protect(void *call, const char *path) {
    return protect_input(call, path);
}

bool experiment_options(invocation *call, repeated_option *metrics,
                        retrysim_experiment_options *out) {
    keep_freed_memory();
    uint64_t seeds = 0, jobs = 0;
    if (!option_number(call, "seeds", 1, RETRYSIM_MOST_SEEDS, &seeds) ||
        !option_number(call, "jobs", 1, RETRYSIM_MOST_JOBS, &jobs))
        return false;
    *out = (retrysim_experiment_options){.seed = call->seed,
                                         .seeds = (uint32_t)seeds,
                                         .jobs = (unsigned)jobs,
                                         .progress = watch_progress(),
                                         .accept_input = protect,
                                         .input_context = call};
    return option_list(call, "metric", metrics, &out->metrics);
}
