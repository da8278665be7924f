#include "experiments/statistics.h"

#include <math.h>

double student_t_975(uint32_t degrees) {
    static const double first[] = {12.706205, 4.302653, 3.182446, 2.776445, 2.570582,
                                   2.446912,  2.364624, 2.306004, 2.262157, 2.228139};
    if (degrees <= sizeof first / sizeof first[0]) return first[degrees - 1];

    /* The expansion about the normal quantile (Abramowitz and Stegun 26.7.5). */
    const double z = 1.959963984540054, zz = z * z, n = degrees;
    double g1 = (zz + 1) * z / 4;
    double g2 = ((5 * zz + 16) * zz + 3) * z / 96;
    double g3 = (((3 * zz + 19) * zz + 17) * zz - 15) * z / 384;
    double g4 = ((((79 * zz + 776) * zz + 1482) * zz - 1920) * zz - 945) * z / 92160;
    return z + (g1 + (g2 + (g3 + g4 / n) / n) / n) / n;
}

/* Welford's update, so that equal values give that very value and no spread. */
estimate estimate_mean(const double *values, const double *baseline, size_t stride,
                       uint32_t count) {
    uint32_t used = 0;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * stride] - (baseline ? baseline[i * stride] : 0);
        if (isnan(value)) continue;
        double deviation = value - mean;
        mean += deviation / ++used;
        squares += deviation * (value - mean);
    }
    if (used < 2) return (estimate){used, used ? mean : NAN, NAN, NAN};
    double margin = student_t_975(used - 1) * sqrt(squares / (used - 1) / used);
    return (estimate){used, mean, mean - margin, mean + margin};
}

double round_to_digits(double value, unsigned digits) {
    const double largest_exact_power = 1e22;
    double size = fabs(value), least = 1, up = 1, down = 1;
    if (!(size > 0 && size < 0x1p62)) return value;
    for (unsigned i = 1; i < digits; i++) least *= 10;
    while (size * up < least && up < largest_exact_power) up *= 10;
    while (size / down >= 10 * least) down *= 10;
    double rounded = (double)(int64_t)(size * up / down + 0.5) * down / up;
    return value < 0 && rounded > 0 ? -rounded : rounded;
}
