/* `work: {observed: ...}` is a handler's time as a dashboard shows it, callees included. This works
 * out the handler's own time, so that with its other steps it comes to the observed percentiles.
 * The other steps are sampled with fixed draws, in a healthy system: no fault, retry or queue. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/random.h"
#include "document/values.h"
#include "scenario/build.h"
#include "scenario/fit.h"

enum {
    TRIAL_BITS = 14,
    TRIALS = 1 << TRIAL_BITS,
    SORTING_COST = 10, /* in draws, for each trial */
    MAX_DRAWS = 400000000,
};

typedef struct timed_endpoint {
    bool is_needed;       /* some observed handler calls it, however indirectly */
    uint64_t fingerprint; /* of all that its time depends on */
    distribution time;
} timed_endpoint;

typedef struct sampler {
    builder *make;
    timed_endpoint *endpoints;
    nanos *trials;
    nanos **branch_times; /* by step index, for each `parallel` */
    uint64_t draws, draws_before_trial;
    uint32_t trial;
    bool met_chance;
} sampler;

static uint64_t fold(uint64_t hash, const void *bytes, size_t length) {
    return XXH64(bytes, length, hash);
}

static uint64_t fold_distribution(uint64_t hash, const distribution *shape) {
    nanos figures[] = {shape->kind, shape->count, shape->first, shape->second};
    hash = fold(hash, figures, sizeof figures);
    if (shape->points) hash = fold(hash, shape->points, shape->count * sizeof *shape->points);
    if (shape->samples) hash = fold(hash, shape->samples, shape->count * sizeof *shape->samples);
    if (shape->cumulative) hash = fold(hash, shape->cumulative, shape->count * sizeof(double));
    for (uint32_t i = 0; shape->parts && i < shape->count; i++)
        hash = fold_distribution(hash, &shape->parts[i]);
    return hash;
}

static uint64_t fold_steps(const sampler *job, uint64_t hash, step_list steps) {
    for (uint32_t i = 0; i < steps.count; i++) {
        const step *item = &steps.items[i];
        double figures[] = {item->kind, item->repeat,         item->copies,
                            item->need, item->branches.count, item->probability};
        hash = fold_distribution(fold(hash, figures, sizeof figures), &item->work);
        hash = fold_steps(job, hash, item->branches);
        if (!item->call) continue;
        const endpoint *callee = item->call->target;
        hash = fold(hash, &job->endpoints[callee->index].fingerprint, sizeof hash);
        hash = fold_distribution(hash, &callee->service->latency);
    }
    return hash;
}

/* Over all the trials, a trial's Nth draw falls once in each of TRIALS equal bands, in a shuffled
 * order. That gets the tails right with far fewer trials than independent draws would. */
static uint64_t next_bits(sampler *job) {
    uint64_t luck = random_nth(0, job->draws++ - job->draws_before_trial), band = job->trial;
    for (int round = 0; round < 3; round++) {
        band = ((band ^ luck >> (TRIAL_BITS * round)) * 0x2d5b) % TRIALS;
        band ^= band >> (TRIAL_BITS / 2);
    }
    return band << (64 - TRIAL_BITS) | random_nth(luck, job->trial) >> TRIAL_BITS;
}

static nanos draw(sampler *job, const distribution *shape) {
    if (shape->kind == DISTRIBUTION_CONSTANT) return shape->first;
    job->met_chance = true;
    return distribution_sample(shape, next_bits(job), NULL);
}

static nanos time_step(sampler *job, const step *item);

static nanos time_parallel(sampler *job, const step *item) {
    size_t count = 0;
    for (uint32_t i = 0; i < item->branches.count; i++) count += item->branches.items[i].copies;
    nanos **times = &job->branch_times[item->index], latest = 0;
    if (!*times) *times = ARENA_NEW(job->make->job->scratch, nanos, count);
    if (!*times) return 0;
    nanos *next = *times;
    for (uint32_t i = 0; i < item->branches.count; i++)
        for (uint32_t copy = 0; copy < item->branches.items[i].copies; copy++, next++) {
            *next = time_step(job, &item->branches.items[i]);
            latest = nanos_max(latest, *next);
        }
    if (item->need == count) return latest;
    sort_ascending(*times, count);
    return (*times)[item->need - 1];
}

static nanos time_once(sampler *job, const step *item) {
    job->met_chance |= item->probability < 1;
    if (random_share(next_bits(job)) >= item->probability) return 0;
    if (item->kind == STEP_PARALLEL) return time_parallel(job, item);
    if (!item->call) return draw(job, &item->work);
    const endpoint *callee = item->call->target;
    nanos time = draw(job, &callee->service->latency);
    time = nanos_sum(time, draw(job, &job->endpoints[callee->index].time));
    return nanos_sum(time, draw(job, &callee->service->latency));
}

static nanos time_step(sampler *job, const step *item) {
    nanos total = 0;
    for (uint32_t i = 0; i < item->repeat && job->draws <= MAX_DRAWS; i++)
        total = nanos_sum(total, time_once(job, item));
    return total;
}

