#include "search/player.h"

#include <string.h>

enum {
    /* A loop that does not repeat exactly, as with jitter, is followed ahead at these attempts. */
    FIRST_LOOK_AHEAD = 32,
    LOOK_AHEAD_EVERY = 1024,
    LOOK_AHEAD_REQUESTS = 2000,
    /* Each takes a million steps, so a search cannot afford many. */
    MOST_RUNS_AT_A_LIMIT = 20,
    RUNS_BETWEEN_REPORTS = 1024,
};

bool player_open(player *p, const model *scenario, const search_options *options,
                 search_results *found) {
    *p = (player){.options = options, .found = found};
    engine_options playing = {.seed = options->seed, .retry_code = options->retry_code};
    if (!engine_open(&p->engine, scenario, &playing, true, &p->figures)) return false;
    p->counts = ARENA_NEW(&p->engine.scratch, uint64_t,
                          (size_t)scenario->effect_count + scenario->service_count);
    player_save(p);
    return p->counts && !p->saved.failed;
}

void player_close(player *p) {
    for (int i = 0; i < RETRYSIM_INVARIANT_COUNT; i++) vector_free(&p->findings[i].moves);
    vector_free(&p->saved);
    vector_free(&p->moves);
    engine_close(&p->engine);
    run_results_free(&p->figures);
}

void player_stop(player *p, search_stop why) {
    if (!player_has_stopped(p)) p->found->stop = why;
}

void player_count_run(player *p, const char *stage, uint64_t done, uint64_t total) {
    const retrysim_progress *progress = &p->options->progress;
    if (++p->found->runs % RUNS_BETWEEN_REPORTS == 0 && progress->update &&
        !progress->update(progress->context, stage, done, total))
        player_stop(p, SEARCH_INTERRUPTED);
}

size_t player_save(player *p) {
    size_t where = p->saved.length;
    char *bytes = vector_extend(&p->saved, sizeof(world) + store_saved_size(&p->engine.store));
    if (!bytes) {
        player_stop(p, SEARCH_MEMORY_LIMIT);
        return 0;
    }
    memcpy(bytes, &p->engine.world, sizeof(world));
    store_save(&p->engine.store, bytes + sizeof(world));
    return where;
}

void player_restore(player *p, size_t where) {
    memcpy(&p->engine.world, p->saved.bytes + where, sizeof(world));
    store_restore(&p->engine.store, p->saved.bytes + where + sizeof(world));
    p->figures.stop = STOP_NONE;
}

bool player_may_place(const player *p, const request *r) {
    const bool *at = p->engine.model->check.at;
    return (!at || at[r->endpoint->index]) && !placement_is_forced(r);
}

bool player_may_loop(const request *r) {
    return r->call && (r->call->spec->attempts == UNLIMITED || r->call->site->code);
}

static play_pause advance_engine(player *p) {
    switch (engine_advance(&p->engine)) {
    case PAUSE_FOR_CHOICE: return PLAY_CHOOSES;
    case PAUSE_DRAINED: return PLAY_ENDED;
    case PAUSE_STOPPED: break;
    }
    if (p->figures.stop == STOP_NO_MEMORY || p->figures.stop == STOP_IN_FLIGHT)
        player_stop(p, SEARCH_MEMORY_LIMIT);
    else if (p->figures.stop != STOP_TIME_LIMIT && ++p->runs_at_a_limit > MOST_RUNS_AT_A_LIMIT)
        player_stop(p, SEARCH_RUN_LIMIT);
    return player_has_stopped(p) ? PLAY_STOPPED : PLAY_NEVER_ENDS;
}

static void count_standing(const player *p, uint64_t *counts) {
    memset(counts, 0, p->engine.model->effect_count * sizeof *counts);
    for (const standing_effect *each = player_operation(p)->effects; each; each = each->older)
        counts[each->effect->index]++;
}

/* Plays so many requests with no new fault. */
static play_pause play_on(player *p, uint32_t requests) {
    play_pause pause = PLAY_CHOOSES;
    for (uint32_t i = 0; i < requests && pause == PLAY_CHOOSES; i++) {
        placement_apply(&p->engine, player_request(p), (placement){NO_FAULT, 0}, NULL);
        pause = advance_engine(p);
    }
    return pause;
}

