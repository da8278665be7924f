/* A depth-first walk through every placement of up to so many faults. */
#ifndef SEARCH_WALK_H
#define SEARCH_WALK_H

#include "search/player.h"
#include "search/visited.h"

/* Start with walk_open. What one walk learns of a state serves the next. */
typedef struct walker {
    player *p;

    visited table;
    vector levels;   /* the choices on the way to the present state */
    vector unclosed; /* states whose cycle is still being explored */
    uint64_t max_states, max_bytes;
    uint64_t requests_played;
    uint64_t serial; /* stands in for a fingerprint where states are not to be merged */
    char stage[48];
} walker;

void walk_open(walker *w, player *p);
void walk_forget(walker *w);
void walk_close(walker *w);

/* Adds what it finds to the player's results. Returns whether a higher bound could find more. */
bool walk_all(walker *w, uint32_t max_faults);

#endif
