/* Tells a long retry loop from an endless one, where no state comes round again to prove it. */
#ifndef SEARCH_LOOPS_H
#define SEARCH_LOOPS_H

#include "search/player.h"

bool loops_want_a_look(const request *r);

/* Plays far ahead with no new fault. If the loop ends, or repeats exactly and the player's driver
 * will notice that, it goes back and returns PLAY_CHOOSES. */
play_pause loops_look_ahead(player *p);

#endif
