/* Collects the errors and warnings of one job, and the status that they add up to. */
#ifndef CORE_DIAGNOSTICS_H
#define CORE_DIAGNOSTICS_H

#include "retrysim/base.h"

/* A place in an input. {0} stands for none. */
typedef struct origin {
    const char *file;
    uint32_t line, column;
} origin;

typedef struct diagnostics {
    retrysim_messages *messages; /* may be NULL */
    retrysim_status status;
} diagnostics;

void diagnose_error(diagnostics *found, origin where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diagnose_warning(diagnostics *found, origin where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diagnose_no_memory(diagnostics *found);

#endif
