#include "support/random_scenario.h"

#include <stdlib.h>

#include "core/random.h"
#include "core/text.h"

typedef struct writer {
    text out;
    uint64_t luck, rolls;
    unsigned flavour;
    unsigned services, service; /* s0 calls only those after it, and so on */
    unsigned calls;             /* written so far; few, to keep searches small */
} writer;

enum { MOST_CALLS = 4 };

static unsigned roll(writer *w, unsigned bound) {
    return (unsigned)random_below(random_nth(w->luck, w->rolls++), bound);
}
static bool one_in(writer *w, unsigned n) {
    return roll(w, n) == 0;
}
static bool has(const writer *w, unsigned flavour) {
    return w->flavour & flavour;
}

/* Writes one of the alternatives in `choices`, which | separates. */
static void pick(writer *w, const char *choices) {
    unsigned count = 1;
    for (const char *at = choices; *at; at++) count += *at == '|';
    for (unsigned skip = roll(w, count); skip; choices++) skip -= *choices == '|';
    for (; *choices && *choices != '|'; choices++) text_add_bytes(&w->out, choices, 1);
}

static bool maybe(writer *w, unsigned odds, const char *key, const char *choices) {
    if (!one_in(w, odds > 1 && has(w, WITH_FEW_SETTINGS) ? 16 * odds : odds)) return false;
    text_format(&w->out, ", %s: ", key);
    pick(w, choices);
    return true;
}

#define SHORT "0|5ms|10ms|20ms"
#define LONG "10ms|20ms|30ms|50ms|100ms"

static void write_steps(writer *w, unsigned most, unsigned depth);

static void write_careless_settings(writer *w) {
    maybe(w, 2, "propagate", "true|true|overall|stale");
    maybe(w, 12, "floor", "5ms|20ms");
    maybe(w, 10, "clamp", "false");
    maybe(w, 12, "recalculate", "false");
    maybe(w, 8, "budget_check", "before_wait|never|abort");
    if (!has(w, WITH_EVERY_TIMEOUT)) maybe(w, 15, "zero_timeout", "infinite");
}

static void write_retries(writer *w) {
    bool is_unlimited = has(w, WITH_UNLIMITED) && maybe(w, 3, "attempts", "unlimited");
    if (!is_unlimited && !maybe(w, 1, "attempts", "2|2|3")) return;
    if (is_unlimited || one_in(w, 2))
        maybe(w, 1, "backoff",
              has(w, WITH_CHANCE) ? "5ms|{base: 10ms, max: 40ms, jitter: full}|{base: 5ms, max: "
                                    "40ms, jitter: decorrelated}"
                                  : "5ms|10ms|{base: 5ms, max: 20ms}|[10ms, 5ms]");
    maybe(w, 6, "retry_on", "[timeout]|[refused, reset]|[5xx, conflict]");
    if (!is_unlimited &&
        !maybe(w, 6, "hedge", "5ms|10ms|{after: 5ms, heed: any}|{after: 10ms, backoff: true}"))
        maybe(w, 15, "redeliver_after", "10ms|30ms");
    maybe(w, 10, "retry_budget",
          "{tokens: 1}|{tokens: 3, failure_cost: 1, retry_cost: 0, threshold: 50%}|{min_open: "
          "1}|{ratio: 100%, window: 50ms}");
    maybe(w, 10, "breaker",
          "{failure_rate: 50%, window: 2, open_for: 10ms}|{failure_rate: 100%, window: 30ms, "
          "open_for: 5ms, when_open: retry, slow_call: 10ms}");
    maybe(w, 15, "eject", "{after: 1, for: 20ms}");
}

