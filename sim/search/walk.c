#include "search/walk.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_MAX_STATES UINT64_C(1000000)
/* Runs with no faults left add no states, so the limit on states also bounds the requests played.
 */
#define REQUESTS_FOR_EACH_STATE 100
#define DEFAULT_MAX_BYTES (UINT64_C(1) << 30)

/* One state on the way, and the branch from it that is being explored. */
typedef struct level {
    size_t saved;
    uint32_t state;
    uint32_t earliest; /* the first state that is known to lie on a cycle with this one */
    uint32_t faults_left;
    placement placed;
    bool has_begun;
    /* Of the branch, up to the next state. */
    nanos time, answer_after;
    uint32_t requests[]; /* by service */
} level;

static size_t level_size(const walker *w) {
    return (offsetof(level, requests) + w->p->engine.model->service_count * sizeof(uint32_t) + 7) /
           8 * 8;
}

static level *level_at(const walker *w, size_t offset) {
    return (level *)(void *)(w->levels.bytes + offset);
}
static level *top(const walker *w) {
    return level_at(w, w->levels.length - level_size(w));
}

void walk_open(walker *w, player *p) {
    const search_options *options = p->options;
    *w = (walker){.p = p,
                  .max_states = options->max_states ? options->max_states : DEFAULT_MAX_STATES,
                  .max_bytes =
                      options->max_memory_bytes ? options->max_memory_bytes : DEFAULT_MAX_BYTES};
    if (w->max_states > UINT32_MAX / 4) w->max_states = UINT32_MAX / 4;
    p->finds_cycles = !options->unpruned;
    visited_open(&w->table, p->engine.model->service_count);
}

void walk_forget(walker *w) {
    visited_close(&w->table);
    w->requests_played = 0;
}

void walk_close(walker *w) {
    walk_forget(w);
    w->p->finds_cycles = false;
    vector_free(&w->levels);
    vector_free(&w->unclosed);
}

static uint32_t add_requests(uint32_t a, uint32_t b) {
    return a + b < a ? UNBOUNDED_REQUESTS : a + b;
}

/* Adds the top level's branch, and what can follow it, to that level's own future. Whatever a
 * branch on a cycle adds can be added again and again. */
static void fold(walker *w, const future *next, uint32_t next_earliest) {
    level *from = top(w);
    future *mine = visited_future(&w->table, from->state);
    bool is_on_cycle = next && next->is_open;
    nanos until_answer = from->answer_after;
    if (next && next->until_answer >= 0) until_answer = nanos_after(from->time, next->until_answer);
    mine->until_answer = nanos_max(mine->until_answer, until_answer);
    mine->met_the_bound |= next && next->met_the_bound;
    for (uint32_t i = 0; i < w->p->engine.model->service_count; i++) {
        uint32_t most = is_on_cycle && from->requests[i]
                            ? UNBOUNDED_REQUESTS
                            : add_requests(from->requests[i], next ? next->requests[i] : 0);
        if (most > mine->requests[i]) mine->requests[i] = most;
    }
    if (!is_on_cycle) return;
    mine->cycles_in_time |= from->time > 0 || next->cycles_in_time;
    if (next_earliest < from->earliest) from->earliest = next_earliest;
}

/* All states on a cycle can reach each other, and so share one future (Tarjan's algorithm). */
static void close_cycle(walker *w, uint32_t first) {
    future *shared = visited_future(&w->table, first);
    if (shared->cycles_in_time && shared->until_answer >= 0) shared->until_answer = TIME_NEVER;
    shared->is_open = false;
    for (; w->unclosed.length; w->unclosed.length -= sizeof(uint32_t)) {
        uint32_t last =
            VECTOR_ITEMS(&w->unclosed, uint32_t)[VECTOR_COUNT(&w->unclosed, uint32_t) - 1];
        if (last < first) break;
        memcpy(visited_future(&w->table, last), shared, w->table.stride - sizeof(fingerprint));
    }
}

