/* Figures as people type them, whatever the locale.
 * Each parser returns NULL, or else what is wrong, as words that follow the value in a message:
 * "`5` needs a unit, such as ms or s". A NULL `string` is wrong too. */
#ifndef DOCUMENT_VALUES_H
#define DOCUMENT_VALUES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/nanos.h"

const char *parse_duration(const char *string, nanos *out);        /* 1.5s, 500 ms, 1m30s, 0 */
const char *parse_signed_duration(const char *string, nanos *out); /* also -2s */
const char *parse_number(const char *string, double *out);         /* -1.5, 1_000, 1e6 */
const char *parse_count(const char *string, uint64_t *out);        /* 3, 1_000, 1e6 */
const char *parse_ratio(const char *string, double *out);          /* 0.2, 150%; not negative */
const char *parse_share(const char *string, double *out);          /* a ratio of at most 1 */
const char *parse_bool(const char *string, bool *out);             /* true, Yes, off */
const char *parse_status(const char *string, uint16_t *out);       /* 503, UNAVAILABLE, 14 */

/* 640/s, 10 per minute, 5/100ms: `count` in each `period`. */
const char *parse_rate(const char *string, double *count, nanos *period);

/* A duration in which a bare number counts in `unit`. */
const char *parse_duration_in(const char *string, nanos unit, nanos *out);

/* The length of a unit such as "ms" or "Seconds", or 0 if it is none. */
nanos duration_unit(const char *name);

void sort_ascending(int64_t *values, size_t count);

/* Returned by value, so that format_duration(wait).text can be an argument. */
typedef struct figure {
    char text[40];
} figure;

/* Exact, and read back by parse_signed_duration: "0", "1.5s", "250ms", "2h". TIME_NEVER is
 * "forever". */
figure format_duration(nanos value);

/* Up to 15 significant digits, with a point whatever the locale. */
figure format_number(double value);

#endif
