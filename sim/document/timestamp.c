/* strptime depends on the locale and reads no fractions of a second. */
#include "document/timestamp.h"

#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MINUTE (60 * SECOND)

/* Returns how many digits it read, at most `most`. */
static int scan_number(const char **at, int most, int *value) {
    int digits = 0;
    for (*value = 0; digits < most && **at >= '0' && **at <= '9'; digits++)
        *value = *value * 10 + *(*at)++ - '0';
    return digits;
}

static bool skip_word(const char **at, const char *word) {
    const char *start = *at + strspn(*at, " ");
    if (strncasecmp(start, word, strlen(word)) != 0) return false;
    *at = start + strlen(word);
    return true;
}

/* From 1, or 0 if none of the names, of three letters each, is next. */
static int scan_name(const char **at, const char *names) {
    for (size_t i = 0; names[i]; i += 3) {
        if (strncasecmp(*at, names + i, 3) != 0) continue;
        *at += strspn(*at, LETTERS);
        return (int)(i / 3) + 1;
    }
    return 0;
}

static bool scan_date(const char **at, timestamp *out) {
    int parts[3], digits[3], named = -1;
    if (scan_name(at, "montuewedthufrisatsun")) *at += strspn(*at, ", ");
    bool has_dots = (*at)[strspn(*at, "0123456789")] == '.';
    for (int i = 0; i < 3; i++) {
        size_t gap = strspn(*at, "-/., ");
        if (i ? !gap : gap) return false;
        *at += gap;
        digits[i] = scan_number(at, 4, &parts[i]);
        if (digits[i]) continue;
        parts[i] = scan_name(at, "janfebmaraprmayjunjulaugsepoctnovdec");
        if (!parts[i]) return false;
        named = i;
    }
    if (digits[0] == 4) {
        *out = (timestamp){true, parts[0], parts[1], parts[2], false, 0};
        return true;
    }
    if (digits[2] != 4 && digits[2] != 2) return false;
    bool is_day_first = named == 1 || (named < 0 && has_dots);
    *out = (timestamp){.has_date = true,
                       .year = parts[2] + (digits[2] == 2 ? 2000 : 0),
                       .month = parts[is_day_first],
                       .day = parts[!is_day_first],
                       .may_swap = named < 0 && !has_dots};
    return true;
}

static bool scan_clock(const char **at, nanos *time) {
    int hours, minutes, seconds = 0;
    if (!scan_number(at, 2, &hours) || !skip_word(at, ":") || scan_number(at, 2, &minutes) != 2)
        return false;
    if (skip_word(at, ":") && scan_number(at, 2, &seconds) != 2) return false;
    nanos fraction = 0;
    if (skip_word(at, ".") || skip_word(at, ","))
        for (nanos unit = SECOND / 10; **at >= '0' && **at <= '9'; unit /= 10)
            fraction += (*(*at)++ - '0') * unit;

    if (skip_word(at, "am"))
        hours %= 12;
    else if (skip_word(at, "pm"))
        hours = hours % 12 + 12;
    *time = ((nanos)hours * 60 + minutes) * MINUTE + seconds * SECOND + fraction;
    return minutes < 60 && seconds <= 60;
}

static bool scan_zone(const char **at, nanos *time) {
    (void)(skip_word(at, "z") || skip_word(at, "utc") || skip_word(at, "gmt"));
    int sign = skip_word(at, "+") ? 1 : skip_word(at, "-") ? -1 : 0, hours = 0, minutes = 0;
    if (!sign) return true;
    if (!scan_number(at, 2, &hours)) return false;
    (void)skip_word(at, ":");
    scan_number(at, 2, &minutes);
    *time -= sign * ((nanos)hours * 60 + minutes) * MINUTE;
    (void)skip_word(at, "utc");
    return true;
}

bool parse_timestamp(const char *string, timestamp *out) {
    if (!strchr(string, ':')) return false;
    const char *at = string;
    if (scan_date(&at, out)) {
        at += strspn(at, "Tt,@: ");
    } else {
        *out = (timestamp){0};
        at = string;
        /* Without a date, 12:30 could be hours or minutes. */
        if (strchr(at, ':') == strrchr(at, ':')) return false;
    }
    return scan_clock(&at, &out->time) && scan_zone(&at, &out->time) && !*at;
}

bool timestamp_instant(timestamp stamp, date_order order, nanos *out) {
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    *out = stamp.time;
    if (!stamp.has_date) return true;
    bool swaps = stamp.may_swap && order == DAY_FIRST;
    int month = swaps ? stamp.day : stamp.month, day = swaps ? stamp.month : stamp.day;
    if (stamp.year < 1970 || stamp.year > 2099 || month < 1 || month > 12) return false;
    bool is_leap = stamp.year % 4 == 0;
    if (day < 1 || day > days_before[month] - days_before[month - 1] + (is_leap && month == 2))
        return false;
    int days = (stamp.year - 1970) * 365 + (stamp.year - 1969) / 4 + days_before[month - 1] +
               (is_leap && month > 2) + day - 1;
    *out += (nanos)days * 24 * 60 * MINUTE;
    return true;
}
