#include <math.h>
#include <string.h>

#include "document/words.h"
#include "experiments/comparison.h"
#include "experiments/display.h"
#include "experiments/metric.h"

change change_of(const char *path, estimate difference) {
    if (isnan(difference.low)) return CHANGE_NO_VALUE;
    if (difference.low <= 0 && difference.high >= 0) return CHANGE_UNCLEAR;
    const char *better = metric_better(path);
    if (!better) return difference.mean > 0 ? CHANGE_HIGHER : CHANGE_LOWER;
    return (difference.mean > 0) == !strcmp(better, "higher") ? CHANGE_BETTER : CHANGE_WORSE;
}

uint32_t violations_added(const side *subject, const side *baseline) {
    return (subject->runs->violated & ~baseline->runs->violated) |
           (subject->checked.violated & ~baseline->checked.violated);
}

uint32_t violations_fixed(const side *subject, const side *baseline) {
    if (!side_is_complete(subject)) return 0;
    return (baseline->runs->violated | baseline->checked.violated) & subject->judged &
           ~(subject->runs->violated | subject->checked.violated);
}

bool side_is_complete(const side *one) {
    return !one->runs->stopped && (!one->is_checked || one->checked.is_complete);
}

void gate_read(gate *rule, study *work, const char *written) {
    *rule = (gate){.test.written = written};
    if (word_equal(written, "worse"))
        rule->kind = GATE_WORSE;
    else if (word_equal(written, "new-violation") || word_equal(written, "new-violations"))
        rule->kind = GATE_NEW_VIOLATION;
    else
        condition_read(&rule->test, work, "--fail-if", written, true);
}

typedef struct hearing {
    const study *work;
    const side *subject, *baseline;
    text against; /* why the gate fails */
    text doubts;  /* why it cannot be said to pass */
} hearing;

static text *next_clause(text *clauses) {
    if (clauses->length) text_add(clauses, "; ");
    return clauses;
}

/* A figure that vanishes in some seeds may hide the very runs that got worse. */
static void doubt_missing(hearing *facts, uint32_t metric, uint32_t have, uint32_t need) {
    if (have < need)
        text_format(next_clause(&facts->doubts), "%s has a value in only %u of %u seeds",
                    facts->work->metrics[metric], have, facts->work->seeds.count);
}

static void hear_violations(hearing *facts) {
    uint32_t added = violations_added(facts->subject, facts->baseline);
    for (retrysim_invariant i = 0; i < RETRYSIM_INVARIANT_COUNT; i++)
        if (added & BIT(i))
            text_format(next_clause(&facts->against), "%s is newly violated",
                        retrysim_invariant_name(i));
        else if (facts->baseline->judged & ~facts->subject->judged & BIT(i))
            text_format(next_clause(&facts->against), "%s has been turned off",
                        retrysim_invariant_name(i));
    if (facts->subject->runs->unjudged)
        text_add(next_clause(&facts->doubts), "recovers_within had no recovery to judge");
}

static void accuse(hearing *facts, const char *path, estimate difference) {
    text_format(next_clause(&facts->against), "%s changed by %s", path,
                show_change(path, difference.mean).text);
}

static void hear_worse(hearing *facts) {
    for (uint32_t i = 0; i < facts->work->metric_count; i++) {
        const char *path = facts->work->metrics[i];
        estimate difference = tally_estimate(facts->subject->runs, facts->baseline->runs, i);
        if (change_of(path, difference) == CHANGE_WORSE) accuse(facts, path, difference);
        if (metric_better(path))
            doubt_missing(facts, i, difference.count,
                          tally_estimate(facts->baseline->runs, NULL, i).count);
    }
}

static void hear_level(hearing *facts, const condition *test) {
    const char *path = facts->work->metrics[test->metric];
    estimate level = tally_estimate(facts->subject->runs, NULL, test->metric);
    if (condition_holds(test, level.mean, 0))
        text_format(&facts->against, "%s is %s", path, show_metric(path, level.mean).text);
    doubt_missing(facts, test->metric, level.count, facts->work->seeds.count);
}

/* A change that is not clear counts as none, so that noise does not fail a build. */
static void hear_change(hearing *facts, const condition *test) {
    const char *path = facts->work->metrics[test->metric];
    estimate before = tally_estimate(facts->baseline->runs, NULL, test->metric);
    estimate difference = tally_estimate(facts->subject->runs, facts->baseline->runs, test->metric);
    change found = change_of(path, difference);
    if (found == CHANGE_UNCLEAR && condition_holds(test, 0, before.mean))
        text_format(&facts->against, "%s shows no clear difference", path);
    else if (found > CHANGE_UNCLEAR && condition_holds(test, difference.mean, before.mean))
        accuse(facts, path, difference);
    doubt_missing(facts, test->metric, difference.count,
                  found == CHANGE_NO_VALUE ? facts->work->seeds.count : before.count);
}

retrysim_verdict gate_judge(const gate *rule, study *work, const side *subject,
                            const side *baseline, json_t *results) {
    hearing facts = {.work = work, .subject = subject, .baseline = baseline};
    if (!side_is_complete(subject) || !side_is_complete(baseline))
        text_add(&facts.doubts, "a run or a check stopped at a limit");
    if (subject->runs->unfired == work->seeds.count && baseline->runs->unfired == work->seeds.count)
        text_add(next_clause(&facts.doubts), "a scripted fault never fired on either side");
    if (rule->kind == GATE_WORSE) hear_worse(&facts);
    if (rule->kind != GATE_CONDITION)
        hear_violations(&facts);
    else if (rule->test.has_sign)
        hear_change(&facts, &rule->test);
    else
        hear_level(&facts, &rule->test);

    bool fails = facts.against.length, is_open = !fails && facts.doubts.length;
    json_t *result = put_object(&work->build, results, NULL);
    put_string(&work->build, result, "condition", rule->test.written);
    put_string(&work->build, result, "subject", subject->name);
    put_string(&work->build, result, "result",
               fails     ? "failed"
               : is_open ? "no verdict"
                         : "passed");
    put_string(&work->build, result, "reason", text_string(fails ? &facts.against : &facts.doubts));
    study_note(work, text_finish(&facts.against));
    study_note(work, text_finish(&facts.doubts));
    return fails ? RETRYSIM_NOT_PASSED : is_open ? RETRYSIM_NO_VERDICT : RETRYSIM_PASSED;
}
