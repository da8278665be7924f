#include "search/loops.h"

#include <string.h>

enum { FIRST_LOOK = 32, LOOK_EVERY = 1024, REQUESTS_AHEAD = 2000, LONGEST_ROUND = 64 };

bool loops_want_a_look(const request *r) {
    r = player_looping_attempt(r);
    if (!r || (r->attempt != FIRST_LOOK && r->attempt % LOOK_EVERY)) return false;
    const call *c = r->call;
    bool checks_time = c->spec->timing.budget_check != BUDGET_CHECK_NEVER &&
                       c->spec->timing.recalculate && !c->site->code;
    return !c->owner->stop && !(c->deadline != TIME_NEVER && checks_time);
}

static play_pause play_on(player *p, uint32_t requests) {
    play_pause pause = PLAY_CHOOSES;
    for (uint32_t i = 0; i < requests && pause == PLAY_CHOOSES; i++) {
        placement_apply(&p->engine, player_request(p), (placement){NO_FAULT, 0}, NULL);
        pause = player_advance_engine(p);
    }
    return pause;
}

static void note_counts(player *p) {
    const model *scenario = p->engine.model;
    player_count_standing(p, p->counts);
    for (uint32_t i = 0; i < scenario->service_count; i++)
        p->counts[scenario->effect_count + i] = p->figures.services[i].requests;
}

/* What is still growing so far into a loop grows without bound. */
static void mark_growth(player *p) {
    const model *scenario = p->engine.model;
    uint64_t *standing = p->counts;
    for (uint32_t i = 0; i < scenario->service_count; i++)
        if (p->figures.services[i].requests > p->counts[scenario->effect_count + i])
            p->found->worst_requests[i] = UNBOUNDED;
    /* One more than before could be the loop's own effect, made and undone on each round. */
    for (uint32_t i = 0; i < scenario->effect_count; i++) standing[i] += 2;
    for (const standing_effect *each = player_operation(p)->effects; each; each = each->older)
        if (--standing[each->effect->index] == 0)
            p->found->worst_standing[each->effect->index] = UNBOUNDED;
}

static bool repeats_exactly(player *p, play_pause *pause) {
    fingerprint first, next;
    if (!p->finds_cycles || p->engine.model->derived.has_chance ||
        !canon_fingerprint(&p->form, 0, &first))
        return false;
    for (int i = 0; i < LONGEST_ROUND && (*pause = play_on(p, 1)) == PLAY_CHOOSES; i++)
        if (canon_fingerprint(&p->form, 0, &next) && !memcmp(&first, &next, sizeof first))
            return true;
    return false;
}

/* PLAY_ENDED also for a loop that the driver can see to by itself. */
static play_pause play_ahead(player *p) {
    play_pause pause = PLAY_CHOOSES;
    for (int half = 0; half < 2 && pause == PLAY_CHOOSES; half++) {
        note_counts(p);
        pause = play_on(p, REQUESTS_AHEAD / 2);
    }
    if (pause == PLAY_CHOOSES && repeats_exactly(p, &pause)) return PLAY_ENDED;
    if (pause == PLAY_ENDED || pause == PLAY_STOPPED) return pause;
    mark_growth(p);
    return PLAY_NEVER_ENDS;
}

play_pause loops_look_ahead(player *p) {
    uint32_t services = p->engine.model->service_count, raised = p->engine.raised;
    size_t here = player_save(p), requests_here = p->saved.length;
    if (!vector_extend(&p->saved, services * sizeof(uint64_t))) player_stop(p, SEARCH_MEMORY_LIMIT);
    if (player_has_stopped(p)) return PLAY_STOPPED;
    for (uint32_t i = 0; i < services; i++)
        memcpy(p->saved.bytes + requests_here + i * sizeof(uint64_t),
               &p->figures.services[i].requests, sizeof(uint64_t));
    play_pause pause = play_ahead(p);
    if (pause == PLAY_ENDED) {
        player_restore(p, here);
        for (uint32_t i = 0; i < services; i++)
            memcpy(&p->figures.services[i].requests,
                   p->saved.bytes + requests_here + i * sizeof(uint64_t), sizeof(uint64_t));
        p->engine.raised = raised;
        pause = PLAY_CHOOSES;
    }
    p->saved.length = here;
    return pause;
}
