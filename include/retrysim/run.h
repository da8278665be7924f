/* Running a scenario, with its own retry settings or with your retry code in their place. */
#ifndef RETRYSIM_RUN_H
#define RETRYSIM_RUN_H

#include "events.h"
#include "report.h"
#include "scenario.h"

RETRYSIM_BEGIN

/* What a caller knows when an attempt has not succeeded. */
typedef struct retrysim_retry_question {
    uint32_t attempt; /* the one that ended, from 1 */
    retrysim_result result;
    uint16_t status;
    int64_t elapsed_ns;     /* since the call started */
    int64_t remaining_ns;   /* RETRYSIM_NEVER with no deadline */
    int64_t retry_after_ns; /* 0 if the reply asked for no wait */
    int64_t last_wait_ns;
    uint64_t random; /* seeded bits, for jitter */
} retrysim_retry_question;

#define RETRYSIM_GIVE_UP (-1)

/* Stands in for a call's `attempts`, `retry_on`, `backoff`, `retry_after` and budget checks.
 * `decide` returns the wait before the next attempt in nanoseconds, or RETRYSIM_GIVE_UP. It must
 * go by the question alone, since a check asks in any order. */
typedef struct retrysim_retry_code {
    const char *call; /* SERVICE.STEP, as under `calls` in the report */
    int64_t (*decide)(void *context, const retrysim_retry_question *question);
    void *context;
} retrysim_retry_code;

/* {0}, or NULL in its place, gives the defaults. */
typedef struct retrysim_run_options {
    const uint64_t *seed; /* NULL for the scenario's own */
    bool digest;
    uint64_t operation;   /* of a workload: the one whose timeline the report holds, from 1 */
    bool no_timeline;     /* a smaller report, made sooner */
    retrysim_sink events; /* gets every event, or those of `operation`, as a line of JSON */
    retrysim_observer observer;
    retrysim_progress progress;
    const retrysim_retry_code *retry_code;
    size_t retry_code_count;
} retrysim_run_options;

/* The report is independent of the scenario. On failure *out is NULL. */
retrysim_status retrysim_run(const retrysim_scenario *scenario, const retrysim_run_options *options,
                             retrysim_report **out, retrysim_messages *messages);

RETRYSIM_END
#endif
