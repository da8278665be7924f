/* Random draws with no stream to advance. A draw is a hash of what it is for, so changing one part
 * of a scenario leaves the luck of every other part as it was. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include <stdint.h>

/* The two halves of a wide product, folded: the output function of the wyrand generator. */
static inline uint64_t random_mix(uint64_t value) {
    __extension__ unsigned __int128 product =
        (unsigned __int128)value * (value ^ UINT64_C(0xe7037ed1a0b428db));
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t random_offset(uint64_t n) {
    return (n + 1) * UINT64_C(0xa0761d6478bd642f);
}

/* The luck of the Nth thing of one kind, such as attempt N of a call. */
static inline uint64_t random_nth(uint64_t luck, uint64_t n) {
    return random_mix(luck + random_offset(n));
}

/* From 0 up to, but not including, 1. */
static inline double random_share(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

static inline uint64_t random_below(uint64_t bits, uint64_t bound) {
    return (uint64_t) __extension__((unsigned __int128)bits * bound >> 64);
}

#endif
