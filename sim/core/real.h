/* Logarithms and exponentials from + - * / alone, which IEEE 754 makes the same on every machine.
 * libm's differ in their last bits from version to version. */
#ifndef CORE_REAL_H
#define CORE_REAL_H

#include <stdint.h>

#define REAL_LN2 0.6931471805599453

double real_log(double positive);
double real_exp(double exponent);
double real_power(double base, uint32_t exponent);

enum { REAL_LOG_TABLE_BITS = 8 };
extern const double real_log_table[(1 << REAL_LOG_TABLE_BITS) + 1];

/* -ln(bits / 2^64) to within 2e-6: an exponential draw with mean 1. */
static inline double real_exponential(uint64_t bits) {
    int zeros = __builtin_clzll(bits | 1);
    uint64_t fraction = bits << zeros << 1;
    const double *below = &real_log_table[fraction >> (64 - REAL_LOG_TABLE_BITS)];
    double between = (double)(uint32_t)(fraction >> (32 - REAL_LOG_TABLE_BITS)) * 0x1p-32;
    return (zeros + 1) * REAL_LN2 - (below[0] + (below[1] - below[0]) * between);
}

/* A standard normal draw. It rises with `bits`. */
double real_normal(uint64_t bits);

#endif
