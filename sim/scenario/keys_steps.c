/* The key table: steps, and a call's policy. */
#include "scenario/keys.h"

static const char *result_word(unsigned index) {
    return index < RETRYSIM_RESULT_ABANDONED ? retrysim_result_name(index) : NULL;
}

static const char *match_word(unsigned index) {
    return index == RETRYSIM_RESULT_ABANDONED ? "retry_after" : result_word(index);
}

/* clang-format off */
static const form match_form = {
    .item = FORM(.scalars = SCALAR_STATUS | SCALAR_STATUS_CLASS, .word_at = match_word),
    .wraps = true};
static const form method_form = {
    WORDS("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "LOCK")};
static const form attempts_form = {COUNT(1, MAX_COUNT), WORDS("unlimited", "replicas")};
static const form retries_form = {COUNT(0, MAX_COUNT), WORDS("unlimited")};
static const form ratio_form = {.scalars = SCALAR_RATIO, .most = MAX_AT_ONCE};
static const form tokens_form = {.scalars = SCALAR_NUMBER, .most = MAX_COUNT};
static const form read_rule_form = {WORDS("continue", "fail", "stop")};

static const form backoff_form = {
    .noun = "backoff", .scalars = SCALAR_DURATION | SCALAR_OFF, .item = &duration_form,
    .least_items = 1, .merges = true, .list_key = "list",
    .scalar_key = "base", .scalar_implies = {"factor", "1"},
    KEYS(KEY("base", &duration_form, "The first wait.", PICKS(0)),
         KEY("factor", &number_form, "Each wait is this many times the last. Default 2.", ONLY(0)),
         KEY("list", LIST_OF(&duration_form, 1), "The waits in order; the last repeats.", PICKS(1)),
         KEY("max", &limit_form, "The cap on a wait."),
         KEY("min", &duration_form, "No wait is shorter, even after jitter."),
         KEY("first", &duration_form, "The whole first wait, in place of the computed one."),
         KEY("add", &duration_form, "Up to this much is added at random."),
         KEY("jitter", FORM(.scalars = SCALAR_SHARE | SCALAR_OFF, PAIR_OF(&ratio_form),
                            WORDS("none", "full", "equal", "decorrelated", "polly")),
             "How the wait is spread: a word, a share either way, or [LOW, HIGH] as factors."),
         KEY("cap", ONE_OF("before_jitter", "after_jitter"), "When `max` applies."),
         KEY("after", LIST_OF(FORM(.word_at = result_word), 0),
             "The results that wait. Others are retried at once."))};

static const form retry_after_mode_form = {WORDS("honor", "ignore", "replace")};
static const form retry_after_form = {
    .noun = "retry_after", WORDS("honor", "ignore", "replace"), .merges = true,
    .scalar_key = "mode",
    KEYS(KEY("mode", &retry_after_mode_form,
             "Wait at least as long as asked, pay no heed, or wait just that long."),
         KEY("max", &limit_form, "The longest wait that is honoured."),
         KEY("over_max", ONE_OF("cap", "backoff", "stop"), "What a longer one leads to."),
         KEY("jitter", FORM(.scalars = SCALAR_SHARE | SCALAR_OFF, PAIR_OF(&ratio_form),
                            WORDS("none", "full", "equal")),
             "Spreads the wait that was asked for."),
         KEY("restart_backoff", &flag_form, "The backoff then starts again from its first wait."))};

#define COST(result) KEY(result, &tokens_form, "The cost of a retry after this result.")
static const form retry_cost_form = {
    .noun = "retry cost", .scalars = SCALAR_NUMBER, .most = MAX_COUNT, .merges = true,
    .scalar_key = "default",
    KEYS(KEY("default", &tokens_form, "The cost of a hedge and of any other retry. Default 1."),
         COST("refused"), COST("connect_timeout"), COST("rejected"), COST("failed"),
         COST("timeout"), COST("reset"), COST("error"), COST("conflict"), COST("unknown"))};

#define TOKENS ONLY(RETRY_BUDGET_TOKENS)
#define RATIO ONLY(RETRY_BUDGET_RATIO)
static const form retry_budget_form = {
    .noun = "retry budget", .scalars = SCALAR_OFF, .merges = true,
    KEYS(KEY("tokens", &tokens_form, "A bucket that starts full.", PICKS(RETRY_BUDGET_TOKENS)),
         KEY("retry_cost", &retry_cost_form, "What a retry takes from it. Default 1.", TOKENS),
         KEY("success_refund", &tokens_form, "What each `ok` gives back. Default 0.1.", TOKENS),
         KEY("call_refund", &tokens_form, "What each new call adds.", TOKENS),
         KEY("failure_cost", &tokens_form, "Taken for each result in `retry_on`.", TOKENS),
         KEY("threshold", FORM(.scalars = SCALAR_NUMBER | SCALAR_PERCENT, .most = MAX_COUNT),
             "Retries need more than this many tokens, or this share of them.", TOKENS),
         KEY("refund_retry", &flag_form, "An `ok` after a retry refunds that retry.", TOKENS),
         KEY("share_of_open", &share_form, "The share of open calls that may be retrying.",
             PICKS(RETRY_BUDGET_OPEN)),
         KEY("min_open", FORM(COUNT(0, MAX_COUNT)), "This many may always be retrying.",
             PICKS(RETRY_BUDGET_OPEN)),
         KEY("ratio", &ratio_form, "Retries per call within `window`.", PICKS(RETRY_BUDGET_RATIO)),
         KEY("window", FORM(.scalars = SCALAR_DURATION, .least = 1, NO_LIMIT),
             "How far back the ratio looks. Default 10s.", RATIO),
         KEY("min_rate", &rate_form, "Retries that are allowed on top of the ratio.", RATIO),
         KEY("counts", ONE_OF("retries", "failures"), "What is held to the ratio.", RATIO))};

static const form breaker_form = {
    .noun = "breaker", .scalars = SCALAR_OFF, .merges = true,
    KEYS(KEY("failure_rate", &share_form, "It opens at or above this share.", .needed = ALWAYS),
         KEY("window", FORM(.scalars = SCALAR_COUNT | SCALAR_DURATION, .least = 1,
                            .most = MAX_BREAKER_WINDOW),
             "The last so many attempts, or a time.", .needed = ALWAYS),
         KEY("open_for", &duration_form, "How long it stays open.", .needed = ALWAYS),
         KEY("min_calls", FORM(COUNT(1, MAX_COUNT)), "It judges no fewer attempts than this."),
         KEY("probes", FORM(COUNT(1, MAX_COUNT)), "Attempts let in when half open. Default 1."),
         KEY("close_on", ONE_OF("all", "rate"), "All probes must succeed, or the rates decide."),
         KEY("slow_call", &limit_form, "An attempt that takes longer is slow."),
         KEY("slow_rate", &share_form, "The share of slow attempts that opens it. Default 100%."),
         KEY("when_open", ONE_OF("end", "retry"), "A blocked attempt ends the call, or is spent."),
         KEY("failure_on", &match_form, "What counts as a failure. Default: all but `ok`."))};

static const form eject_form = {
    .noun = "ejection", .scalars = SCALAR_BOOL, .merges = true,
    KEYS(KEY("after", FORM(COUNT(1, MAX_COUNT)), "Failures in a row at one replica. Default 5."),
         KEY("for", &duration_form, "How long it is left out. Default 30s."),
         KEY("grow", &flag_form, "The Nth ejection lasts N times as long."),
         KEY("max_share", &share_form, "The share of replicas that may be out at once."),
         KEY("failure_on", &match_form, "What counts as a failure. Default: all but `ok`."))};

static const form hedge_form = {
    .noun = "hedge", .scalars = SCALAR_DURATION | SCALAR_OFF, .merges = true,
    .scalar_key = "after",
    KEYS(KEY("after", &duration_form, "How long the newest attempt may be open alone.",
             .needed = ALWAYS),
         KEY("heed", ONE_OF("newest", "any"), "Whose result leads to a retry or ends the call."),
         KEY("backoff", &flag_form, "A hedge also waits out the backoff."))};

const form passthrough_form = {
    .noun = "passthrough", .scalars = SCALAR_BOOL, .merges = true,
    KEYS(KEY("refused", &status_form, "The status for a refused connection. Default 502."),
         KEY("reset", &status_form, "The status for a reset connection. Default 502."),
         KEY("timeout", &status_form, "The status for a timeout. Default 504."))};

static const form reconcile_form = {
    .noun = "reconcile", .scalars = SCALAR_BOOL,
    KEYS(KEY("budget", &limit_form, "Time for all the lookups. It replaces every other budget."),
         KEY("timeout", &limit_form, "The limit on one lookup."),
         KEY("attempts", &attempts_form, "Lookups, counting the first. Default 1."),
         KEY("retries", &retries_form, "Lookups after the first.", .rival = "attempts"),
         KEY("backoff", &backoff_form, "The wait between lookups."),
         KEY("wait", &flag_form, "The step waits for the answer, and takes it as its outcome."),
         KEY("if_absent", ONE_OF("unknown", "fail", "fence"), "What a missing key is taken for."))};

static const form fallback_form = {
    .noun = "fallback", .scalars = SCALAR_BOOL | SCALAR_NAME, .scalar_key = "label",
    KEYS(KEY("label", &name_form, "What the user is told about the answer."),
         KEY("steps", &steps_form, "They run in the call's place."),
         KEY("when", LIST_OF(ONE_OF("failed", "unknown"), 1), "Default: both."),
         KEY("silent", &flag_form, "The answer passes for plain success."))};

static const form policy_form = {
    .noun = "policy", .scalars = SCALAR_FILE, .scalar_key = "from",
    KEYS(KEY("from", LIST_OF(FORM(.scalars = SCALAR_FILE), 1),
             "Deployed configuration, relative to this file."),
         KEY("route", &text_form, "Which of its routes."))};

#define CALL ONLY(STEP_CALL)
const form step_form = {
    .noun = "step", .merges = true,
    KEYS(KEY("work", &distribution_form, "Spend time.", PICKS(STEP_WORK)),
         KEY("call", &name_form, "Call SERVICE, or SERVICE/ENDPOINT.", PICKS(STEP_CALL)),
         KEY("commit", &name_form, "Make this effect, at once.", PICKS(STEP_COMMIT)),
         KEY("undo", &name_form, "Remove one standing effect of this name.", PICKS(STEP_UNDO)),
         KEY("guard", &duration_form, "Fail unless more than this is left.", PICKS(STEP_GUARD)),
         KEY("fail", &flag_form, "Fail on purpose.", PICKS(STEP_FAIL)),
         KEY("parallel", &steps_form, "Run these steps side by side.", PICKS(STEP_PARALLEL)),
         KEY("read", &name_form, "Look for this operation's effect.", PICKS(STEP_READ)),
         KEY("read_row", &name_form, "Note the version of a shared row.", PICKS(STEP_READ_ROW)),
         KEY("write_row", &name_form, "Write the row, unless it has changed since it was read.",
             PICKS(STEP_WRITE_ROW)),

         KEY("name", &name_form, "For reports, faults and `set` paths."),
         KEY("repeat", FORM(COUNT(1, MAX_AT_ONCE)), "Run it this many times, one after another."),
         KEY("copies", FORM(COUNT(1, MAX_COPIES)), "In a `parallel`: this many side by side."),
         KEY("probability", &share_form, "How often it runs. Otherwise it is skipped."),
         KEY("first_id", FORM(COUNT(0, UINT64_C(1000000000000000))),
             "The effect's first id. Default 1.", ONLY(STEP_COMMIT)),
         KEY("fence", &flag_form, "Later commits of the effect fail too.", ONLY(STEP_UNDO)),
         KEY("status", &status_form, "The status of the reply.", ONLY(STEP_FAIL)),
         KEY("need", FORM(COUNT(1, MAX_COPIES), WORDS("all")), "How many branches must succeed.",
             ONLY(STEP_PARALLEL)),
         KEY("lag", &duration_form, "It sees only what is at least this old.", ONLY(STEP_READ)),
         KEY("if_found", &read_rule_form, "Default `continue`.", ONLY(STEP_READ)),
         KEY("if_absent", &read_rule_form, "Default `fail`, or `continue` beside `if_found`.",
             ONLY(STEP_READ)),

         KEY("preset", &name_form, "A real client's settings: NAME or NAME@VERSION.", CALL),
         KEY("policy", &policy_form, "The settings of a route in a deployed file.", CALL),
         KEY("budget", FORM(.scalars = SCALAR_DURATION | SCALAR_PERCENT, NO_LIMIT),
             "Time for all attempts and waits, or a share of what the handler has left.", CALL),
         KEY("reserve", &duration_form, "Time kept back for the handler's later work.", CALL),
         KEY("timeout", &limit_form, "The limit on one whole attempt.", CALL),
         KEY("connect_timeout", &limit_form, "The limit on connecting.", CALL),
         KEY("first_byte_timeout", &limit_form, "The limit from connecting to the reply.", CALL),
         KEY("idle_timeout", &limit_form, "The limit on any silence after connecting.", CALL),
         KEY("attempts", &attempts_form, "Attempts, counting the first. Default 1.", CALL),
         KEY("retries", &retries_form, "Attempts after the first.", CALL, .rival = "attempts"),
         KEY("retry_on", &match_form, "The results and statuses that are retried.", CALL),
         KEY("method", &method_form, "Default POST for a write, GET for a read.", CALL),
         KEY("retry_methods", LIST_OF(&method_form, 1),
             "Other methods are retried only if nothing was sent.", CALL),
         KEY("backoff", &backoff_form, "The wait before a retry.", CALL),
         KEY("retry_after", &retry_after_form, "What to do when a reply asks for a wait.", CALL),
         KEY("hedge", &hedge_form, "Also start the next attempt after this long.", CALL),
         KEY("redeliver_after", FORM(.scalars = SCALAR_DURATION | SCALAR_OFF, .least = 1),
             "A queue's lease: send it again after this long.", CALL, .rival = "hedge"),
         KEY("retry_budget", &retry_budget_form, "A limit on retries across operations.", CALL),
         KEY("breaker", &breaker_form, "A circuit breaker.", CALL),
         KEY("eject", &eject_form, "Leave out replicas that keep failing.", CALL),
         KEY("key", ONE_OF("none", "per_attempt", "per_call", "forward", "per_operation"),
             "Which requests carry the same idempotency key.", CALL),
         KEY("propagate", FORM(.scalars = SCALAR_BOOL, WORDS("overall", "stale")),
             "The request carries its deadline.", CALL),
         KEY("cancel", &flag_form, "Giving an attempt up sends a cancellation.", CALL),
         KEY("passthrough", &passthrough_form, "Hand on the upstream's result and status.", CALL),
         KEY("reconcile", &reconcile_form, "On `unknown`, ask what became of the key.", CALL),
         KEY("on_unknown", ONE_OF("unknown", "fail"), "`fail` reports doubt as failure.", CALL),
         KEY("fallback", &fallback_form, "What to do when the call does not succeed.", CALL),
         KEY("clamp", &flag_form, "False: the grant is `timeout`, whatever remains.", CALL),
         KEY("floor", &duration_form, "No budget or grant is less than this.", CALL),
         KEY("recalculate", &flag_form, "False: what remains is worked out only once.", CALL),
         KEY("budget_check", ONE_OF("always", "before_wait", "never", "abort"),
             "When the call looks at what remains.", CALL),
         KEY("zero_timeout", ONE_OF("expired", "infinite"), "What a grant of 0 means.", CALL),
         KEY("time_last_attempt", &flag_form, "False lifts the last attempt's timeouts.", CALL))};

const form steps_form = {.item = &step_form, .wraps = true};
/* clang-format on */
