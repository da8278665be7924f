/* Drives one engine from choice to choice, goes back to saved states, and keeps what is found. */
#ifndef SEARCH_PLAYER_H
#define SEARCH_PLAYER_H

#include "search/canon.h"
#include "search/placement.h"
#include "search/search.h"

/* A fault, and the request that it is on. A request's luck names it, whatever else goes wrong. */
typedef struct move {
    uint64_t request;
    placement placed;
    bool repeats; /* it is part of a cycle, and so comes again and again */
} move;

/* The shortest way to a violation so far. */
typedef struct finding {
    vector moves;
    bool never_ends;
} finding;

typedef struct player {
    engine engine;
    run_results figures;
    canon form;
    bool finds_cycles; /* whoever drives it notices a state that comes round again */
    const search_options *options;
    search_results *found;
    vector saved; /* states, the first being the start */
    vector moves; /* on the way to the present state */
    finding findings[RETRYSIM_INVARIANT_COUNT];
    uint64_t *counts; /* scratch, by effect and then by service */
    uint32_t runs_at_a_limit;
    bool has_cut_a_loop; /* that it took to be endless without proof */
} player;

typedef enum play_pause { PLAY_CHOOSES, PLAY_ENDED, PLAY_NEVER_ENDS, PLAY_STOPPED } play_pause;

bool player_open(player *p, const model *scenario, const search_options *options,
                 search_results *found);
void player_close(player *p);

/* Ends the search, unless it has already ended. */
void player_stop(player *p, search_stop why);
static inline bool player_has_stopped(const player *p) {
    return p->found->stop != SEARCH_COMPLETE;
}

/* Counts a run, and now and then reports progress. */
void player_count_run(player *p, const char *stage, uint64_t done, uint64_t total);

/* Saves the present state on top of the others, and returns where. */
size_t player_save(player *p);
void player_restore(player *p, size_t where);

/* Plays on until some request waits for its fault, which is then player_request. */
play_pause player_advance(player *p);
/* The same, with no eye on endless loops. */
play_pause player_advance_engine(player *p);

void player_count_standing(const player *p, uint64_t *counts);

static inline request *player_request(player *p) {
    return RECORD_OF(p->engine.world.undecided.next, request, body.wake.line);
}

static inline operation *player_operation(const player *p) {
    return p->engine.world.last_carved->operation;
}

bool player_may_place(const player *p, const request *r);

/* The retry that `r` is or, through local layers, is part of, if its call could go round for ever
 * as far as its settings tell. Otherwise NULL. */
const request *player_looping_attempt(const request *r);

/* Marks the present state as one that comes round again and again. */
void player_meets_endless_run(player *p);

/* Notes the violations since the last call, with the present moves, and returns them. */
uint32_t player_collect(player *p, play_pause pause);

#endif
