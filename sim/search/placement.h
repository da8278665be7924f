/* The ways in which a search can put one fault on one request. */
#ifndef SEARCH_PLACEMENT_H
#define SEARCH_PLACEMENT_H

#include "engine/state.h"

#define NO_FAULT CHECK_KIND_COUNT

typedef struct placement {
    check_kind kind; /* or NO_FAULT */
    uint32_t way;    /* which of its kind's placements */
} placement;

/* How many placements of this kind could make a difference to the request. */
uint32_t placement_ways(check_kind kind, const request *r);

/* Steps from NO_FAULT through every placement of `kinds`. False after the last. */
bool placement_next(uint32_t kinds, const request *r, placement *current);

/* Whether an earlier outage has already decided the request's fault. */
bool placement_is_forced(const request *r);

/* Sends the first undecided request on its way. If the placement holds something back, its
 * length is noted in *held_for, which may be NULL, once that is known. */
void placement_apply(engine *e, request *r, placement chosen, nanos *held_for);

/* The scripted fault that does the same, but for its `nth`. False without memory. */
bool placement_script(placement chosen, const endpoint *at, const service *from, nanos held_for,
                      arena *memory, fault *out);

#endif
