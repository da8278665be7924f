/* A circuit breaker over the last so many attempts, or over a span of time. */
#ifndef POLICY_BREAKER_H
#define POLICY_BREAKER_H

#include "policy/match.h"
#include "policy/recent.h"

typedef enum breaker_phase { BREAKER_CLOSED, BREAKER_OPEN, BREAKER_HALF_OPEN } breaker_phase;

/* Start with {0} and, for a window that counts attempts, a `ring` of that many bytes. */
typedef struct breaker {
    breaker_phase phase;
    uint32_t era; /* rises with each change of phase */
    uint32_t probes_out;
    uint32_t ring_next;
    nanos open_until;
    recent_counts recent;
    uint8_t *ring;
} breaker;

/* Whether an attempt may start now. If so, report its end with the era that it started in. */
bool breaker_admits(const breaker_settings *settings, breaker *state, nanos now);

void breaker_attempt_ends(const breaker_settings *settings, breaker *state, uint32_t era,
                          answer reply, nanos took, nanos now);

#endif
