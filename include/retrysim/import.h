/* Other systems' configuration as scenarios, and the built-in presets. */
#ifndef RETRYSIM_IMPORT_H
#define RETRYSIM_IMPORT_H

#include "base.h"

RETRYSIM_BEGIN

RETRYSIM_END
#endif