static void write_call(writer *w, unsigned depth) {
    bool is_sound = has(w, WITH_SOUND_DESIGN);
    w->calls++;
    text_format(&w->out, "call: s%u", w->service + 1 + roll(w, w->services - w->service - 1));
    if (has(w, WITH_EVERY_TIMEOUT) || !one_in(w, 5)) maybe(w, 1, "timeout", LONG);
    maybe(w, 4, "budget", LONG "|50%");
    maybe(w, 10, "reserve", "5ms");
    maybe(w, 10, "first_byte_timeout", LONG);
    maybe(w, 10, "idle_timeout", LONG);
    maybe(w, 10, "connect_timeout", "5ms");
    maybe(w, 4, "cancel", "true");
    if (!one_in(w, 3)) write_retries(w);
    if (is_sound)
        text_add(&w->out, ", propagate: true");
    else
        write_careless_settings(w);
    if (maybe(w, is_sound ? 1 : 2, "key",
              is_sound ? "per_operation" : "per_call|per_call|forward|per_operation"))
        maybe(w, 4, "reconcile",
              "{budget: 50ms, timeout: 10ms, attempts: 2, backoff: 10ms}|{timeout: 10ms, "
              "if_absent: fail}|"
              "{budget: 30ms, if_absent: fence}|{budget: 30ms, timeout: 10ms, attempts: 2, wait: "
              "true, if_absent: fence}");
    else
        maybe(w, 8, "key", "per_attempt");
    maybe(w, 8, "on_unknown", "fail");
    maybe(w, 10, "passthrough", "true");
    if (is_sound || depth > 1 || !one_in(w, 6)) return;
    text_add(&w->out, ", fallback: {");
    pick(w, "label: spare|silent: true");
    text_add(&w->out, ", steps: ");
    write_steps(w, 2, depth + 1);
    text_add(&w->out, "}");
}

static void write_step(writer *w, unsigned depth, bool is_branch) {
    bool can_call = w->service + 1 < w->services && w->calls < MOST_CALLS;
    text_add(&w->out, "{");
    if (can_call && (!one_in(w, 3) || !w->calls)) {
        write_call(w, depth);
    } else if (depth < 2 && one_in(w, 8)) {
        text_add(&w->out, "parallel: [");
        write_step(w, depth + 1, true);
        text_add(&w->out, ", ");
        write_step(w, depth + 1, true);
        text_add(&w->out, "]");
        maybe(w, 2, "need", "1");
    } else if (one_in(w, 3)) {
        text_add(&w->out, "work: ");
        pick(w, has(w, WITH_CHANCE) ? SHORT "|{exponential: 10ms}|{uniform: [0, 30ms]}"
                                    : SHORT "|{sequence: [30ms, 5ms]}");
    } else {
        pick(w, "commit: a|commit: a|commit: b|commit: a|commit: b|commit: b|undo: a|undo: a, "
                "fence: true|guard: 10ms|fail: true|"
                "read: a, lag: 10ms, if_found: stop|read_row: r|write_row: r");
    }
    maybe(w, 14, "repeat", "2");
    if (is_branch) maybe(w, 5, "copies", "2");
    if (has(w, WITH_CHANCE)) maybe(w, 10, "probability", "50%");
    text_add(&w->out, "}");
}

static void write_steps(writer *w, unsigned most, unsigned depth) {
    text_add(&w->out, "[");
    for (unsigned count = 1 + roll(w, most), i = 0; i < count; i++) {
        if (i) text_add(&w->out, ", ");
        write_step(w, depth, false);
    }
    text_add(&w->out, "]");
}

static void write_service(writer *w) {
    bool is_sound = has(w, WITH_SOUND_DESIGN);
    text_format(&w->out, "  s%u: {steps: ", w->service);
    write_steps(w, 3, 0);
    maybe(w, 5, "budget", LONG);
    maybe(w, 3, "abort_on", "[deadline]|[cancel]|[deadline, cancel]");
    maybe(w, 12, "kill_after", "30ms|100ms");
    if (maybe(w, 5, "workers", "1|2")) maybe(w, 2, "queue", "0|1");
    maybe(w, 10, "queue_order", "lifo");
    maybe(w, 15, "contention", "{above: 1, factor: 2}");
    if (maybe(w, 6, "replicas", "2") && has(w, WITH_CHANCE)) maybe(w, 2, "balance", "random");
    maybe(w, 8, "lookup_lag", "20ms");
    if (w->service && !maybe(w, 10, "local", "true"))
        maybe(w, 4, "latency", has(w, WITH_CHANCE) ? "5ms|{uniform: [0, 5ms]}" : "0|5ms");
    if (is_sound)
        maybe(w, 1, "dedupe",
              "true|{in_flight: reject}|{in_flight: run}|{errors: replay}|{lease: 20ms}");
    else
        maybe(w, 2, "dedupe",
              "true|true|{in_flight: reject}|{in_flight: run, atomic: false}|{ttl: 30ms}|{errors: "
              "replay}|{scope: replica}|{lease: 20ms, atomic: false}");
    if (!is_sound && one_in(w, 5)) {
        text_add(&w->out, ", cleanup: {steps: ");
        write_steps(w, 2, 1);
        maybe(w, 1, "when", "[failed]|[failed, unknown]|[success]");
        if (!one_in(w, 4)) maybe(w, 1, "budget", LONG);
        text_add(&w->out, "}");
    }
    if (!is_sound) maybe(w, 10, "clock", "wall");
    text_add(&w->out, "}\n");
}

