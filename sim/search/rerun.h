/* Plays single runs with given or random faults. */
#ifndef SEARCH_RERUN_H
#define SEARCH_RERUN_H

#include "search/player.h"

/* Plays a finding again and writes its faults as a script. False without memory. */
bool rerun_as_script(player *p, const finding *way, counterexample *out);

/* Tries random placements, and shrinks those that violate something. */
void rerun_at_random(player *p);

#endif
