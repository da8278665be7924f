/* Means over seeds, with 95% intervals from Student's t. NaN stands for "no value". */
#ifndef EXPERIMENTS_STATISTICS_H
#define EXPERIMENTS_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

enum { REPORTED_DIGITS = 12 };

typedef struct estimate {
    uint32_t count;   /* of the values that it rests on */
    double mean;      /* NaN with none */
    double low, high; /* NaN with fewer than two */
} estimate;

/* Of values[0], values[stride] and so on, each less its partner in `baseline` unless that is NULL.
 * What comes to NaN is left out. */
estimate estimate_mean(const double *values, const double *baseline, size_t stride, uint32_t count);

/* The point that Student's t exceeds with probability 2.5%. Needs `degrees` above 0. */
double student_t_975(uint32_t degrees);

/* The double nearest to a decimal of at most `digits` digits, up to 15, which therefore survives
 * being printed and read again. */
double round_to_digits(double value, unsigned digits);

#endif