static void write_fault(writer *w) {
    /* An operation carries no key, so no design survives a copy of one. */
    unsigned first = has(w, WITH_SOUND_DESIGN);
    text_format(&w->out, "  - {at: s%u, kind: ", first + roll(w, w->services - first));
    if (one_in(w, 6)) {
        pick(w, "partition, during: [10ms, 60ms]|crash, during: [20ms, 50ms]|clock_jump, time: "
                "10ms, by: -20ms|"
                "clock_jump, time: 10ms, by: 20ms|hang, during: [0, 70ms]|delay_request, during: "
                "[0, 40ms]");
    } else {
        pick(w, "refuse|drop_request|drop_response|drop_response|reset|delay_request, by: "
                "40ms|delay_response, by: 20ms|"
                "duplicate_request, by: 5ms|error|fail|throttle, retry_after: "
                "20ms|error_after_commit|hang, for: 30ms|"
                "slow, factor: 3|drip, every: 10ms, for: 30ms|slow_connect, by: 10ms|crash|crash, "
                "after: 0, down: 10ms");
        if (!maybe(w, 2, "nth", "1|2|[1, 3]")) maybe(w, 1, "probability", "30%|60%");
        maybe(w, 10, "sticky", "true");
    }
    text_add(&w->out, "}\n");
}

char *random_scenario(uint64_t seed, unsigned flavour) {
    writer w = {.luck = random_nth(flavour, seed), .flavour = flavour};
    w.services = 2 + roll(&w, 3);
    text_format(&w.out, "name: random\nseed: %u\nlatency: ", roll(&w, 1000));
    pick(&w, "0|0|5ms");
    text_add(&w.out, "\nservices:\n");
    for (; w.service < w.services; w.service++) write_service(&w);
    /* So that every effect and row that a step or an invariant names is made somewhere. */
    text_add(&w.out,
             "  unused: {steps: [{commit: a}, {commit: b}, {read_row: r}, {write_row: r}]}\n");
    text_add(&w.out, "invariants: {always_answers: true");
    maybe(&w, 3, "timeout_fits_budget", "true");
    maybe(&w, 3, "no_orphan_work", "true");
    maybe(&w, 4, "max_requests", "2|4");
    maybe(&w, 4, "all_or_nothing", "[a, b]");
    text_add(&w.out, "}\ncheck: {max_faults: 2");
    maybe(&w, 3, "kinds",
          "[refuse, drop_response, late_request, stall, crash, error, throttle, "
          "duplicate_request]|[outage, hang, fail, late_response]");
    text_add(&w.out, "}\n");
    if (one_in(&w, 12))
        text_format(&w.out, "double_click: {after: 5ms, key: %s}\n",
                    has(&w, WITH_SOUND_DESIGN) || one_in(&w, 2) ? "true" : "false");
    if (has(&w, WITH_WORKLOAD))
        pick(&w, "workload: {rate: 100/s, operations: 30}\n|workload: {rate: 200/s, arrivals: "
                 "even, operations: 30}\n|"
                 "workload: {users: 3, think: 10ms, duration: 200ms}\n|workload: {burst: 10}\n");
    if (has(&w, WITH_FAULTS)) text_add(&w.out, "faults:\n");
    for (unsigned count = has(&w, WITH_FAULTS) ? 1 + roll(&w, 3) : 0; count; count--)
        write_fault(&w);
    return w.out.bytes;
}

uint64_t property_seeds(uint64_t usual) {
    const char *asked = getenv("SEEDS");
    return asked ? strtoull(asked, NULL, 10) : usual;
}