/* What is still growing so far into a loop grows without bound. */
static play_pause play_on_and_watch_growth(player *p) {
    const model *scenario = p->engine.model;
    uint64_t *standing = p->counts, *requests = p->counts + scenario->effect_count;
    count_standing(p, standing);
    for (uint32_t i = 0; i < scenario->service_count; i++)
        requests[i] = p->figures.services[i].requests;
    play_pause pause = play_on(p, LOOK_AHEAD_REQUESTS / 2);
    if (pause == PLAY_ENDED || pause == PLAY_STOPPED) return pause;
    for (uint32_t i = 0; i < scenario->service_count; i++)
        if (p->figures.services[i].requests > requests[i]) p->found->worst_requests[i] = UNBOUNDED;
    /* One more than before could be a loop's own effect, made and undone on each round. */
    for (uint32_t i = 0; i < scenario->effect_count; i++) standing[i] = ~(standing[i] + 1);
    for (const standing_effect *each = player_operation(p)->effects; each; each = each->older)
        if (++standing[each->effect->index] == 0)
            p->found->worst_standing[each->effect->index] = UNBOUNDED;
    return PLAY_NEVER_ENDS;
}

static bool is_time_to_look_ahead(const request *r) {
    if (!player_may_loop(r) || (r->attempt != FIRST_LOOK_AHEAD && r->attempt % LOOK_AHEAD_EVERY))
        return false;
    const call *c = r->call;
    bool checks_time = c->spec->timing.budget_check != BUDGET_CHECK_NEVER &&
                       c->spec->timing.recalculate && !c->site->code;
    return !c->owner->stop && !(c->deadline != TIME_NEVER && checks_time);
}

/* Tells a long loop from an endless one, and leaves a long one as it found it. */
static play_pause look_ahead(player *p) {
    const model *scenario = p->engine.model;
    size_t here = player_save(p), counts_here = p->saved.length;
    for (uint32_t i = 0; i < scenario->service_count; i++) {
        uint64_t *slot = VECTOR_ADD(&p->saved, uint64_t);
        if (slot)
            *slot = p->figures.services[i].requests;
        else
            player_stop(p, SEARCH_MEMORY_LIMIT);
    }
    if (player_has_stopped(p)) return PLAY_STOPPED;
    uint32_t raised = p->engine.raised;
    play_pause pause = play_on(p, LOOK_AHEAD_REQUESTS / 2);
    if (pause == PLAY_CHOOSES) pause = play_on_and_watch_growth(p);
    if (pause == PLAY_ENDED) {
        player_restore(p, here);
        for (uint32_t i = 0; i < scenario->service_count; i++)
            memcpy(&p->figures.services[i].requests,
                   p->saved.bytes + counts_here + i * sizeof(uint64_t), sizeof(uint64_t));
        p->engine.raised = raised;
        pause = PLAY_CHOOSES;
    }
    p->saved.length = here;
    return pause;
}

void player_meets_endless_run(player *p) {
    p->found->has_endless_run = true;
    witness_overdue(&p->engine);
    always_answers_judge(&p->engine.watch, (scene){0}, player_operation(p)->outcome);
}

play_pause player_advance(player *p) {
    play_pause pause = advance_engine(p);
    if (pause == PLAY_CHOOSES && RARELY(is_time_to_look_ahead(player_request(p))))
        pause = look_ahead(p);
    if (pause == PLAY_NEVER_ENDS) {
        p->has_cut_a_loop = true;
        player_meets_endless_run(p);
    }
    return pause;
}

static void keep_if_shorter(player *p, retrysim_invariant invariant, bool never_ends) {
    finding *kept = &p->findings[invariant];
    bool is_known = p->found->violated & BIT(invariant);
    bool is_better = p->moves.length < kept->moves.length ||
                     (p->moves.length == kept->moves.length && kept->never_ends && !never_ends);
    if (is_known && !is_better) return;
    size_t length = kept->moves.length;
    kept->moves.length = 0;
    void *copy = vector_extend(&kept->moves, p->moves.length);
    if (p->moves.length && !copy) {
        kept->moves.length = length;
        player_stop(p, SEARCH_MEMORY_LIMIT);
        return;
    }
    if (p->moves.length) memcpy(copy, p->moves.bytes, p->moves.length);
    kept->never_ends = never_ends;
    p->found->violated |= BIT(invariant);
}

static void note_end(player *p) {
    search_results *found = p->found;
    found->outcomes |= BIT(player_operation(p)->outcome);
    count_standing(p, p->counts);
    for (uint32_t i = 0; i < p->engine.model->effect_count; i++)
        if (p->counts[i] > found->worst_standing[i]) found->worst_standing[i] = p->counts[i];
}

uint32_t player_collect(player *p, play_pause pause) {
    uint32_t raised = p->engine.raised;
    p->engine.raised = 0;
    if (pause == PLAY_STOPPED) return 0;
    if (pause != PLAY_CHOOSES) note_end(p);
    for (int i = 0; raised >> i; i++)
        if (raised & BIT(i)) keep_if_shorter(p, (retrysim_invariant)i, pause == PLAY_NEVER_ENDS);
    if (raised & p->options->stop_on) player_stop(p, SEARCH_FOUND);
    return raised;
}
