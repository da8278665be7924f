/* A call's policy. */
#include <string.h>

#include "document/values.h"
#include "policy/match.h"
#include "scenario/build.h"

enum { BAD_GATEWAY = 502, GATEWAY_TIMEOUT = 504, BREAKER_ATTEMPTS_PER_CELL = 64 };

static bool is_percent(const doc_node *value) {
    return doc_string(value) && strchr(value->text, '%');
}

static timing_settings build_timing(section keys) {
    const doc_node *budget = given(keys, "budget");
    return (timing_settings){
        .budget = time_of(budget, TIME_NEVER),
        .budget_share = is_percent(budget) ? ratio_of(budget, -1) : -1,
        .reserve = get_time(keys, "reserve", 0),
        .floor = get_time(keys, "floor", 0),
        .timeout = get_time(keys, "timeout", TIME_NEVER),
        .connect_timeout = get_time(keys, "connect_timeout", TIME_NEVER),
        .first_byte_timeout = get_time(keys, "first_byte_timeout", TIME_NEVER),
        .idle_timeout = get_time(keys, "idle_timeout", TIME_NEVER),
        .clamp = get_flag(keys, "clamp", true),
        .recalculate = get_flag(keys, "recalculate", true),
        .zero_is_infinite = get_is(keys, "zero_timeout", "infinite"),
        .time_last_attempt = get_flag(keys, "time_last_attempt", true),
        .budget_check = get_word(keys, "budget_check", BUDGET_CHECK_ALWAYS),
    };
}

static uint32_t build_attempts(section keys, const endpoint *target) {
    if (get_is(keys, "attempts", "replicas")) return target ? target->service->replicas : 1;
    if (!given(keys, "retries"))
        return get_count(keys, "attempts",
                         get_flag(keys, "redeliver_after", false) ? UNLIMITED : 1);
    uint32_t retries = get_count(keys, "retries", 0);
    return retries == UNLIMITED ? UNLIMITED : retries + 1;
}

static void add_to_match(result_match *match, const doc_node *item) {
    for (unsigned result = 0; result < RETRYSIM_RESULT_COUNT; result++) {
        if (!is_word(item, retrysim_result_name(result))) continue;
        match_add_result(match, result);
        return;
    }
    match->any_retry_after |= is_word(item, "retry_after");
    uint16_t status;
    if (!parse_status(item->text, &status)) match_add_status(match, status);
    unsigned first = status_class(item->text) * 100;
    for (unsigned code = first; first && code < first + 100; code++)
        match_add_status(match, (uint16_t)code);
}

static result_match build_match(section keys, const char *key) {
    doc_node *list = given(keys, key);
    result_match match = {.named = list ? 0 : EVERY_FAILURE};
    for (uint32_t i = 0; i < item_count(list); i++) {
        const doc_node *item = item_at(list, i);
        if (is_word(item, "ok")) load_error(keys.job, item->where, "`%s` cannot list `ok`", key);
        if (item->text) add_to_match(&match, item);
    }
    return match;
}

/* Factors of the wait, for every jitter that is a range. False for the others. */
static bool read_jitter_range(section keys, double *low, double *high) {
    const doc_node *jitter = given(keys, "jitter");
    double spread = ratio_of(jitter, 0);
    *low = ratio_of(doc_item(jitter, 0), 1 - spread);
    *high = ratio_of(doc_item(jitter, 1), 1 + spread);
    if (is_word(jitter, "full")) *low = 0;
    if (is_word(jitter, "equal")) *low = 0.5;
    if (*low > *high)
        load_error(keys.job, key_origin(keys, "jitter"), "`jitter` is [LOW, HIGH], in that order");
    return *low != 1 || *high != 1;
}

static backoff_settings build_backoff(section keys) {
    pick_kind(keys);
    backoff_settings out = {
        .base = get_time(keys, "base", 0),
        .factor = get_ratio(keys, "factor", keys.map ? 2 : 1),
        .max = get_time(keys, "max", TIME_NEVER),
        .min = get_time(keys, "min", 0),
        .first = get_time(keys, "first", -1),
        .add = get_time(keys, "add", 0),
        .cap_after_jitter = get_is(keys, "cap", "after_jitter"),
        .after = get_words(keys, "after", EVERY_FAILURE),
    };
    if (read_jitter_range(keys, &out.jitter_low, &out.jitter_high)) out.jitter = JITTER_RANGE;
    if (get_is(keys, "jitter", "decorrelated")) out.jitter = JITTER_DECORRELATED;
    if (get_is(keys, "jitter", "polly")) out.jitter = JITTER_POLLY;

    doc_node *list = given(keys, "list");
    nanos *waits = list ? ARENA_NEW(keys.job->memory, nanos, item_count(list)) : NULL;
    for (; waits && out.list_count < item_count(list); out.list_count++)
        waits[out.list_count] = time_of(item_at(list, out.list_count), 0);
    out.list = waits;
    if (list && out.jitter > JITTER_RANGE)
        load_error(keys.job, key_origin(keys, "jitter"),
                   "`jitter: %s` grows from `base`, so it cannot go with a list of waits",
                   get_text(keys, "jitter"));
    return out;
}

