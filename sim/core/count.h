/* Counts that saturate. */
#ifndef CORE_COUNT_H
#define CORE_COUNT_H

#include <stdint.h>

#define UNBOUNDED UINT64_MAX

static inline uint64_t count_sum(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UNBOUNDED : sum;
}

static inline uint64_t count_product(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UNBOUNDED : product;
}

static inline uint64_t count_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

#endif