static void leave_level(walker *w) {
    level done = *top(w);
    w->levels.length -= level_size(w);
    w->p->saved.length = done.saved;
    if (done.earliest == done.state) {
        close_cycle(w, done.state);
    } else {
        uint32_t *slot = VECTOR_ADD(&w->unclosed, uint32_t);
        if (slot)
            *slot = done.state;
        else
            player_stop(w->p, SEARCH_MEMORY_LIMIT);
    }
    fold(w, visited_future(&w->table, done.state), done.earliest);
}

static void enter_level(walker *w, uint32_t state, size_t saved, uint32_t faults_left) {
    level *fresh = vector_extend(&w->levels, level_size(w));
    if (fresh) *fresh = (level){saved, state, state, faults_left, .placed = {NO_FAULT, 0}};
    if (!fresh ||
        visited_bytes(&w->table) + w->p->saved.capacity + w->levels.capacity > w->max_bytes)
        player_stop(w->p, SEARCH_MEMORY_LIMIT);
    bool is_over = w->table.count > w->max_states ||
                   w->requests_played / REQUESTS_FOR_EACH_STATE > w->max_states;
    if (is_over && !w->p->options->unpruned) player_stop(w->p, SEARCH_STATE_LIMIT);
}

/* The way here has come back to `state`, so the moves since then can be made again for ever. */
static void meet_cycle(walker *w, uint32_t state) {
    size_t offset = level_size(w), earlier_moves = 0;
    for (; offset < w->levels.length && level_at(w, offset)->state != state;
         offset += level_size(w))
        earlier_moves += level_at(w, offset)->placed.kind != NO_FAULT;
    if (offset == w->levels.length) return; /* it joins a cycle that is known already */
    move *moves = VECTOR_ITEMS(&w->p->moves, move);
    size_t count = VECTOR_COUNT(&w->p->moves, move);
    for (size_t i = earlier_moves; i < count; i++) moves[i].repeats = true;
    player_meets_endless_run(w->p);
    player_collect(w->p, PLAY_NEVER_ENDS);
    for (size_t i = earlier_moves; i < count; i++) moves[i].repeats = false;
}

static bool meet_state(walker *w, uint32_t faults_left, uint32_t *state, bool *is_new) {
    fingerprint print = {random_nth(0, ++w->serial), w->serial};
    bool is_met =
        (w->p->options->unpruned || canon_fingerprint(&w->p->form, faults_left, &print)) &&
        visited_meet(&w->table, print, state, is_new);
    if (!is_met) player_stop(w->p, SEARCH_MEMORY_LIMIT);
    w->p->found->states += is_met && *is_new;
    return is_met;
}

/* Plays on past requests that offer no choice. With no faults left, playing to the end costs less
 * than fingerprints would, so only a loop that may be endless stops it. */
static play_pause play_to_next_state(walker *w, uint32_t faults_left) {
    player *p = w->p;
    future *mine = visited_future(&w->table, top(w)->state);
    for (;;) {
        play_pause pause = player_advance(p);
        if (pause != PLAY_CHOOSES) return pause;
        request *r = player_request(p);
        w->requests_played++;
        if (faults_left || !mine->met_the_bound) {
            bool may_place = player_may_place(p, r);
            if (may_place && faults_left) return pause;
            mine->met_the_bound |= may_place;
        }
        if (p->finds_cycles && RARELY(player_looping_attempt(r))) return pause;
        placement_apply(&p->engine, r, (placement){NO_FAULT, 0}, NULL);
    }
}