static retry_after_settings build_retry_after(section keys) {
    retry_after_settings out = {
        .mode = get_word(keys, "mode", RETRY_AFTER_HONOR),
        .max = get_time(keys, "max", TIME_NEVER),
        .over_max = get_word(keys, "over_max", OVER_MAX_CAP),
        .restart_backoff = get_flag(keys, "restart_backoff", false),
    };
    read_jitter_range(keys, &out.jitter_low, &out.jitter_high);
    return out;
}

static int64_t get_tokens(section keys, const char *key, int64_t otherwise) {
    return given(keys, key) ? nanos_round(get_ratio(keys, key, 0) * (double)TOKEN) : otherwise;
}

static void build_token_bucket(retry_budget_settings *out, section keys) {
    out->tokens = get_tokens(keys, "tokens", 0);
    out->success_refund = get_tokens(keys, "success_refund", TOKEN / 10);
    out->call_refund = get_tokens(keys, "call_refund", 0);
    out->failure_cost = get_tokens(keys, "failure_cost", 0);
    out->refund_retry = get_flag(keys, "refund_retry", false);
    out->threshold = is_percent(given(keys, "threshold"))
                         ? nanos_round(get_ratio(keys, "threshold", 0) * (double)out->tokens)
                         : get_tokens(keys, "threshold", -1);
    section costs = get_section(keys, "retry_cost");
    int64_t usual = get_tokens(costs, "default", TOKEN);
    for (unsigned result = 0; result < RETRYSIM_RESULT_COUNT; result++)
        out->retry_cost[result] = get_tokens(costs, retrysim_result_name(result), usual);
}

static retry_budget_settings *build_retry_budget(section keys) {
    int kind = pick_kind(keys);
    retry_budget_settings *out =
        kind < 0 ? NULL : ARENA_NEW(keys.job->memory, retry_budget_settings, 1);
    if (!out) return NULL;
    out->kind = kind;
    build_token_bucket(out, keys);
    out->share_of_open = get_ratio(keys, "share_of_open", 0);
    out->min_open = get_count(keys, "min_open", 0);
    out->ratio = get_ratio(keys, "ratio", 0);
    out->window = get_time(keys, "window", 10 * SECOND);
    out->counts_failures = get_is(keys, "counts", "failures");
    nanos period = SECOND;
    if (!parse_rate(get_text(keys, "min_rate"), &out->min_rate, &period))
        out->min_rate = out->min_rate * (double)SECOND / (double)period;
    return out;
}

static breaker_settings *build_breaker(section keys) {
    breaker_settings *out = keys.map ? ARENA_NEW(keys.job->memory, breaker_settings, 1) : NULL;
    if (!out) return NULL;
    check_keys(keys, 0, NULL);
    out->failure_rate = get_ratio(keys, "failure_rate", 1);
    out->window = get_count(keys, "window", 0);
    if (out->window == UNLIMITED) {
        out->window = 0;
        out->window_time = get_time(keys, "window", 0);
    }
    out->min_calls = get_count(keys, "min_calls", out->window ? out->window : 1);
    out->open_for = get_time(keys, "open_for", 0);
    out->probes = get_count(keys, "probes", 1);
    out->probes_by_rate = get_is(keys, "close_on", "rate");
    out->slow_call = get_time(keys, "slow_call", TIME_NEVER);
    out->slow_rate = get_ratio(keys, "slow_rate", 1);
    out->retry_when_open = get_is(keys, "when_open", "retry");
    out->failure_on = build_match(keys, "failure_on");
    return out;
}

static eject_settings *build_eject(section keys) {
    eject_settings *out = keys.map ? ARENA_NEW(keys.job->memory, eject_settings, 1) : NULL;
    if (!out) return NULL;
    out->after = get_count(keys, "after", 5);
    out->duration = get_time(keys, "for", 30 * SECOND);
    out->grow = get_flag(keys, "grow", false);
    out->max_share = get_ratio(keys, "max_share", 1);
    out->failure_on = build_match(keys, "failure_on");
    return out;
}

