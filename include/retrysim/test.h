/* Scenario files as a regression suite, and the built-in examples. */
#ifndef RETRYSIM_TEST_H
#define RETRYSIM_TEST_H

#include "check.h"

RETRYSIM_BEGIN

RETRYSIM_END
#endif
