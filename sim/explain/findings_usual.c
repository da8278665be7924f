/* Findings about limits that are too short even when nothing goes wrong. */
#include <stdlib.h>

#include "explain/findings.h"
#include "report/figures.h"

static int by_length(const void *a, const void *b) {
    nanos first = *(const nanos *)a;
    nanos second = *(const nanos *)b;
    return (first > second) - (first < second);
}

/* Of draws that are spread evenly over all that the bits can be. */
static nanos median(const distribution *shape) {
    if (!distribution_is_random(shape)) return distribution_sample(shape, 0, NULL);
    enum { DRAWS = 63 };
    nanos draws[DRAWS];
    for (uint64_t i = 0; i < DRAWS; i++)
        draws[i] = distribution_sample(shape, UINT64_MAX / (DRAWS + 1) * (i + 1), NULL);
    qsort(draws, DRAWS, sizeof draws[0], by_length);
    return draws[DRAWS / 2];
}

/* By endpoint: from sending a request to getting its reply. */
typedef struct usual_times {
    findings *all;
    nanos *round_trip;
} usual_times;

static nanos usual_step(const usual_times *usual, const step *item);

static nanos usual_parallel(const usual_times *usual, const step *item) {
    nanos quickest = TIME_NEVER;
    nanos slowest = 0;
    uint64_t branches = 0;
    for (uint32_t i = 0; i < item->branches.count; i++) {
        nanos branch = usual_step(usual, &item->branches.items[i]);
        quickest = nanos_min(quickest, branch);
        slowest = nanos_max(slowest, branch);
        branches += item->branches.items[i].copies;
    }
    return item->need < branches ? quickest : slowest;
}

static nanos usual_step(const usual_times *usual, const step *item) {
    nanos once = 0;
    if (item->kind == STEP_WORK) once = median(&item->work);
    if (item->kind == STEP_PARALLEL) once = usual_parallel(usual, item);
    if (item->kind == STEP_CALL)
        once = nanos_min(usual->round_trip[item->call->target->index],
                         bounds_of(usual->all, item)->times.whole.length);
    return item->probability < 0.5 ? 0 : nanos_times(once, item->repeat);
}

static void find_short_limit(const usual_times *usual, const step *calling) {
    const call_spec *call = calling->call;
    const call_bounds *own = bounds_of(usual->all, calling);
    nanos needed = usual->round_trip[call->target->index];
    nanos limit = nanos_min(own->limits.grant, loop_first_timer(&call->timing));
    if (limit > needed || limit == TIME_NEVER || own->times.attempt == TIME_NEVER) return;
    finding_add(usual->all, "timeout_too_short", calling->where, calling->path,
                "Allow more than the callee's slow replies take, or make the callee faster.",
                "%s gives %s at most %s, but a reply usually takes %s.", calling->owner->full_name,
                call->target->full_name, show_duration(limit).text, show_duration(needed).text);
}

void findings_about_usual_time(findings *all) {
    const model *scenario = all->worst->scenario;
    usual_times usual = {all, ARENA_NEW(all->memory, nanos, scenario->endpoint_count)};
    for (uint32_t i = 0; usual.round_trip && i < scenario->endpoint_count; i++) {
        const endpoint *handler = scenario->callees_first[i];
        nanos total = nanos_times(median(&handler->service->latency), 2);
        for (uint32_t k = 0; k < handler->steps.count; k++)
            total = nanos_after(total, usual_step(&usual, &handler->steps.items[k]));
        usual.round_trip[handler->index] = total;
    }
    for (uint32_t i = 0; usual.round_trip && i < scenario->derived.call_count; i++)
        find_short_limit(&usual, scenario->derived.calls[i]);
}
