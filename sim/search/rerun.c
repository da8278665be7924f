#include "search/rerun.h"

#include <string.h>

enum { MOST_RANDOM_FAULTS = 12, MOST_SHRINKS = 50 };

typedef placement (*chooser)(player *p, const request *r, void *context, nanos **held_for);

/* One whole run, which leaves its faults in p->moves. */
static play_pause play_once(player *p, chooser choose, void *context) {
    play_pause pause;
    const model *scenario = p->engine.model;
    player_restore(p, 0);
    p->moves.length = 0;
    for (uint32_t i = 0; i < scenario->service_count; i++) p->figures.services[i].requests = 0;
    while ((pause = player_advance(p)) == PLAY_CHOOSES) {
        request *r = player_request(p);
        nanos *held_for = NULL;
        placement placed = choose(p, r, context, &held_for);
        move *made = placed.kind != NO_FAULT ? VECTOR_ADD(&p->moves, move) : NULL;
        if (made) *made = (move){r->body.luck, placed, false};
        placement_apply(&p->engine, r, placed, held_for);
    }
    if (!p->moves.failed) return pause;
    player_stop(p, SEARCH_MEMORY_LIMIT);
    return PLAY_STOPPED;
}

static const move *move_on(const vector *moves, const request *r) {
    for (size_t i = 0; i < VECTOR_COUNT(moves, move); i++)
        if (VECTOR_ITEMS(moves, move)[i].request == r->body.luck)
            return &VECTOR_ITEMS(moves, move)[i];
    return NULL;
}

typedef struct sent_request {
    const endpoint *at;
    const service *from;
} sent_request;

typedef struct scripted_move {
    size_t sent_as; /* its request's index among those sent */
    nanos held_for;
} scripted_move;

typedef struct scriptwriter {
    const vector *moves;
    scripted_move *scripted;
    vector sent;
} scriptwriter;

static placement follow_and_log(player *p, const request *r, void *context, nanos **held_for) {
    (void)p;
    scriptwriter *writer = context;
    const move *planned = move_on(writer->moves, r);
    if (planned) {
        scripted_move *scripted = &writer->scripted[planned - VECTOR_ITEMS(writer->moves, move)];
        scripted->sent_as = VECTOR_COUNT(&writer->sent, sent_request);
        *held_for = &scripted->held_for;
    }
    sent_request *sent = VECTOR_ADD(&writer->sent, sent_request);
    if (sent) *sent = (sent_request){r->endpoint, r->parent->endpoint->service};
    return planned ? planned->placed : (placement){NO_FAULT, 0};
}

static bool write_fault(const scriptwriter *writer, size_t index, arena *memory, fault *out) {
    const move *made = &VECTOR_ITEMS(writer->moves, move)[index];
    const sent_request *sent = VECTOR_ITEMS(&writer->sent, sent_request);
    size_t last = writer->scripted[index].sent_as;
    uint64_t *nth = ARENA_NEW(memory, uint64_t, 1);
    if (!nth || !placement_script(made->placed, sent[last].at, sent[last].from,
                                  writer->scripted[index].held_for, memory, out))
        return false;
    for (size_t i = 0; i <= last; i++)
        *nth += sent[i].from == out->from && (out->at_endpoint ? sent[i].at == out->at_endpoint
                                                               : sent[i].at->service == out->at);
    out->nth = nth;
    out->nth_count = 1;
    out->sticky |= made->repeats;
    return true;
}

bool rerun_as_script(player *p, const finding *way, counterexample *out) {
    arena *memory = &p->found->memory;
    size_t count = VECTOR_COUNT(&way->moves, move);
    scriptwriter writer = {&way->moves,
                           .scripted = ARENA_NEW(&p->engine.scratch, scripted_move, count)};
    *out = (counterexample){ARENA_NEW(memory, fault, count), ARENA_NEW(memory, check_kind, count),
                            (uint32_t)count, .never_ends = way->never_ends};
    if (!writer.scripted || !out->faults || !out->placed) return false;
    play_pause pause = play_once(p, follow_and_log, &writer);
    out->never_ends |= pause == PLAY_NEVER_ENDS;
    bool is_whole = !writer.sent.failed && pause != PLAY_STOPPED;
    for (size_t i = 0; i < count && is_whole; i++) {
        out->placed[i] = VECTOR_ITEMS(&way->moves, move)[i].placed.kind;
        is_whole = write_fault(&writer, i, memory, &out->faults[i]);
    }
    vector_free(&writer.sent);
    return is_whole;
}

static placement follow(player *p, const request *r, void *context, nanos **held_for) {
    (void)held_for;
    const move *planned = move_on(context, r);
    bool fits = planned && player_may_place(p, r) &&
                planned->placed.way < placement_ways(planned->placed.kind, r);
    return fits ? planned->placed : (placement){NO_FAULT, 0};
}

