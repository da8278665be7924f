#include "search/player.h"

#include <string.h>

#include "search/loops.h"

enum {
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
    canon_open(&p->form, &p->engine);
    player_save(p);
    return p->counts && !p->saved.failed;
}

void player_close(player *p) {
    for (int i = 0; i < RETRYSIM_INVARIANT_COUNT; i++) vector_free(&p->findings[i].moves);
    canon_close(&p->form);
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

const request *player_looping_attempt(const request *r) {
    do {
        if (r->attempt > 1 && r->call &&
            (r->call->spec->attempts == UNLIMITED || r->call->site->code))
            return r;
        r = r->parent;
    } while (r->parent && r->endpoint->service->local);
    return NULL;
}

play_pause player_advance_engine(player *p) {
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

void player_count_standing(const player *p, uint64_t *counts) {
    memset(counts, 0, p->engine.model->effect_count * sizeof *counts);
    for (const standing_effect *each = player_operation(p)->effects; each; each = each->older)
        counts[each->effect->index]++;
}

void player_meets_endless_run(player *p) {
    p->found->has_endless_run = true;
    witness_overdue(&p->engine);
    always_answers_judge(&p->engine.watch, (scene){0}, player_operation(p)->outcome);
}

play_pause player_advance(player *p) {
    play_pause pause = player_advance_engine(p);
    if (pause == PLAY_CHOOSES && RARELY(loops_want_a_look(player_request(p))))
        pause = loops_look_ahead(p);
    if (pause == PLAY_NEVER_ENDS) {
        const step *retried = p->figures.stop == STOP_TIME_LIMIT ? p->figures.stop_step : NULL;
        uint32_t target = retried ? retried->call->target->service->index : 0;
        if (retried && p->figures.services[target].requests)
            p->found->worst_requests[target] = UNBOUNDED;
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
    player_count_standing(p, p->counts);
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
