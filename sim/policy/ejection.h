/* Outlier ejection: a caller sets aside a replica that keeps failing. */
#ifndef POLICY_EJECTION_H
#define POLICY_EJECTION_H

#include "policy/match.h"

/* What one caller thinks of one replica. Start with {0}. */
typedef struct replica_health {
    nanos out_until;
    uint32_t failures_in_a_row, ejections;
} replica_health;

/* Returns for how long this result ejects `replicas[index]`, or 0 if it does not. */
nanos ejection_attempt_ends(const eject_settings *settings, replica_health *replicas,
                            uint32_t count, uint32_t index, answer reply, nanos now);

/* The first replica from `index` on, going round, that is not out; `index` if all are. */
uint32_t ejection_next_in(const replica_health *replicas, uint32_t count, uint32_t index,
                          nanos now);

#endif