static void follow_branch(walker *w, uint32_t faults_left, bool was_answered) {
    player *p = w->p;
    nanos start = p->engine.world.now;
    uint32_t services = p->engine.model->service_count;
    for (uint32_t i = 0; i < services; i++) p->figures.services[i].requests = 0;
    play_pause pause = play_to_next_state(w, faults_left);
    player_collect(p, pause);
    if (pause == PLAY_STOPPED) return;

    level *from = top(w);
    const operation *op = player_operation(p);
    from->time = p->engine.world.now - start;
    from->answer_after =
        !was_answered && op->outcome != RETRYSIM_UNANSWERED ? op->answered_at - start : -1;
    for (uint32_t i = 0; i < services; i++)
        from->requests[i] = (uint32_t)p->figures.services[i].requests;

    uint32_t state = 0;
    bool is_new = false;
    if (pause == PLAY_CHOOSES && !meet_state(w, faults_left, &state, &is_new)) return;
    if (is_new) {
        enter_level(w, state, player_save(p), faults_left);
        return;
    }
    const future *next = pause == PLAY_CHOOSES ? visited_future(&w->table, state) : NULL;
    if (next && next->is_open) meet_cycle(w, state);
    fold(w, next, state);
    player_count_run(p, w->stage, p->found->states, 0);
}

/* No fault is tried first, so that the first way found to a violation is a short one. */
static bool take_next_branch(walker *w) {
    player *p = w->p;
    level *at = top(w);
    if (at->placed.kind != NO_FAULT) p->moves.length -= sizeof(move);
    if (at->has_begun) {
        if (!at->faults_left) return false;
        player_restore(p, at->saved);
        const request *r = player_request(p);
        if (!player_may_place(p, r) ||
            !placement_next(p->engine.model->check.kinds, r, &at->placed))
            return false;
        move *made = VECTOR_ADD(&p->moves, move);
        if (!made) {
            player_stop(p, SEARCH_MEMORY_LIMIT);
            return true;
        }
        *made = (move){r->body.luck, at->placed, false};
        p->found->kinds_placed |= BIT(at->placed.kind);
    }
    at->has_begun = true;
    bool spends_one = at->placed.kind != NO_FAULT && at->faults_left != UNLIMITED;
    bool was_answered = player_operation(p)->outcome != RETRYSIM_UNANSWERED;
    placement_apply(&p->engine, player_request(p), at->placed, NULL);
    follow_branch(w, at->faults_left - spends_one, was_answered);
    return true;
}

static void keep_worst(search_results *found, const future *all, uint32_t services) {
    found->worst_elapsed = nanos_max(found->worst_elapsed, all->until_answer);
    for (uint32_t i = 0; i < services; i++) {
        uint64_t most = all->requests[i] == UNBOUNDED_REQUESTS ? UNBOUNDED : all->requests[i];
        if (most > found->worst_requests[i]) found->worst_requests[i] = most;
    }
}

bool walk_all(walker *w, uint32_t max_faults) {
    player *p = w->p;
    size_t start_size = p->saved.length;
    if (max_faults == UNLIMITED)
        (void)snprintf(w->stage, sizeof w->stage, "states, with any number of faults");
    else
        (void)snprintf(w->stage, sizeof w->stage, "states, with up to %u fault%s", max_faults,
                       max_faults == 1 ? "" : "s");
    player_restore(p, 0);
    p->moves.length = w->levels.length = w->unclosed.length = 0;

    /* The start has a level and a future of its own, with one branch to the first choice. */
    uint32_t start;
    bool is_new;
    w->serial++;
    if (!visited_meet(&w->table, (fingerprint){random_nth(0, w->serial), w->serial}, &start,
                      &is_new))
        player_stop(p, SEARCH_MEMORY_LIMIT);
    else
        enter_level(w, start, 0, max_faults);
    if (player_has_stopped(p)) return true;
    follow_branch(w, max_faults, false);

    /* After a stop, the levels are still left one by one, to keep the worst that was seen. */
    while (w->levels.length > level_size(w))
        if (player_has_stopped(p) || !take_next_branch(w)) leave_level(w);
    p->saved.length = start_size;
    const future *all = visited_future(&w->table, start);
    keep_worst(p->found, all, p->engine.model->service_count);
    return all->met_the_bound;
}
