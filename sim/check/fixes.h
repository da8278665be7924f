/* Looks for the fewest edits that end a scenario's violations and bring no new one. */
#ifndef CHECK_FIXES_H
#define CHECK_FIXES_H

#include "check/survey.h"

typedef struct fix {
    arena memory;
    edit_list edits;           /* none if nothing that was tried passed */
    uint32_t fixed, remaining; /* of BIT(retrysim_invariant) */
    outcome_set outcomes;      /* that can happen with it */
    uint32_t checks;           /* how many changed scenarios were searched */
    bool is_minimal;           /* every edit was shown to be needed */
    bool was_cut_short;        /* by the limit on work, or by the progress callback */
} fix;

/* `original` is the survey of `scenario` under `options`. The edits that come back have passed the
 * same survey, up to the bound that `original` completed. Free `result->memory` either way. */
void fix_find(const retrysim_scenario *scenario, const survey_options *options,
              const survey *original, fix *result, diagnostics *found);

#endif
