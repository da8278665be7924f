/* Dates and times of day, as logs, dashboards and spreadsheets write them. */
#ifndef DOCUMENT_TIMESTAMP_H
#define DOCUMENT_TIMESTAMP_H

#include <stdbool.h>

#include "core/nanos.h"

typedef enum date_order { DATES_UNKNOWN, DAY_FIRST, MONTH_FIRST } date_order;

typedef struct timestamp {
    bool has_date;
    int year, month, day;
    bool may_swap; /* 01/02/2027, read here as month first */
    nanos time;    /* from that day's midnight in UTC */
} timestamp;

/* 2027-01-02T14:00:00.5Z, 02/01/2027 2:00 PM, Jan 2, 2027 @ 14:00:00 or just 14:00:00. */
bool parse_timestamp(const char *string, timestamp *out);

/* Since 1970. False if there is no such date, or it is too far off. */
bool timestamp_instant(timestamp stamp, date_order order, nanos *out);

#endif