static passthrough_spec build_passthrough(section keys) {
    return (passthrough_spec){.on = keys.map != NULL,
                              .refused = get_status(keys, "refused", BAD_GATEWAY),
                              .reset = get_status(keys, "reset", BAD_GATEWAY),
                              .timeout = get_status(keys, "timeout", GATEWAY_TIMEOUT)};
}

static void build_overlap(call_spec *out, section keys) {
    section hedge = get_section(keys, "hedge");
    check_keys(hedge, 0, NULL);
    if (get_flag(keys, "redeliver_after", false)) {
        out->overlap = OVERLAP_REDELIVER;
        out->overlap_after = get_time(keys, "redeliver_after", 0);
    }
    if (!hedge.map) return;
    out->overlap = OVERLAP_HEDGE;
    out->overlap_after = get_time(hedge, "after", 0);
    out->hedge_heeds_any = get_is(hedge, "heed", "any");
    out->hedge_backs_off = get_flag(hedge, "backoff", false);
    if (out->attempts == 1 && !is_broken(doc_get(keys.map, "attempts")) &&
        !is_broken(doc_get(keys.map, "retries")))
        load_error(keys.job, key_origin(keys, "hedge"),
                   "`hedge` starts a second attempt, but this call has one; set `attempts: 2`");
}

/* What a call and its lookups have in common. */
static call_spec *build_attempts_and_waits(section keys, endpoint *target) {
    call_spec *out = keys.map ? ARENA_NEW(keys.job->memory, call_spec, 1) : NULL;
    if (!out) return NULL;
    out->target = target;
    out->timing = build_timing(keys);
    out->attempts = build_attempts(keys, target);
    out->retry_on = build_match(keys, "retry_on");
    out->backoff = build_backoff(get_section(keys, "backoff"));
    out->retry_after = build_retry_after(get_section(keys, "retry_after"));
    out->passthrough = build_passthrough(get_section(keys, "passthrough"));
    return out;
}

static void build_reconcile(call_spec *call, section call_keys) {
    section keys = get_section(call_keys, "reconcile");
    call->reconcile = build_attempts_and_waits(keys, call->target);
    if (!call->reconcile) return;
    check_keys(keys, 0, NULL);
    call->reconcile->wait = get_flag(keys, "wait", false);
    call->reconcile->if_absent = get_word(keys, "if_absent", ABSENT_UNKNOWN);
    if (call->key <= KEY_PER_ATTEMPT && !is_broken(doc_get(call_keys.map, "key")))
        load_error(keys.job, key_origin(call_keys, "reconcile"),
                   "`reconcile` looks the call's key up, so it needs `key: per_call`, "
                   "`per_operation` or `forward`");
}

static void claim_state(builder *make, const step *item) {
    const call_spec *call = item->call;
    uint64_t each = call->retry_budget != NULL;
    if (call->breaker) each += 1 + call->breaker->window / BREAKER_ATTEMPTS_PER_CELL;
    if (call->eject && call->target) each += call->target->service->replicas;
    claim_cells(make, each * item->owner->service->replicas, item->where,
                "this call's retry budget, breaker or ejection, kept for each replica, would");
}

void build_call(builder *make, step *item, section keys) {
    call_spec *out = build_attempts_and_waits(keys, find_endpoint(make, given(keys, "call")));
    if (!out) return;
    item->call = out;
    out->key = get_word(keys, "key", KEY_NONE);
    out->propagate = get_is(keys, "propagate", "true")      ? PROPAGATE_GRANT
                     : get_is(keys, "propagate", "overall") ? PROPAGATE_OVERALL
                     : get_is(keys, "propagate", "stale")   ? PROPAGATE_STALE
                                                            : PROPAGATE_NOTHING;
    out->cancel = get_flag(keys, "cancel", false);
    out->unknown_is_failure = get_is(keys, "on_unknown", "fail");
    if (given(keys, "method")) out->method = METHOD_GET + get_word(keys, "method", 0);
    out->retry_methods = get_words(keys, "retry_methods", 0) << METHOD_GET;
    if (!given(keys, "passthrough"))
        out->passthrough = build_passthrough(
            get_section(make->service_keys[item->owner->service->index], "passthrough"));
    out->retry_budget = build_retry_budget(get_section(keys, "retry_budget"));
    out->breaker = build_breaker(get_section(keys, "breaker"));
    out->eject = build_eject(get_section(keys, "eject"));
    build_overlap(out, keys);
    build_reconcile(out, keys);
    claim_state(make, item);
}
