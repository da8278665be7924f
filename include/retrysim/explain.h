/* The worst that a scenario can do, worked out without running it. */
#ifndef RETRYSIM_EXPLAIN_H
#define RETRYSIM_EXPLAIN_H

#include "report.h"
#include "scenario.h"

RETRYSIM_BEGIN

/* Upper bounds on one operation's time and requests (`worst`), and the settings that do not fit
 * together (`findings`). Findings are advice: the verdict is always RETRYSIM_PASSED. The report is
 * independent of the scenario. On failure *out is NULL. */
retrysim_status retrysim_explain(const retrysim_scenario *scenario, retrysim_report **out);

RETRYSIM_END
#endif
