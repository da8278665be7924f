#include "core/agenda.h"

enum { FIRST_CAPACITY = 2 };

void agenda_open(agenda *events, store *memory) {
    *events = (agenda){.vacated = NO_SLOT, .memory = memory};
    ring_clear(&events->at_once);
    for (int i = 0; i < AGENDA_LANES; i++) ring_clear(&events->lanes[i].line);
    agenda_grow(events);
}

static agenda_key earlier(agenda_key a, agenda_key b) {
    return a.due < b.due + (a.order_and_slot < b.order_and_slot) ? a : b;
}

/* Only a full tree grows, so every old slot is in use. */
bool agenda_grow(agenda *events) {
    uint32_t old = events->capacity, capacity = old ? 2 * old : FIRST_CAPACITY;
    if (capacity > ORDER_STEP) events->memory->has_run_out = true;
    if (events->memory->has_run_out) return false;
    agenda_key *tree = store_try_carve(events->memory, 2 * sizeof *tree * capacity);
    event **slots = store_try_carve(events->memory, sizeof *slots * capacity);
    uint32_t *free_slots = store_try_carve(events->memory, sizeof *free_slots * capacity);
    if (!tree || !slots || !free_slots) return false;

    for (uint32_t slot = 0; slot < old; slot++) {
        tree[capacity + slot] = events->tree[old + slot];
        slots[slot] = events->slots[slot];
    }
    for (uint32_t slot = capacity; slot-- > old;) {
        tree[capacity + slot] = (agenda_key){(uint64_t)TIME_NEVER + 1, slot};
        free_slots[events->free_count++] = slot;
    }
    for (size_t node = capacity - 1; node > 0; node--)
        tree[node] = earlier(tree[2 * node], tree[2 * node + 1]);
    events->tree = tree;
    events->slots = slots;
    events->free_slots = free_slots;
    events->capacity = capacity;
    return true;
}

event *agenda_take_from_lane(agenda *events, event *lane) {
    event *due = RECORD_OF(lane->line.next, event, line);
    if (due != lane && due->order == lane->order)
        agenda_cancel(events, due);
    else
        due = NULL;
    if (!ring_is_empty(&lane->line)) {
        const event *next = RECORD_OF(lane->line.next, event, line);
        lane->due = next->due;
        lane->order = next->order;
        agenda_insert(events, lane);
    }
    return due;
}
