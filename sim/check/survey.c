#include "check/survey.h"

/* With up to this many steps that may be skipped, every combination of them is searched. */
enum { MOST_COMBINED = 3 };
/* With more, these are. */
enum { ALL_SKIPPED, ALL_TAKEN, ALL_UNLIKELY, EXTREMES };

/* What a call that only its guard limits may make, once that guard is lifted. */
#define ATTEMPTS_WITH_NO_GUARD "10"

typedef struct surveyor {
    survey *result;
    const survey_options *options;
    uint32_t max_faults; /* for the next search */
    diagnostics *found;
    edit_list lifted; /* guards, in the searches at hand */
} surveyor;

static bool is_chancy(const step *item) {
    return item->probability > 0 && item->probability < 1;
}

static uint32_t chancy_steps(const model *scenario) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < scenario->step_count; i++) count += is_chancy(scenario->steps[i]);
    return count;
}

static uint32_t pinning_count(uint32_t chancy) {
    if (chancy == 0) return 0;
    return chancy <= MOST_COMBINED ? BIT(chancy) : EXTREMES;
}

static edit_list pins_of(const model *scenario, uint32_t pinning, arena *memory) {
    bool combines = chancy_steps(scenario) <= MOST_COMBINED;
    edit_list pins = {0};
    for (uint32_t i = 0; i < scenario->step_count; i++) {
        const step *item = scenario->steps[i];
        if (!is_chancy(item)) continue;
        bool is_taken =
            combines ? pinning & BIT(pins.count)
                     : pinning == ALL_TAKEN || (pinning == ALL_UNLIKELY && item->probability < 0.5);
        edits_set(&pins, memory, NULL, item->path, "probability", is_taken ? "1" : "0");
    }
    return pins;
}

/* A guard that goes by a share of the traffic gives an operation on its own no retry, though any
 * traffic beside it would: one retry is more than 20% of one call, and one failure is 100%. */
static edit_list guards_to_lift(const model *scenario, arena *memory) {
    edit_list lifted = {0};
    for (uint32_t i = 0; i < scenario->derived.call_count; i++) {
        const step *item = scenario->derived.calls[i];
        const breaker_settings *breaks = item->call->breaker;
        const retry_budget_settings *budget = item->call->retry_budget;
        uint32_t before = lifted.count;
        if (budget && budget->kind != RETRY_BUDGET_TOKENS && item->call->attempts > 1)
            edits_set(&lifted, memory, NULL, item->path, "retry_budget", "null");
        if (breaks && (!breaks->window || breaks->min_calls < breaks->window))
            edits_set(&lifted, memory, NULL, item->path, "breaker", "null");
        if (lifted.count == before || item->call->attempts != UNLIMITED) continue;
        edits_set(&lifted, memory, NULL, item->path, "retries", "null");
        edits_set(&lifted, memory, NULL, item->path, "attempts", ATTEMPTS_WITH_NO_GUARD);
    }
    return lifted;
}

static void raise_each(uint64_t *worst, const uint64_t *seen, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (seen[i] > worst[i]) worst[i] = seen[i];
}

static void add_figures(search_results *total, const search_results *one, const model *scenario) {
    total->states += one->states;
    total->runs += one->runs;
    total->kinds_placed |= one->kinds_placed;
    total->has_endless_run |= one->has_endless_run;
    total->exercised |= one->exercised;
    total->violated |= one->violated;
    total->outcomes |= one->outcomes;
    total->worst_elapsed = nanos_max(total->worst_elapsed, one->worst_elapsed);
    raise_each(total->worst_requests, one->worst_requests, scenario->service_count);
    raise_each(total->worst_standing, one->worst_standing, scenario->effect_count);
}

static void keep_smaller(survey *result, const search_results *one, uint64_t seed, edit_list pins) {
    for (int invariant = 0; invariant < RETRYSIM_INVARIANT_COUNT; invariant++) {
        const counterexample *example = &one->counterexamples[invariant];
        witness *kept = &result->witnesses[invariant];
        bool is_known = result->total.violated & BIT(invariant);
        if (!(one->violated & BIT(invariant))) continue;
        if (is_known && kept->fault_count <= example->fault_count) continue;
        *kept = witness_from(example, &result->total.memory);
        kept->seed = seed;
        kept->pins = pins;
    }
}