static distribution time_steps(sampler *job, step_list steps) {
    job->trial = 0;
    job->met_chance = false;
    do {
        nanos total = 0;
        job->draws_before_trial = job->draws;
        for (uint32_t i = 0; i < steps.count; i++)
            total = nanos_sum(total, time_step(job, &steps.items[i]));
        job->trials[job->trial++] = total;
    } while (job->met_chance && job->trial < TRIALS && job->draws <= MAX_DRAWS);
    job->draws += (uint64_t)job->trial * SORTING_COST;
    return summarise_trials(job->make->job->scratch, job->trials, job->trial);
}

/* Samples the callees that come before position `end` and are still to do. */
static void time_callees(sampler *job, uint32_t *done, uint32_t end) {
    for (; *done < end && job->draws <= MAX_DRAWS; ++*done) {
        const endpoint *handler = job->make->scenario->callees_first[*done];
        timed_endpoint *entry = &job->endpoints[handler->index];
        if (entry->is_needed) entry->time = time_steps(job, handler->steps);
    }
}

static void mark_callees(sampler *job, step_list steps) {
    for (uint32_t i = 0; i < steps.count; i++) {
        const step *item = &steps.items[i];
        if (item->call) job->endpoints[item->call->target->index].is_needed = true;
        mark_callees(job, item->branches);
    }
}

static const fitted_time *fit_afresh(sampler *job, const observation *seen) {
    loader *load = job->make->job;
    if (load_lacks_memory(load)) return NULL;
    distribution rest = time_steps(job, seen->work->owner->steps);
    distribution total = seen->total;
    if (total.kind == DISTRIBUTION_MIX || total.kind == DISTRIBUTION_SAMPLES ||
        total.kind == DISTRIBUTION_NORMAL || total.kind == DISTRIBUTION_SEQUENCE) {
        step whole = {.repeat = 1, .probability = 1, .work = total};
        total = time_steps(job, (step_list){&whole, 1});
    }
    if (job->draws > MAX_DRAWS) {
        load_error(load, seen->work->where,
                   "fitting `observed` would take more than the limit of %d draws; give the "
                   "service's own time instead",
                   MAX_DRAWS);
        return NULL;
    }
    if (load_lacks_memory(load)) return NULL;
    return fit_own_time(&load->shared->memory, &total, seen->total.kind, &rest);
}

/* To three or four digits. */
static figure roughly(nanos value) {
    nanos unit = 1;
    while (value / unit >= 2000) unit *= 10;
    return format_duration((value + unit / 2) / unit * unit);
}

static void report_fit(loader *load, const observation *seen, const fitted_time *fit) {
    figure percent = format_number(fit->worst_share * 100);
    figure wanted = roughly(fit->wanted), reached = roughly(fit->reached);
    if (fit->verdict == FIT_IMPOSSIBLE)
        load_error(load, seen->work->where,
                   "the observed p%s of `%s` is %s, but its other steps and callees alone take %s",
                   percent.text, seen->work->owner->full_name, wanted.text, reached.text);
    else if (fit->verdict == FIT_LOOSE)
        load_warning(load, seen->work->where,
                     "the observed p%s of `%s` is %s, but with its callees it comes to %s",
                     percent.text, seen->work->owner->full_name, wanted.text, reached.text);
}

void fit_observations(builder *make) {
    if (!make->observations) return;
    loader *load = make->job;
    const model *scenario = make->scenario;
    sampler job = {.make = make};
    job.endpoints = ARENA_NEW(load->scratch, timed_endpoint, scenario->endpoint_count);
    job.branch_times = ARENA_NEW(load->scratch, nanos *, scenario->step_count);
    if (load_lacks_memory(load)) return;
    for (uint32_t i = scenario->endpoint_count; i-- > 0;) {
        const endpoint *handler = scenario->callees_first[i];
        if (job.endpoints[handler->index].is_needed || make->observations[handler->index].work)
            mark_callees(&job, handler->steps);
    }

    for (uint32_t i = 0, timed = 0; i < scenario->endpoint_count; i++) {
        const endpoint *handler = scenario->callees_first[i];
        const observation *seen = &make->observations[handler->index];
        uint64_t *fingerprint = &job.endpoints[handler->index].fingerprint;
        *fingerprint = fold_distribution(fold_steps(&job, 0, handler->steps), &seen->total);
        if (!seen->work) continue;

        /* A sweep over policies fits once. */
        const char *key = arena_format(load->scratch, "fit %llx", (unsigned long long)*fingerprint);
        const fitted_time *fit = source_recall(load->shared, key);
        if (!fit) {
            if (!job.trials) job.trials = ARENA_NEW(load->scratch, nanos, TRIALS);
            if (job.trials) time_callees(&job, &timed, i);
            fit = fit_afresh(&job, seen);
            source_remember(load->shared, key, fit);
        }
        if (!fit) return;
        report_fit(load, seen, fit);
        seen->work->work = fit->own;
    }
}
