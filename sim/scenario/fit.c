#include "scenario/fit.h"

#include "document/values.h"

enum {
    /* Trials are summed up at even steps of 1%, and then at ever smaller ones up the tail. */
    EVEN_STEPS = 90,
    SUMMARY_POINTS = 154,
    TAIL_POINTS = 40,
    MOST_ROUNDS = 60,
    BISECTIONS = 36,
};

#define TAIL_RATIO 0.88
#define CLOSE_ENOUGH 0.0005

/* The points of a total that is not written as percentiles. */
static const double usual[] = {0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999, 1};
enum { MEDIAN = 3, P99 = 7 };

typedef struct fitter {
    const distribution *rest;
    const percentile_point *targets;
    percentile_point *own; /* a point for each target, then room for the tail */
    uint32_t count, traced;
    distribution_kind written_as;
} fitter;

distribution summarise_trials(arena *memory, nanos *trials, uint32_t count) {
    sort_ascending(trials, count);
    if (trials[0] == trials[count - 1]) return (distribution){.first = trials[0]};
    percentile_point *points = ARENA_NEW(memory, percentile_point, SUMMARY_POINTS);
    if (!points) return (distribution){0};
    for (uint32_t i = 0; i < SUMMARY_POINTS; i++) {
        double share = i <= EVEN_STEPS ? i / 100.0 : 1 - (1 - points[i - 1].share) * TAIL_RATIO;
        if (i + 1 == SUMMARY_POINTS) share = 1;
        points[i] = (percentile_point){share, trials[(size_t)(share * (count - 1) + 0.5)]};
    }
    return (distribution){
        .kind = DISTRIBUTION_PERCENTILES, .count = SUMMARY_POINTS, .points = points};
}

static nanos value_at(const distribution *shape, double share) {
    if (share >= 1) return distribution_most(shape);
    if (share <= 0) return distribution_least(shape);
    uint64_t bits = (uint64_t)(share * 0x1p64);
    return distribution_sample(shape, shape->kind == DISTRIBUTION_EXPONENTIAL ? ~bits : bits, NULL);
}

static distribution own_time(const fitter *fit) {
    return (distribution){
        .kind = DISTRIBUTION_PERCENTILES, .count = fit->count, .points = fit->own};
}

/* Adds points along the tail, so that straight lines follow the whole distribution. */
static void trace_tail(fitter *fit) {
    distribution own = own_time(fit);
    fit->traced = fit->count;
    for (uint32_t i = 0; i < TAIL_POINTS && fit->own[fit->count - 1].share < 1; i++) {
        double share = 1 - (1 - fit->own[fit->traced - 1].share) * TAIL_RATIO * TAIL_RATIO;
        if (share < 1) fit->own[fit->traced++] = (percentile_point){share, value_at(&own, share)};
    }
}

/* The share of own times up to `time`. *above is the first point past an earlier, larger time. */
static double own_share(const fitter *fit, double time, uint32_t *above) {
    while (*above && (double)fit->own[*above - 1].value > time) --*above;
    if (*above == fit->traced) return 1;
    if (time < 0) return 0;
    percentile_point to = fit->own[*above];
    percentile_point from = *above ? fit->own[*above - 1] : (percentile_point){0, 0};
    return from.share +
           (to.share - from.share) * (time - (double)from.value) / (double)(to.value - from.value);
}

static double total_share(const fitter *fit, double time) {
    const percentile_point *rest = fit->rest->points;
    uint32_t above = fit->traced;
    if (!rest) return own_share(fit, time - (double)fit->rest->first, &above);
    double share = 0;
    for (uint32_t i = 1; i < fit->rest->count; i++) {
        double middle = ((double)rest[i - 1].value + (double)rest[i].value) / 2;
        share += (rest[i].share - rest[i - 1].share) * own_share(fit, time - middle, &above);
    }
    return share;
}

static nanos total_at(const fitter *fit, double share) {
    double low = 0;
    double high = (double)fit->own[fit->traced - 1].value + (double)value_at(fit->rest, 1);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(total_share(fit, middle) < share ? &low : &high) = middle;
    }
    return nanos_round(high);
}

static bool is_inner(double share) {
    return share > 0 && share < 1;
}