static uint32_t play_and_collect(player *p, chooser choose, void *context) {
    play_pause pause = play_once(p, choose, context);
    if (pause == PLAY_STOPPED) return 0;
    search_results *found = p->found;
    const operation *op = player_operation(p);
    if (op->outcome != RETRYSIM_UNANSWERED)
        found->worst_elapsed = nanos_max(found->worst_elapsed, op->answered_at);
    for (uint32_t i = 0; i < p->engine.model->service_count; i++)
        if (p->figures.services[i].requests > found->worst_requests[i])
            found->worst_requests[i] = p->figures.services[i].requests;
    return player_collect(p, pause);
}

static bool copy_without(vector *copy, const vector *moves, size_t left_out) {
    copy->length = 0;
    for (size_t i = 0; i < VECTOR_COUNT(moves, move); i++) {
        move *slot = i != left_out ? VECTOR_ADD(copy, move) : NULL;
        if (slot) *slot = VECTOR_ITEMS(moves, move)[i];
    }
    return !copy->failed;
}

/* Leaves out one fault after another for as long as the violation stays. */
static void shrink(player *p, const vector *moves, retrysim_invariant invariant) {
    vector best = {0}, trial = {0};
    bool has_memory = copy_without(&best, moves, SIZE_MAX);
    for (size_t i = 0; has_memory && i < VECTOR_COUNT(&best, move) && !player_has_stopped(p); i++) {
        has_memory = copy_without(&trial, &best, i);
        if (!(play_and_collect(p, follow, &trial) & BIT(invariant))) continue;
        has_memory &= copy_without(&best, &p->moves, SIZE_MAX);
        i = SIZE_MAX;
    }
    if (!has_memory) player_stop(p, SEARCH_MEMORY_LIMIT);
    vector_free(&best);
    vector_free(&trial);
}

typedef struct dice {
    uint64_t luck, rolls;
    uint32_t kinds, most_faults;
    double chance; /* of a fault on each request */
    uint64_t requests;
} dice;

static uint64_t roll(dice *of, uint64_t bound) {
    return random_below(random_nth(of->luck, of->rolls++), bound);
}

static placement choose_at_random(player *p, const request *r, void *context, nanos **held_for) {
    (void)held_for;
    dice *of = context;
    placement picked = {NO_FAULT, 0};
    if (!player_may_place(p, r)) return picked;
    of->requests++;
    if (VECTOR_COUNT(&p->moves, move) >= of->most_faults ||
        random_share(random_nth(of->luck, of->rolls++)) >= of->chance)
        return picked;
    uint64_t usable = 0;
    for (int kind = 0; kind < CHECK_KIND_COUNT; kind++)
        if (of->kinds & BIT(kind) && placement_ways((check_kind)kind, r) && roll(of, ++usable) == 0)
            picked.kind = (check_kind)kind;
    if (!usable) return picked;
    picked.way = (uint32_t)roll(of, placement_ways(picked.kind, r));
    p->found->kinds_placed |= BIT(picked.kind);
    return picked;
}

/* Leaving kinds out of a run makes rare combinations of the others likely. */
static dice dice_for_run(const player *p, uint64_t run, uint64_t usual_requests) {
    dice of = {.luck = random_nth(random_nth(1, p->options->seed), run),
               .most_faults = p->options->max_faults};
    uint32_t all = p->engine.model->check.kinds;
    while (all && !of.kinds) of.kinds = all & (uint32_t)roll(&of, BIT(CHECK_KIND_COUNT));
    uint32_t most = of.most_faults < MOST_RANDOM_FAULTS ? of.most_faults : MOST_RANDOM_FAULTS;
    if (of.most_faults == UNLIMITED) of.most_faults = 4 * MOST_RANDOM_FAULTS;
    double wanted = 1 + (double)roll(&of, most ? most : 1);
    of.chance = wanted / (wanted / 2 + (double)usual_requests);
    return of;
}

void rerun_at_random(player *p) {
    dice none = {0};
    play_and_collect(p, choose_at_random, &none);
    uint32_t shrinks[RETRYSIM_INVARIANT_COUNT] = {0};
    vector tried = {0};
    for (uint64_t run = 0; run < p->options->random_runs && !player_has_stopped(p); run++) {
        dice of = dice_for_run(p, run, none.requests);
        uint32_t violated = play_and_collect(p, choose_at_random, &of);
        if (violated && !copy_without(&tried, &p->moves, SIZE_MAX))
            player_stop(p, SEARCH_MEMORY_LIMIT);
        for (int i = 0; violated >> i; i++)
            if (violated & BIT(i) && VECTOR_COUNT(&p->findings[i].moves, move) > 1 &&
                shrinks[i]++ < MOST_SHRINKS)
                shrink(p, &tried, (retrysim_invariant)i);
        player_count_run(p, "random runs", run + 1, p->options->random_runs);
    }
    vector_free(&tried);
}
