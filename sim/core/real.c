#include "core/real.h"

/* ln((1 + x) / (1 - x)) for 0 <= x <= 1/3, as a macro so that the compiler fills the table. */
#define TERM(x, n, rest) (1.0 / (n) + (x) * (x) * (rest))
#define LAST_TERMS(x) TERM(x, 15, TERM(x, 17, TERM(x, 19, TERM(x, 21, TERM(x, 23, 1.0 / 25)))))
#define MIDDLE_TERMS(x) TERM(x, 7, TERM(x, 9, TERM(x, 11, TERM(x, 13, LAST_TERMS(x)))))
#define LOG_RATIO(x) (2 * (x)*TERM(x, 1, TERM(x, 3, TERM(x, 5, MIDDLE_TERMS(x)))))

#define NEAR_RATIO(x) (2 * (x)*TERM(x, 1, TERM(x, 3, 1.0 / 5)))
#define SLOPE(i) (256 * NEAR_RATIO(1 / (513.0 + 2 * (i))))
#define OFFSET(i) (LOG_RATIO((i) / (512.0 + (i))) - SLOPE(i) * (1 + (i) / 256.0))
#define HALVINGS(i) ((63 - (i)) * REAL_LN2)

#define ROW_4(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#define ROW_16(f, i) ROW_4(f, i), ROW_4(f, (i) + 4), ROW_4(f, (i) + 8), ROW_4(f, (i) + 12)
#define ROW_64(f, i) ROW_16(f, i), ROW_16(f, (i) + 16), ROW_16(f, (i) + 32), ROW_16(f, (i) + 48)
#define ROW_256(f) ROW_64(f, 0), ROW_64(f, 64), ROW_64(f, 128), ROW_64(f, 192)

const struct real_log_table real_log_table = {
    {ROW_256(SLOPE)}, {ROW_256(OFFSET)}, {ROW_64(HALVINGS, 0)}};

static double two_to_the(int exponent) {
    uint64_t bits = (uint64_t)(exponent + REAL_EXPONENT_BIAS) << REAL_MANTISSA_BITS;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double real_log(double positive) {
    uint64_t bits;
    memcpy(&bits, &positive, sizeof bits);
    int exponent = (int)(bits >> REAL_MANTISSA_BITS) - REAL_EXPONENT_BIAS;
    double mantissa = positive * two_to_the(-exponent);
    double x = (mantissa - 1) / (mantissa + 1);
    return exponent * REAL_LN2 + LOG_RATIO(x);
}

double real_exp(double exponent) {
    if (exponent < -700) return 0;
    if (exponent > 700) exponent = 700;
    int doublings = (int)(exponent * (1 / REAL_LN2) + (exponent < 0 ? -0.5 : 0.5));
    double x = exponent - doublings * REAL_LN2, x2 = x * x, x4 = x2 * x2;
    double low = (1 + x) + x2 * (1.0 / 2 + x * (1.0 / 6));
    double middle = (1.0 / 24 + x * (1.0 / 120)) + x2 * (1.0 / 720 + x * (1.0 / 5040));
    double high = (1.0 / 40320 + x * (1.0 / 362880)) + x2 * (1.0 / 3628800 + x * (1.0 / 39916800));
    return (low + x4 * (middle + x4 * high)) * two_to_the(doublings);
}

double real_power(double base, uint32_t exponent) {
    double product = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) product *= base;
        base *= base;
    }
    return product;
}

static double polynomial(const double *coefficients, double x) {
    double sum = coefficients[0];
    for (int i = 1; i < 6; i++) sum = sum * x + coefficients[i];
    return sum;
}

/* The inverse of the normal distribution, with the coefficients of Peter Acklam's approximation. */
double real_normal(uint64_t bits) {
    static const double centre_above[] = {-3.969683028665376e+01, 2.209460984245205e+02,
                                          -2.759285104469687e+02, 1.383577518672690e+02,
                                          -3.066479806614716e+01, 2.506628277459239e+00};
    static const double centre_below[] = {-5.447609879822406e+01, 1.615858368580409e+02,
                                          -1.556989798598866e+02, 6.680131188771972e+01,
                                          -1.328068155288572e+01, 1};
    static const double tail_above[] = {-7.784894002430293e-03, -3.223964580411365e-01,
                                        -2.400758277161838e+00, -2.549732539343734e+00,
                                        4.374664141464968e+00,  2.938163982698783e+00};
    static const double tail_below[] = {0,
                                        7.784695709041462e-03,
                                        3.224671290700398e-01,
                                        2.445134137142996e+00,
                                        3.754408661907416e+00,
                                        1};

    double offset = (double)(int64_t)(bits >> 11) * 0x1p-53 - 0.5, square = offset * offset;
    if (square < 0.47575 * 0.47575)
        return offset * polynomial(centre_above, square) / polynomial(centre_below, square);
    double depth = __builtin_sqrt(2 * real_exponential(offset < 0 ? bits : ~bits));
    double lower = polynomial(tail_above, depth) / polynomial(tail_below, depth);
    return offset < 0 ? lower : -lower;
}
