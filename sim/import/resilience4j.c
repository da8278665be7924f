/* resilience4j's Spring Boot settings. Only Java code says which modules wrap a call, so the
 * instances of one name are taken to wrap the same one. */
#include <string.h>

#include "document/values.h"
#include "document/words.h"
#include "import/call_keys.h"
#include "import/config.h"
#include "import/notes.h"
#include "import/resilience4j_exceptions.h"

#define DEFAULT_WAIT (500 * MILLISECOND)
#define DEFAULT_TIME_LIMIT SECOND
#define DEFAULT_BREAKER_TIME (60 * SECOND)

/* Spring's aspects, by default: a smaller order is further out. */
#define RETRY_ORDER (INT32_MAX - 4.0)
#define BREAKER_ORDER (INT32_MAX - 3.0)
#define TIME_LIMITER_ORDER (INT32_MAX - 1.0)

enum { MOST_PROFILES = 32, LARGEST_WINDOW = 100000 };

typedef struct decorated_call {
    importer *in;
    const resilience_config *config;
    resilience_layers modules[MODULE_COUNT];
    doc_node *keys;
    bool times_each_attempt;
} decorated_call;

static uint32_t count_of(importer *in, const resilience_layers *layers, const char *key,
                         uint32_t fallback) {
    const doc_node *holder = resilience_holder(layers, key);
    uint32_t count = config_count(in, holder, key, fallback);
    config_accept(in, holder, key, count ? NULL : "must be at least 1");
    return count;
}

static nanos duration_of(importer *in, const resilience_layers *layers, const char *key,
                         nanos fallback) {
    return config_duration(in, resilience_holder(layers, key), key, fallback);
}

static double percent_of(importer *in, const resilience_layers *layers, const char *key,
                         double fallback) {
    const doc_node *holder = resilience_holder(layers, key);
    double percent = config_number(in, holder, key, fallback, 100);
    config_accept(in, holder, key, percent > 0 ? NULL : "must be above 0");
    return percent;
}

static bool flag_of(importer *in, const resilience_layers *layers, const char *key) {
    return config_flag(in, resilience_holder(layers, key), key);
}

static double order_of(const decorated_call *call, const char *key, double fallback) {
    const char *string = doc_string(config_get(call->config->orders, key));
    if (string) config_accept(call->in, call->config->orders, key, parse_number(string, &fallback));
    return fallback;
}

static bool is_outside_retry(const decorated_call *call, const char *key, double fallback) {
    return order_of(call, key, fallback) < order_of(call, "retryAspectOrder", RETRY_ORDER);
}

/* The layers from the first that has `waitDuration`, where alone resilience4j builds a backoff. */
static resilience_layers layers_with_wait(importer *in, const resilience_layers *retry) {
    static const char *const keys[] = {"enableExponentialBackoff", "exponentialBackoffMultiplier",
                                       "exponentialMaxWaitDuration", "enableRandomizedWait",
                                       "randomizedWaitFactor"};
    resilience_layers rest = {0};
    for (size_t i = 0; i < retry->count; i++) {
        const doc_node *settings = retry->blocks[i]->settings;
        if (rest.count || config_key(settings, "waitDuration"))
            rest.blocks[rest.count++] = retry->blocks[i];
        for (size_t j = 0; j < sizeof keys / sizeof keys[0]; j++)
            if (config_get(settings, keys[j]) && !rest.count)
                note_setting(in, settings, keys[j],
                             "has no effect without `waitDuration` beside it");
    }
    return rest;
}

/* The settings that hold `key`, if resilience4j uses it. Otherwise it says what is missing. */
static const doc_node *holder_if(importer *in, const resilience_layers *layers, const char *key,
                                 const char *missing) {
    const doc_node *holder = resilience_holder(layers, key);
    if (missing) note_setting(in, holder, key, importer_format(in, "has no effect %s", missing));
    return missing ? NULL : holder;
}

