#include "experiments/range.h"

#include <string.h>

#include "document/values.h"
#include "experiments/statistics.h"
#include "retrysim/experiments.h"

typedef enum unit_kind { UNIT_NONE, UNIT_PERCENT, UNIT_RATE, UNIT_TIME } unit_kind;

typedef struct range {
    unit_kind unit;
    const char *suffix; /* what follows the number, unless it is a time */
    nanos period;       /* of a rate */
    bool is_whole;      /* both ends are written as whole numbers */
    double first, last;
    double step, factor; /* one of them is 0 */
} range;

bool is_range(const char *item) {
    if (*item == '-' || *item == '+') item++;
    if (*item == '.') item++;
    return *item >= '0' && *item <= '9' && strstr(item, "..") && !strstr(item, "../");
}

/* Either end may be a bare 0, so the unit comes from whichever has one. */
static void note_unit(range *span, const char *end) {
    double count;
    if (span->unit != UNIT_NONE || !parse_number(end, &count)) return;
    if (strchr(end, '%')) {
        span->unit = UNIT_PERCENT;
        span->suffix = "%";
    } else if (strchr(end, '/') && !parse_rate(end, &count, &span->period)) {
        span->unit = UNIT_RATE;
        span->suffix = strchr(end, '/');
    } else {
        span->unit = UNIT_TIME;
    }
}

static const char *parse_quantity(const range *span, const char *string, double *out) {
    nanos time = 1;
    const char *problem = NULL;
    *out = 0;
    if (!strcmp(string, "0")) return NULL;
    switch (span->unit) {
    case UNIT_NONE: return parse_number(string, out);
    case UNIT_PERCENT:
        if (!strchr(string, '%')) return "needs a % sign, like the rest of the range";
        problem = parse_ratio(string, out);
        *out *= 100;
        break;
    case UNIT_RATE:
        problem = parse_rate(string, out, &time);
        if (!problem) *out *= (double)span->period / (double)time;
        break;
    case UNIT_TIME:
        problem = parse_signed_duration(string, &time);
        *out = (double)time;
        break;
    }
    return problem;
}

/* Cuts `string` at `mark`, and returns what follows, or NULL if there is no mark. */
static char *cut(char *string, const char *mark) {
    char *at = strstr(string, mark);
    if (!at) return NULL;
    char *rest = at + strlen(mark);
    while (at > string && at[-1] == ' ') at--;
    *at = '\0';
    return rest + strspn(rest, " ");
}

/* Returns what is wrong, and points *part at the text that it is wrong with. */
static const char *read_step(range *span, const char *step, const char **part) {
    if (!step) {
        span->step = 1;
        return span->is_whole ? NULL : "needs a step, as in 100ms..1s:100ms or 100ms..1s:x2";
    }
    if (*step == 'x' || *step == '*') {
        if (span->first <= 0) return "must start above 0 to grow by a factor";
        *part = step;
        if (parse_number(step + 1, &span->factor) || span->factor <= 1)
            return "is not a factor above 1, such as x2";
        return NULL;
    }
    *part = step;
    const char *problem = parse_quantity(span, step, &span->step);
    return problem || span->step > 0 ? problem : "is not a step above 0";
}

static const char *read_range(range *span, char *first, const char **part) {
    const char *whole = *part;
    char *last = cut(first, "..");
    const char *step = cut(last, ":");
    note_unit(span, first);
    note_unit(span, last);
    span->is_whole = span->unit == UNIT_NONE && !strchr(first, '.') && !strchr(last, '.');

    const char *problem = parse_quantity(span, *part = first, &span->first);
    if (!problem) problem = parse_quantity(span, *part = last, &span->last);
    if (problem) return problem;
    *part = whole;
    if (span->last < span->first) return "runs backwards; put the lower end first";
    return read_step(span, step, part);
}

static doc_node *spell(const range *span, double value, arena *memory) {
    if (span->unit == UNIT_TIME)
        return doc_duration(memory, value < 0 ? -nanos_round(-value) : nanos_round(value));
    return doc_plain(memory, arena_format(memory, "%s%s", format_number(value).text, span->suffix));
}

static double tidy(const range *span, double value) {
    if (!span->factor) return span->unit == UNIT_TIME ? value : round_to_digits(value, 14);
    return span->is_whole ? (double)nanos_round(value) : round_to_digits(value, 6);
}

bool range_expand(const char *item, doc_node *values, arena *memory, origin where,
                  diagnostics *found) {
    char *copy = arena_string(memory, item);
    if (!copy) return false;
    range span = {.suffix = ""};
    const char *part = item;
    const char *problem = read_range(&span, copy, &part);
    if (problem) {
        diagnose_error(found, where, "`%s` %s", part, problem);
        return false;
    }

    /* The slack keeps rounding from losing the last value. */
    double end = span.last + (span.factor ? span.last : span.step) * 1e-9;
    double value = span.first, previous = 0;
    for (uint32_t i = 0; value <= end && !memory->failed; i++) {
        if (i == RETRYSIM_MOST_CELLS) {
            diagnose_error(found, where, "`%s` has more than %d values; take a longer step", item,
                           RETRYSIM_MOST_CELLS);
            return false;
        }
        double tidied = tidy(&span, value);
        if (i == 0 || tidied != previous) doc_append(memory, values, spell(&span, tidied, memory));
        previous = tidied;
        value = span.factor ? value * span.factor : span.first + (i + 1.0) * span.step;
    }
    return !memory->failed;
}
