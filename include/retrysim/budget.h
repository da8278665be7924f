/* The budget arithmetic on its own. Any one unit of time will do. */
#ifndef RETRYSIM_BUDGET_H
#define RETRYSIM_BUDGET_H

#include "base.h"

RETRYSIM_BEGIN

/* The time that the next call may take: its usual `timeout`, cut to what `elapsed` has left of
 * `budget`. (2000, 1800, 1000) gives 200, and 0 means that the call must not start.
 * Returns -1 if an argument is negative. */
int64_t retrysim_for_next_call(int64_t budget, int64_t elapsed, int64_t timeout);

RETRYSIM_END
#endif
