/* The basic build of the engine (see builds.h), and which scenarios it can run: any workload,
 * queues, replicas, effects, timeouts, retries with any backoff, and most faults. */
#define IS_BASIC_BUILD

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "engine/aftermath.c"
#include "engine/attempt.c"
#include "engine/call.c"
#include "engine/frames.c"
#include "engine/handler.c"
#include "engine/loop.c"
#include "engine/network.c"
#include "engine/operation.c"
#include "engine/request.c"
#include "engine/workers.c"
#include "engine/workload.c"
/* NOLINTEND(bugprone-suspicious-include) */

bool basic_loop_run(engine *e) {
    return loop_run(e);
}

static bool has_advanced_timing(const timing_settings *timing) {
    return timing->budget != TIME_NEVER || timing->first_byte_timeout != TIME_NEVER ||
           timing->idle_timeout != TIME_NEVER || !timing->time_last_attempt || timing->floor ||
           timing->zero_is_infinite;
}

static bool is_advanced_call(const call_spec *spec) {
    return has_advanced_timing(&spec->timing) || spec->key || spec->propagate || spec->overlap ||
           spec->retry_budget || spec->breaker || spec->eject || spec->reconcile;
}

static bool is_advanced_endpoint(const endpoint *each) {
    return each->budget != TIME_NEVER || each->kill_after != TIME_NEVER || each->cleanup ||
           each->service->contention;
}

bool engine_needs_full_build(const engine *e) {
    const model *scenario = e->model;
    bool is_advanced = e->is_tracing || e->is_searching || e->has_partitions ||
                       e->watches_orphans || e->options.retry_code ||
                       watch_is_on(&e->watch, RETRYSIM_MAX_REQUESTS) ||
                       scenario->double_click_after != TIME_NEVER || scenario->double_click_has_key;
    for (uint32_t i = 0; i < scenario->service_count; i++)
        is_advanced |= e->hosts[i].keeps_residents;
    for (uint32_t i = 0; i < scenario->endpoint_count; i++)
        is_advanced |= is_advanced_endpoint(scenario->endpoints[i]);
    for (uint32_t i = 0; i < scenario->derived.call_count; i++)
        is_advanced |= is_advanced_call(scenario->derived.calls[i]->call);
    return is_advanced;
}