/* Each later argument of resilience4j's interval functions needs all those before it. */
static void read_backoff(const decorated_call *call) {
    importer *in = call->in;
    resilience_layers layers = layers_with_wait(in, &call->modules[MODULE_RETRY]);
    bool grows = flag_of(in, &layers, "enableExponentialBackoff");
    bool is_random = flag_of(in, &layers, "enableRandomizedWait");

    const char *missing = grows ? NULL : "without `enableExponentialBackoff`";
    const doc_node *with_factor = holder_if(in, &layers, "exponentialBackoffMultiplier", missing);
    if (grows && !with_factor) missing = "without `exponentialBackoffMultiplier`";
    const char *spread_lacks = !is_random ? "without `enableRandomizedWait`"
                               : grows    ? missing
                                          : NULL;
    if (!spread_lacks && layers.count &&
        !config_key(layers.blocks[0]->settings, "randomizedWaitFactor"))
        spread_lacks = "where it is inherited by a block with its own `waitDuration`";
    const doc_node *with_spread = holder_if(in, &layers, "randomizedWaitFactor", spread_lacks);
    if (!missing && is_random && !with_spread) missing = "without `randomizedWaitFactor`";
    const doc_node *with_max = holder_if(in, &layers, "exponentialMaxWaitDuration", missing);

    doc_node *backoff = keys_map(in, call->keys, "backoff");
    keys_duration(in, backoff, "base", duration_of(in, &layers, "waitDuration", DEFAULT_WAIT));
    keys_number(
        in, backoff, "factor",
        config_number(in, with_factor, "exponentialBackoffMultiplier", grows ? 1.5 : 1, 1e6));
    keys_duration(in, backoff, "max",
                  config_duration(in, with_max, "exponentialMaxWaitDuration", TIME_NEVER));
    if (is_random)
        keys_percent(in, backoff, "jitter",
                     100 * config_number(in, with_spread, "randomizedWaitFactor", 0.5, 1));
    if (is_random && with_max) keys_word(in, backoff, "cap", "after_jitter");
}

static uint32_t read_attempts(const decorated_call *call) {
    importer *in = call->in;
    const resilience_layers *retry = &call->modules[MODULE_RETRY];
    const doc_node *old = resilience_holder(retry, "maxRetryAttempts");
    note_setting(in, old, "maxRetryAttempts",
                 "is read as `maxAttempts`, but resilience4j 2.0 and later ignore it");
    uint32_t attempts = count_of(in, retry, "maxAttempts", 3);
    for (size_t i = 0; i < retry->count; i++) {
        const doc_node *settings = retry->blocks[i]->settings;
        if (config_key(settings, "maxAttempts")) break;
        if (settings == old) return count_of(in, retry, "maxRetryAttempts", 3);
    }
    return attempts;
}

/* Returns the failures that are retried. */
static unsigned read_retry(const decorated_call *call) {
    importer *in = call->in;
    const resilience_layers *retry = &call->modules[MODULE_RETRY];
    if (!retry->count) return 0;
    uint32_t attempts = read_attempts(call);
    doc_remark(in->memory, keys_number(in, call->keys, "attempts", attempts),
               "maxAttempts, which counts the first too");
    unsigned retried = exceptions_read(in, retry, "retryExceptions", "retryExceptionPredicate");
    exceptions_write(in, call->keys, "retry_on", retried, call->times_each_attempt);
    read_backoff(call);
    keys_word(in, call->keys, "retry_after", "ignore");
    resilience_holder(retry, "failAfterMaxAttempts");
    return retried;
}

static void read_time_limiter(decorated_call *call) {
    importer *in = call->in;
    const resilience_layers *limiter = &call->modules[MODULE_TIME_LIMITER];
    if (!limiter->count) return;
    nanos limit = duration_of(in, limiter, "timeoutDuration", DEFAULT_TIME_LIMIT);
    call->times_each_attempt =
        !is_outside_retry(call, "timeLimiterAspectOrder", TIME_LIMITER_ORDER);
    if (call->times_each_attempt)
        doc_remark(in->memory, keys_duration(in, call->keys, "timeout", limit), "the time limiter");
    else
        keys_deadline(in, call->keys, limit, "the time limiter, which is ordered outside retry");
    if (flag_of(in, limiter, "cancelRunningFuture"))
        note_setting(in, resilience_holder(limiter, "cancelRunningFuture"), "cancelRunningFuture",
                     "is not modelled: it acts only on a blocking Future; for one, add `cancel`");
}

static void read_window(importer *in, const resilience_layers *layers, doc_node *breaker) {
    const doc_node *holder = resilience_holder(layers, "slidingWindowType");
    const char *type = config_text(in, holder, "slidingWindowType");
    bool is_timed = type && word_equal(type, "TIME_BASED");
    if (type && !is_timed && !word_equal(type, "COUNT_BASED"))
        config_accept(in, holder, "slidingWindowType", "is neither COUNT_BASED nor TIME_BASED");
    uint32_t size = count_of(in, layers, "slidingWindowSize", 100);
    if (size > LARGEST_WINDOW)
        config_accept(in, resilience_holder(layers, "slidingWindowSize"), "slidingWindowSize",
                      importer_format(in, "is more than the limit of %d", LARGEST_WINDOW));
    uint32_t least = count_of(in, layers, "minimumNumberOfCalls", 100);
    if (is_timed)
        keys_duration(in, breaker, "window", size * SECOND);
    else
        keys_number(in, breaker, "window", size);
    keys_number(in, breaker, "min_calls", is_timed || least < size ? least : size);
}

