#include "policy/backoff.h"

#include "core/random.h"
#include "core/real.h"

static double between(double low, double high, uint64_t bits) {
    return low + (high - low) * random_share(bits);
}

static nanos scale(nanos duration, double factor) {
    return factor == 1 ? duration : nanos_round((double)duration * factor);
}

nanos backoff_level(const backoff_settings *settings, uint32_t n) {
    nanos level = 0;
    if (settings->list_count)
        level = settings->list[(n < settings->list_count ? n : settings->list_count) - 1];
    else if (settings->base)
        level = scale(settings->base, real_power(settings->factor, n - 1));
    return settings->cap_after_jitter ? level : nanos_min(level, settings->max);
}

/* When retry N starts on Polly's curve, 2^t tanh(sqrt(4t)), in units of the base. */
static double polly_curve(uint32_t n, uint64_t luck) {
    if (n == 0) return 0;
    double t = n - 1 + random_share(random_nth(luck, n));
    double decay = real_exp(-2 * __builtin_sqrt(4 * t));
    return real_exp(t * REAL_LN2) * (1 - decay) / (1 + decay) / 1.4;
}

static nanos jittered(const backoff_settings *settings, uint32_t n, nanos last_wait,
                      uint64_t luck) {
    /* By then any base is past TIME_LIMIT, and soon after the curve overflows. */
    enum { LAST_POLLY_RETRY = 100 };
    uint64_t bits = random_nth(luck, n);
    double base = (double)settings->base;
    switch (settings->jitter) {
    case JITTER_NONE: break;
    case JITTER_RANGE:
        return scale(backoff_level(settings, n),
                     between(settings->jitter_low, settings->jitter_high, bits));
    case JITTER_DECORRELATED: {
        double longest = 3 * (double)nanos_max(last_wait, settings->base);
        return nanos_min(nanos_round(between(base, longest, bits)), settings->max);
    }
    case JITTER_POLLY:
        if (n > LAST_POLLY_RETRY) n = LAST_POLLY_RETRY;
        return nanos_min(nanos_round(base * (polly_curve(n, luck) - polly_curve(n - 1, luck))),
                         settings->max);
    }
    return backoff_level(settings, n);
}

nanos backoff_wait(const backoff_settings *settings, uint32_t n, nanos last_wait, uint64_t luck) {
    if (n == 1 && settings->first >= 0) return settings->first;
    nanos wait = jittered(settings, n, last_wait, luck);
    if (settings->add)
        wait = nanos_sum(wait, scale(settings->add, random_share(random_nth(~luck, n))));
    if (settings->cap_after_jitter) wait = nanos_min(wait, settings->max);
    return nanos_max(wait, settings->min);
}

nanos backoff_with_retry_after(const retry_after_settings *settings, nanos backoff, nanos asked,
                               uint64_t bits) {
    if (!asked || settings->mode == RETRY_AFTER_IGNORE) return backoff;
    if (asked > settings->max) {
        if (settings->over_max == OVER_MAX_STOP) return WAIT_REFUSED;
        if (settings->over_max == OVER_MAX_BACKOFF) return backoff;
        asked = settings->max;
    }
    asked = scale(asked, between(settings->jitter_low, settings->jitter_high, bits));
    return settings->mode == RETRY_AFTER_REPLACE ? asked : nanos_max(asked, backoff);
}
