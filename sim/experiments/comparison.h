/* The inside of `compare`: each subject against the baseline, and the gates that judge it. */
#ifndef EXPERIMENTS_COMPARISON_H
#define EXPERIMENTS_COMPARISON_H

#include "experiments/batch.h"
#include "experiments/condition.h"
#include "experiments/safety.h"

typedef struct side {
    const char *name;
    tally *runs;
    uint32_t judged; /* the invariants that are on */
    bool is_checked;
    safety checked;
} side;

typedef enum change {
    CHANGE_NO_VALUE,
    CHANGE_UNCLEAR,
    CHANGE_BETTER,
    CHANGE_WORSE,
    CHANGE_HIGHER,
    CHANGE_LOWER,
} change;

change change_of(const char *path, estimate difference);

/* Sets of BIT(retrysim_invariant). One is added if it is new to the runs or new to the check, and
 * fixed only if neither finds it any more. */
uint32_t violations_added(const side *subject, const side *baseline);
uint32_t violations_fixed(const side *subject, const side *baseline);

/* Whether no limit cut its runs or its check short. */
bool side_is_complete(const side *one);

typedef enum gate_kind { GATE_CONDITION, GATE_WORSE, GATE_NEW_VIOLATION } gate_kind;

typedef struct gate {
    gate_kind kind;
    condition test; /* only `written` for the other kinds */
} gate;

/* Call it once the study has its figures. */
void gate_read(gate *rule, study *work, const char *written);

/* Adds the gate's result for this subject to the list `results`. */
retrysim_verdict gate_judge(const gate *rule, study *work, const side *subject,
                            const side *baseline, json_t *results);

#endif
