/* A candidate is checked first, so that no time goes on measuring a design that is not safe. */
#include <math.h>
#include <stdlib.h>

#include "experiments/display.h"
#include "experiments/safety.h"
#include "experiments/tuning.h"

typedef struct trial {
    tuning *all;
    candidate **chosen;
    json_t *fresh; /* when confirming */
} trial;

static void add_invariants(text *reason, uint32_t invariants) {
    for (retrysim_invariant i = 0, listed = 0; i < RETRYSIM_INVARIANT_COUNT; i++)
        if (invariants & BIT(i))
            text_format(reason, "%s%s", listed++ ? ", " : "", retrysim_invariant_name(i));
}

static retrysim_status screen(const tuning *all, crew_member *member, candidate *one,
                              text *reason) {
    retrysim_messages messages = {0};
    retrysim_scenario *scenario;
    safety found = {.is_complete = true};
    retrysim_status status = grid_scenario(&all->space, one->cell, &scenario, &messages);
    if (status == RETRYSIM_OK && !all->options->skip_check)
        status = safety_check(&all->work, member, scenario, all->options->max_states, &found);
    one->violated = found.violated;
    if (!scenario) {
        one->status = STANDING_INVALID;
        text_add(reason, first_error(&messages));
    } else if (found.violated) {
        one->status = STANDING_FAILS_CHECK;
        text_add(reason, "check finds a violation of ");
        add_invariants(reason, found.violated);
    } else if (!found.is_complete && !crew_is_ending(member)) {
        one->status = STANDING_CHECK_INCOMPLETE;
        text_add(reason, "check stopped at a limit");
    }
    retrysim_scenario_free(scenario);
    retrysim_messages_clear(&messages);
    return status == RETRYSIM_NO_MEMORY ? status : RETRYSIM_OK;
}

static retrysim_status screen_task(void *context, crew_member *member, uint64_t task) {
    const trial *round = context;
    candidate *one = round->chosen[task];
    builder build = {0};
    text reason = {0};
    one->entry = grid_cell_json(&round->all->space, &build, one->cell);
    retrysim_status status = screen(round->all, member, one, &reason);
    put_text(&build, one->entry, "reason", &reason);
    return build.failed ? RETRYSIM_NO_MEMORY : status;
}

/* NaN unless every seed gave a value: the seeds without one may be the worst. */
static double whole_mean(const tally *result, uint32_t metric) {
    estimate found = tally_estimate(result, NULL, metric);
    return found.count == result->seeds ? found.mean : NAN;
}

static double cost_of(double value, bool minimize) {
    return isnan(value) ? INFINITY : minimize ? value : -value;
}

static double miss(const study *work, uint32_t metric, double value, double bound, text *reason) {
    const char *path = work->metrics[metric];
    text_format(reason, "%s%s ", reason->length ? "; " : "", path);
    if (isnan(value)) {
        text_add(reason, "has no value in some seed");
        return INFINITY;
    }
    text_format(reason, "is %s", show_metric(path, value).text);
    return fabs(value - bound) / (bound != 0 ? fabs(bound) : 1);
}

static standing assess(const tuning *all, const tally *result, double *shortfall, text *reason) {
    if (result->violated) {
        text_add(reason, "its runs violate ");
        add_invariants(reason, result->violated);
        return STANDING_VIOLATES;
    }
    if (result->stopped || result->unjudged) {
        text_add(reason, result->stopped ? "a run stopped at a limit"
                                         : "recovers_within had no recovery to judge");
        return STANDING_STOPPED;
    }
    for (const condition *limit = all->limits; limit < all->limits + all->options->require.count;
         limit++) {
        double value = whole_mean(result, limit->metric);
        if (!condition_holds(limit, value, 0))
            *shortfall += miss(&all->work, limit->metric, value, limit->bound, reason);
    }
    if (isnan(whole_mean(result, all->objective)))
        *shortfall += miss(&all->work, all->objective, NAN, 0, reason);
    return reason->length ? STANDING_MISSES_LIMITS : STANDING_ELIGIBLE;
}

static retrysim_status judge_runs(void *context, crew_member *member, size_t position,
                                  tally **result, const char *error) {
    (void)member;
    const trial *round = context;
    const tuning *all = round->all;
    candidate *one = round->chosen[position];
    builder build = {0};
    text reason = {0};
    if (error) {
        /* It made a scenario a moment ago, so a file that it names has changed since. */
        one->status = STANDING_INVALID;
        text_add(&reason, error);
    } else if (round->fresh) {
        double shortfall = 0;
        standing again = assess(all, *result, &shortfall, &reason);
        one->status = again == STANDING_ELIGIBLE        ? STANDING_BEST
                      : again == STANDING_MISSES_LIMITS ? STANDING_NOT_CONFIRMED
                                                        : again;
        if (reason.length) text_add(&reason, " on fresh seeds");
        put_tally(&build, round->fresh, *result);
    } else {
        one->status = assess(all, *result, &one->shortfall, &reason);
        one->violated = (*result)->violated;
        one->met_faults = (*result)->unfired < (*result)->seeds;
        one->cost = cost_of(whole_mean(*result, all->objective), all->options->minimize);
        for (int i = 0; i < FRONT_AXES; i++)
            one->costs[i] = cost_of(whole_mean(*result, all->front_metrics[i]), i != FRONT_SUCCESS);
        put_tally(&build, one->entry, *result);
    }
    put_text(&build, one->entry, "reason", &reason);
    return build.failed ? RETRYSIM_NO_MEMORY : RETRYSIM_OK;
}

static bool run_chosen(trial *round, const uint64_t *cells, size_t count, seed_range seeds) {
    batch runs = {.count = count,
                  .space = &round->all->space,
                  .cells = cells,
                  .seeds = seeds,
                  .stage = round->fresh ? "confirming" : "measuring",
                  .finish = judge_runs,
                  .context = round};
    return batch_run(&round->all->work, &runs);
}

bool tuning_try(tuning *all, size_t first) {
    size_t count = all->count - first, sound = 0;
    trial round = {.all = all, .chosen = ARENA_NEW(&all->work.memory, candidate *, count + 1)};
    uint64_t *cells = ARENA_NEW(&all->work.memory, uint64_t, count + 1);
    if (!round.chosen || !cells) return false;
    for (size_t i = 0; i < count; i++) round.chosen[i] = &all->candidates[first + i];
    crew_job job = {
        .task_count = count, .perform = screen_task, .context = &round, .stage = "checking"};
    if (!study_perform(&all->work, job)) return false;

    for (size_t i = 0; i < count; i++) {
        if (round.chosen[i]->status != STANDING_UNTRIED) continue;
        cells[sound] = round.chosen[i]->cell;
        round.chosen[sound++] = round.chosen[i];
    }
    return run_chosen(&round, cells, sound, all->work.seeds);
}

bool tuning_confirm(tuning *all, candidate *chosen, seed_range seeds, json_t *fresh) {
    trial round = {all, &chosen, fresh};
    return run_chosen(&round, &chosen->cell, 1, seeds);
}
