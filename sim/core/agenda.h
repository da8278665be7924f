/* What is still to happen, in order: by time, then timers before other events, then as scheduled.
 *
 * Events sit in a tournament tree, whose fixed depth lets an update run without an unpredictable
 * branch. Two kinds bypass it: events due at once wait in a plain line, and timers of one length,
 * which are nearly all cancelled, wait in a lane that has one entry in the tree for them all. */
#ifndef CORE_AGENDA_H
#define CORE_AGENDA_H

#include "core/nanos.h"
#include "core/ring.h"
#include "core/store.h"

/* An order is a class, then a sequence number, and leaves room for the slot in the tree. */
enum { AGENDA_SLOT_BITS = 24, AGENDA_LANES = 8 };
#define ORDER_STEP (UINT64_C(1) << AGENDA_SLOT_BITS)
#define ORDER_ORDINARY (UINT64_C(1) << 63)

typedef enum event_place { EVENT_IDLE, EVENT_IN_TREE, EVENT_IN_LINE } event_place;

/* Part of the record that it is for. Its owner may use `line` while it is not in one. */
typedef struct event {
    ring line;
    nanos due;
    uint64_t order;
    uint32_t slot;
    uint8_t kind; /* its owner's, from 1; 0 is a lane */
    uint8_t place;
} event;

typedef struct agenda_key {
    uint64_t due, order_and_slot;
} agenda_key;

typedef struct agenda {
    agenda_key *tree; /* node 1 is the earliest, and the leaves start at `capacity` */
    event **slots;
    uint32_t *free_slots;
    uint32_t capacity, free_count;
    uint32_t vacated; /* the slot of the event that fired last, kept for the next one; or NO_SLOT */
    uint64_t next_order;
    ring at_once;
    event lanes[AGENDA_LANES];
    store *memory;
} agenda;

#define NO_SLOT UINT32_MAX

/* If memory runs out, here or later, the store says so and the event is not scheduled. */
void agenda_open(agenda *events, store *memory);
bool agenda_grow(agenda *events);

/* A timer's turn among its kind. Each comes with a second one, ORDER_STEP later, to spare. */
static inline uint64_t agenda_take_order(agenda *events) {
    return events->next_order += 2 * ORDER_STEP;
}

static inline void agenda_set_slot(agenda *events, uint32_t slot, uint64_t due, uint64_t order) {
    agenda_key *tree = events->tree;
    order |= slot;
    for (size_t node = (size_t)events->capacity + slot; node > 1; node >>= 1) {
        tree[node] = (agenda_key){due, order};
        uint64_t other_due = tree[node ^ 1].due, other_order = tree[node ^ 1].order_and_slot;
        uint64_t other_wins = -(uint64_t)(other_due < due + (other_order < order));
        order ^= (order ^ other_order) & other_wins;
        due = other_due < due ? other_due : due;
    }
    tree[1] = (agenda_key){due, order};
}

static inline void agenda_free_slot(agenda *events, uint32_t slot) {
    agenda_set_slot(events, slot, (uint64_t)TIME_NEVER + 1, 0);
    events->slots[slot] = NULL;
    events->free_slots[events->free_count++] = slot;
}

/* Schedules an event whose `due` and `order` are set. */
static inline void agenda_insert(agenda *events, event *item) {
    uint32_t slot = events->vacated;
    if (slot != NO_SLOT)
        events->vacated = NO_SLOT;
    else if (events->free_count || agenda_grow(events))
        slot = events->free_slots[--events->free_count];
    else
        return;
    item->slot = slot;
    item->place = EVENT_IN_TREE;
    events->slots[slot] = item;
    agenda_set_slot(events, slot, (uint64_t)item->due, item->order);
}

static inline void agenda_add(agenda *events, event *item, nanos due) {
    item->due = due;
    item->order = agenda_take_order(events) | ORDER_ORDINARY;
    agenda_insert(events, item);
}

static inline void agenda_add_at_once(agenda *events, event *item, nanos now) {
    item->due = now;
    item->order = agenda_take_order(events) | ORDER_ORDINARY;
    item->place = EVENT_IN_LINE;
    ring_append(&events->at_once, &item->line);
}

/* `lane` is one of `lanes`, or NULL. Any timer may try any lane. */
static inline void agenda_add_timer(agenda *events, event *item, nanos due, event *lane) {
    item->due = due;
    item->order = agenda_take_order(events);
    /* An empty lane is its own last item, and may still be in the tree for a cancelled timer. */
    if (!lane || due < RECORD_OF(lane->line.previous, event, line)->due) {
        agenda_insert(events, item);
        return;
    }
    item->place = EVENT_IN_LINE;
    ring_append(&lane->line, &item->line);
    if (lane->place == EVENT_IN_TREE) return;
    lane->due = due;
    lane->order = item->order;
    agenda_insert(events, lane);
}

/* Does nothing to an event that is not scheduled. */
static inline void agenda_cancel(agenda *events, event *item) {
    if (item->place == EVENT_IN_LINE)
        ring_remove(&item->line);
    else if (item->place == EVENT_IN_TREE)
        agenda_free_slot(events, item->slot);
    item->place = EVENT_IDLE;
}

/* The lane's first timer if that is what the lane was due for, or else NULL. */
event *agenda_take_from_lane(agenda *events, event *lane);

/* Takes out the next event, or returns NULL when there is none. */
static inline event *agenda_next(agenda *events) {
    for (;;) {
        if (events->vacated != NO_SLOT) {
            agenda_free_slot(events, events->vacated);
            events->vacated = NO_SLOT;
        }
        agenda_key earliest = events->tree[1];
        if (!ring_is_empty(&events->at_once)) {
            event *first = RECORD_OF(events->at_once.next, event, line);
            if ((uint64_t)first->due < earliest.due + (first->order < earliest.order_and_slot)) {
                agenda_cancel(events, first);
                return first;
            }
        }
        if (earliest.due > TIME_NEVER) return NULL;
        events->vacated = (uint32_t)(earliest.order_and_slot % ORDER_STEP);
        event *item = events->slots[events->vacated];
        item->place = EVENT_IDLE;
        if (item->kind || (item = agenda_take_from_lane(events, item))) return item;
    }
}

#endif