static void read_breaker(const decorated_call *call, unsigned retried) {
    importer *in = call->in;
    const resilience_layers *layers = &call->modules[MODULE_BREAKER];
    if (!layers->count) return;
    doc_node *breaker = keys_map(in, call->keys, "breaker");
    keys_percent(in, breaker, "failure_rate", percent_of(in, layers, "failureRateThreshold", 50));
    read_window(in, layers, breaker);
    keys_duration(in, breaker, "open_for",
                  duration_of(in, layers, "waitDurationInOpenState", DEFAULT_BREAKER_TIME));
    keys_number(in, breaker, "probes",
                count_of(in, layers, "permittedNumberOfCallsInHalfOpenState", 10));
    keys_word(in, breaker, "close_on", "rate");
    keys_duration(in, breaker, "slow_call",
                  duration_of(in, layers, "slowCallDurationThreshold", DEFAULT_BREAKER_TIME));
    keys_percent(in, breaker, "slow_rate", percent_of(in, layers, "slowCallRateThreshold", 100));
    exceptions_write(in, breaker, "failure_on",
                     exceptions_read(in, layers, "recordExceptions", "recordFailurePredicate"),
                     call->times_each_attempt);
    /* It changes when the state is reported, and not which calls are let through. */
    resilience_holder(layers, "automaticTransitionFromOpenToHalfOpenEnabled");

    const doc_node *orders = call->config->orders;
    if (retried && is_outside_retry(call, "circuitBreakerAspectOrder", BREAKER_ORDER))
        note_setting(in, orders, "circuitBreakerAspectOrder",
                     "is not modelled: the breaker counts attempts, and not whole calls");
    else if (retried & JAVA_BREAKER_OPEN)
        keys_word(in, breaker, "when_open", "retry");
}

static const char *words_for_leftovers(resilience_module module) {
    if (module == MODULE_BULKHEAD || module == MODULE_THREAD_POOL)
        return "is not modelled; a bulkhead is a `local` service with `workers` and a `queue`";
    return "is not modelled";
}

/* Adds the route that has the name of `first`. */
static void add_route(importer *in, const resilience_config *config, const resilience_block *first,
                      const char *profile) {
    import_route named = {.format = "resilience4j", .where = first->settings->where};
    named.destination = first->name;
    named.name = profile ? importer_format(in, "%s@%s", first->name, profile) : first->name;
    named.own_name = named.name;
    const import_route *route = importer_add_route(in, named);
    if (!route) return;
    decorated_call call = {.in = in, .config = config, .keys = route->call};
    for (resilience_module module = 0; module < MODULE_COUNT; module++)
        call.modules[module] = resilience_inherit(
            in, config, resilience_find(in, config, module, first->is_instance, first->name));
    keys_number(in, call.keys, "attempts", 1);
    read_time_limiter(&call);
    read_breaker(&call, read_retry(&call));
    for (resilience_module module = 0; module < MODULE_COUNT; module++)
        for (size_t i = 0; i < call.modules[module].count; i++) {
            const resilience_block *block = call.modules[module].blocks[i];
            notes_sweep_all(in, block->settings, block->label, words_for_leftovers(module));
        }
}

static void read_profile(importer *in, const spring_property *properties, const char *profile) {
    resilience_config config = resilience_read(in, properties, profile);
    const resilience_block *block;
    for (block = config.blocks; block; block = block->next)
        if (block->module <= MODULE_BREAKER && block->is_instance && !block->is_used)
            add_route(in, &config, block, profile);
    /* Any name that the code uses and no instance has gets the default configs. */
    for (block = config.blocks; block; block = block->next)
        if (block->module <= MODULE_BREAKER && !block->is_used && !strcmp(block->name, "default"))
            add_route(in, &config, block, profile);

    in->scope = &in->general;
    for (resilience_block *unused = config.blocks; unused; unused = unused->next) {
        if (unused->is_used) continue;
        notes_include(in, &unused->notes);
        notes_sweep_all(in, unused->settings, unused->label,
                        unused->module <= MODULE_BREAKER ? "has no effect: no instance inherits it"
                                                         : words_for_leftovers(unused->module));
    }
}

void import_resilience4j(importer *in, const doc_node *files) {
    in->parse_duration = spring_parse_duration;
    const spring_property *properties = spring_flatten(in, files), *active = NULL;
    read_profile(in, properties, NULL);
    name_table profiles = {0};
    for (const spring_property *each = properties; each; each = each->next) {
        if (strcmp(each->path, "spring.profiles.active") == 0) active = each;
        if (!each->profile || table_get(&profiles, each->profile)) continue;
        if (profiles.count == MOST_PROFILES) {
            diagnose_error(in->found, each->key->where, "more than the limit of %d profiles",
                           MOST_PROFILES);
            return;
        }
        table_put(in->memory, &profiles, each->profile, each);
        read_profile(in, properties, each->profile);
    }
    if (active && profiles.count)
        note_about(in, active->key,
                   "is not applied; name a profile's route, as in INSTANCE@PROFILE");
}