/* After a limit, later searches go only as far as the bound that it let this one complete. An
 * interrupted search takes nothing from what the ones before it established. */
static void add_reach(surveyor *work, const search_results *one, bool is_pinned) {
    survey *result = work->result;
    search_results *total = &result->total;
    bool is_first = result->seeds == 0;
    if (one->stop != SEARCH_COMPLETE) total->stop = one->stop;
    if (one->stop == SEARCH_INTERRUPTED && !is_first) return;
    if (work->lifted.count)
        result->has_lifted_guards = true;
    else
        *(is_pinned ? &result->pinnings : &result->seeds) += 1;
    if (is_first || one->completed_faults < total->completed_faults)
        total->completed_faults = one->completed_faults;
    if (one->stop != SEARCH_COMPLETE && one->completed_faults >= 0)
        work->max_faults = (uint32_t)one->completed_faults;
}

static void search_once(surveyor *work, const model *scenario, uint64_t seed, edit_list pins) {
    search_options options = work->options->search;
    options.seed = seed;
    options.max_faults = work->max_faults;
    options.retry_code =
        retry_code_resolve(scenario, work->options->retry_code, work->options->retry_code_count,
                           &work->result->total.memory, work->found);
    if (work->found->status != RETRYSIM_OK) return;
    search_results one;
    if (search_run(scenario, &options, &one)) {
        keep_smaller(work->result, &one, seed, pins);
        add_figures(&work->result->total, &one, scenario);
        add_reach(work, &one, pins.count > 0);
    } else {
        diagnose_no_memory(work->found);
    }
    search_results_free(&one);
}

static void search_pinned(surveyor *work, const retrysim_scenario *scenario, uint64_t seed,
                          edit_list chances) {
    edit_list pins = edits_joined(&work->lifted, &chances, &work->result->total.memory);
    if (!pins.count) {
        search_once(work, &scenario->model, seed, pins);
        return;
    }
    retrysim_scenario *pinned = NULL;
    retrysim_status status = edits_apply(&pins, scenario, &pinned, NULL);
    if (status == RETRYSIM_OK)
        search_once(work, &pinned->model, seed, pins);
    else if (status == RETRYSIM_NO_MEMORY)
        diagnose_no_memory(work->found);
    else
        diagnose_error(work->found, (origin){0},
                       "internal error: the settings for a search could not be pinned");
    retrysim_scenario_free(pinned);
}

static bool goes_on(const surveyor *work) {
    const search_results *total = &work->result->total;
    if (total->memory.failed) diagnose_no_memory(work->found);
    bool got_nowhere = total->stop != SEARCH_COMPLETE && total->completed_faults < 0;
    return work->found->status == RETRYSIM_OK && total->stop != SEARCH_FOUND &&
           total->stop != SEARCH_INTERRUPTED && !got_nowhere;
}

static void search_every_chance(surveyor *work, const retrysim_scenario *scenario) {
    const model *design = &scenario->model;
    uint64_t first_seed = work->options->search.seed;
    uint32_t seeds = design->derived.has_chance ? work->options->seeds : 1;
    for (uint32_t i = 0; i < seeds && goes_on(work); i++)
        search_pinned(work, scenario, first_seed + i, (edit_list){0});
    uint32_t pinnings = pinning_count(chancy_steps(design));
    for (uint32_t i = 0; i < pinnings && goes_on(work); i++)
        search_pinned(work, scenario, first_seed, pins_of(design, i, &work->result->total.memory));
}

void survey_run(const retrysim_scenario *scenario, const survey_options *options, survey *result,
                diagnostics *found) {
    const model *design = &scenario->model;
    *result = (survey){.total = {.completed_faults = -1, .worst_elapsed = -1}};
    search_results *total = &result->total;
    total->worst_requests = ARENA_NEW(&total->memory, uint64_t, design->service_count);
    total->worst_standing = ARENA_NEW(&total->memory, uint64_t, design->effect_count + 1);

    surveyor work = {result, options, options->search.max_faults, .found = found};
    search_every_chance(&work, scenario);
    work.lifted = guards_to_lift(design, &total->memory);
    if (work.lifted.count) search_every_chance(&work, scenario);
    if (total->memory.failed) diagnose_no_memory(found);
}

void survey_free(survey *result) {
    arena_free(&result->total.memory);
}