/* Keeps the points ascending. The middle of a distribution matters more than its least value. */
static void settle(fitter *fit) {
    percentile_point *own = fit->own;
    for (uint32_t i = 0; i < fit->count; i++) {
        nanos below = i && own[i - 1].share > 0 ? own[i - 1].value : 0;
        own[i].value = nanos_max(nanos_min(own[i].value, fit->targets[i].value), below);
    }
    if (own[0].share == 0) own[0].value = nanos_min(own[0].value, own[1].value);
    trace_tail(fit);
}

static bool must_hold(const fitter *fit, double share) {
    if (fit->written_as == DISTRIBUTION_PERCENTILES) return is_inner(share);
    if (share == 0.9) return fit->written_as != DISTRIBUTION_LOGNORMAL;
    return share == 0.5 || share == 0.99;
}

/* Where not every point can be met, the others give way to the median and the 99th percentile. */
static void give_way(const fitter *fit, nanos *misses) {

    for (uint32_t i = 0; fit->written_as != DISTRIBUTION_PERCENTILES && i < fit->count; i++)
        if (!must_hold(fit, fit->targets[i].share))
            misses[i] = nanos_min(misses[i <= MEDIAN + 1 ? MEDIAN : P99], 0);
}

/* Moves each point by as much as the total misses its target there. */
static void improve(fitter *fit, nanos *misses) {
    bool is_close = fit->rest->kind == DISTRIBUTION_CONSTANT;
    for (int round = 0; round < MOST_ROUNDS && !is_close; round++) {
        is_close = true;
        for (uint32_t i = 0; i < fit->count; i++) {
            percentile_point target = fit->targets[i];
            misses[i] = is_inner(target.share) ? target.value - total_at(fit, target.share) : 0;
            is_close &= __builtin_fabs((double)misses[i]) <= CLOSE_ENOUGH * (double)target.value;
        }
        if (round >= MOST_ROUNDS / 2) give_way(fit, misses);
        for (uint32_t i = 0; i < fit->count; i++) fit->own[i].value += misses[i];
        settle(fit);
    }
}

/* The rest was sampled, so it is known less well the further up its tail. */
static void judge(const fitter *fit, fitted_time *out) {
    for (uint32_t i = 0; i < fit->count && out->verdict != FIT_IMPOSSIBLE; i++) {
        percentile_point target = fit->targets[i];
        if (!must_hold(fit, target.share)) continue;
        double slack = (target.share > 0.99 ? 0.15 : 0.05) * (double)target.value;
        nanos alone = value_at(fit->rest, target.share), reached = total_at(fit, target.share);
        if ((double)(alone - target.value) > (fit->rest->points ? slack : 0))
            *out = (fitted_time){out->own, FIT_IMPOSSIBLE, target.share, target.value, alone};
        else if (__builtin_fabs((double)(reached - target.value)) > slack + 1 && !out->verdict)
            *out = (fitted_time){out->own, FIT_LOOSE, target.share, target.value, reached};
    }
}

fitted_time *fit_own_time(arena *memory, const distribution *total, distribution_kind written_as,
                          const distribution *rest) {

    bool is_listed = written_as == DISTRIBUTION_PERCENTILES;
    uint32_t count = sizeof usual / sizeof usual[0] - (distribution_most(total) == TIME_NEVER);
    if (is_listed) count = total->count;
    percentile_point *targets = ARENA_NEW(memory, percentile_point, count);
    percentile_point *own = ARENA_NEW(memory, percentile_point, count + TAIL_POINTS);
    nanos *misses = ARENA_NEW(memory, nanos, count);
    fitted_time *out = ARENA_NEW(memory, fitted_time, 1);
    if (!targets || !own || !misses || !out) return NULL;

    for (uint32_t i = 0; i < count; i++) {
        targets[i] =
            is_listed ? total->points[i] : (percentile_point){usual[i], value_at(total, usual[i])};
        own[i] = targets[i];
        own[i].value -= value_at(rest, own[i].share > 0 ? 0.5 : 0);
    }
    fitter fit = {
        .rest = rest, .targets = targets, .own = own, .count = count, .written_as = written_as};
    settle(&fit);
    improve(&fit, misses);
    out->own = own_time(&fit);
    judge(&fit, out);
    return out;
}
