/* A doubly linked list through its own items, closed by a head that is no item. */
#ifndef CORE_RING_H
#define CORE_RING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ring {
    struct ring *next, *previous;
} ring;

/* The record of `type` whose field `member` is at `pointer`. */
#define RECORD_OF(pointer, type, member)                                                           \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

static inline void ring_clear(ring *head) {
    head->next = head->previous = head;
}

static inline bool ring_is_empty(const ring *head) {
    return head->next == head;
}

static inline void ring_append(ring *head, ring *item) {
    ring *last = head->previous;
    item->next = head;
    item->previous = last;
    last->next = head->previous = item;
}

static inline void ring_remove(ring *item) {
    ring *next = item->next, *previous = item->previous;
    previous->next = next;
    next->previous = previous;
}

#endif
