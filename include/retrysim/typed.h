/* Reads what people type in a front end just as scenarios are read. */
#ifndef RETRYSIM_TYPED_H
#define RETRYSIM_TYPED_H

#include "base.h"

RETRYSIM_BEGIN

/* A whole number such as 1000, 1_000 or 1e3. */
bool retrysim_parse_count(const char *typed, uint64_t *out);

/* The candidate that was most likely meant, or NULL if none is near. */
const char *retrysim_nearest(const char *typed, const char *const *candidates, size_t count);

RETRYSIM_END
#endif
