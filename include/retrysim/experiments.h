/* Explaining, comparing, sweeping and tuning scenarios. */
#ifndef RETRYSIM_EXPERIMENTS_H
#define RETRYSIM_EXPERIMENTS_H

#include "check.h"

RETRYSIM_BEGIN

RETRYSIM_END
#endif
