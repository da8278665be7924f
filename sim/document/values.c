#include "document/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "document/words.h"
#include "policy/match.h"

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define DIGITS "0123456789"
#define TOO_LONG "is longer than the limit of 146 years"

enum { LARGEST_EXPONENT = 280 };

/* digits x 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
    bool is_cut; /* it had more digits than fit */
} decimal;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool skip(const char **at, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(*at, prefix, length) != 0) return false;
    *at += length;
    return true;
}

/* Word processors and spreadsheets put a no-break space before a unit. */
static const char *after_spaces(const char *at) {
    while (skip(&at, " ") || skip(&at, "\t") || skip(&at, "\u00a0") || skip(&at, "\u202f")) {
    }
    return at;
}

static bool skip_sign(const char **at) {
    *at = after_spaces(*at);
    return !skip(at, "+") && (skip(at, "-") || skip(at, "\u2212"));
}

static const char *scan_digits(const char *at, decimal *number, bool is_fraction) {
    for (bool is_full = false; is_digit(*at); at += at[1] == '_' && is_digit(at[2]) ? 2 : 1) {
        uint64_t digit = (uint64_t)(*at - '0');
        is_full = is_full || number->digits > (UINT64_MAX - digit) / 10;
        if (!is_full) number->digits = number->digits * 10 + digit;
        number->is_cut |= is_full && digit;
        number->exponent += is_full - is_fraction;
    }
    return at;
}

static const char *scan_exponent(const char *at, decimal *number) {
    if (*at != 'e' && *at != 'E') return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) return at;
    int exponent = 0;
    for (; is_digit(*digit); digit++)
        if (exponent < LARGEST_EXPONENT) exponent = exponent * 10 + (*digit - '0');
    number->exponent += at[1] == '-' ? -exponent : exponent;
    return digit;
}

/* Moves past an unsigned number and the spaces after it. */
static bool scan_decimal(const char **at, decimal *number) {
    if (!is_digit(**at) && !(**at == '.' && is_digit((*at)[1]))) return false;
    *number = (decimal){0};
    const char *end = scan_digits(*at, number, false);
    if (*end == '.') end = scan_digits(end + 1, number, true);
    *at = after_spaces(scan_exponent(end, number));
    for (; number->digits && number->digits % 10 == 0; number->digits /= 10) number->exponent++;
    if (!number->digits) number->exponent = 0;
    return true;
}

static double decimal_value(decimal number) {
    double scale = 1;
    int places = number.exponent < 0 ? -number.exponent : number.exponent;
    for (int i = 0; i < places && i < LARGEST_EXPONENT; i++) scale *= 10;
    return number.exponent < 0 ? (double)number.digits / scale : (double)number.digits * scale;
}

/* The product, if it is a whole number that fits. */
static bool exact_product(decimal number, uint64_t factor, uint64_t *out) {
    for (; number.exponent < 0 && factor % 10 == 0; number.exponent++) factor /= 10;
    if (number.exponent < 0 || number.is_cut || __builtin_mul_overflow(number.digits, factor, out))
        return false;
    for (; number.exponent > 0; number.exponent--)
        if (__builtin_mul_overflow(*out, 10, out)) return false;
    return true;
}

/* A comma is the likeliest reason why a figure cannot be read. */
static const char *unreadable(const char *string, const char *otherwise) {
    const char *comma = string ? strchr(string, ',') : NULL;
    if (comma && comma > string && is_digit(comma[-1]) && is_digit(comma[1]))
        return "has a comma, which could mark decimals or thousands; write 1.5 or 1500";
    return otherwise;
}

nanos duration_unit(const char *name) {
    static const struct {
        nanos length;
        const char *names[8];
    } units[] = {
        {MILLISECOND, {"ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds"}},
        {SECOND, {"s", "sec", "secs", "second", "seconds"}},
        {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
        {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
        {DAY, {"d", "day", "days"}},
        {MICROSECOND,
         {"us", "\u00b5s", "\u03bcs", "usec", "micros", "microsecond", "microseconds"}},
        {1, {"ns", "nsec", "nanos", "nanosecond", "nanoseconds"}},
    };
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
        for (const char *const *known = units[i].names; *known; known++)
            if (word_equal(name, *known)) return units[i].length;
    return 0;
}

static nanos scan_unit(const char **at) {
    char name[16] = "";
    size_t length = strcspn(*at, DIGITS " \t.,-_");
    if (length >= sizeof name) return 0;
    memcpy(name, *at, length);
    *at = after_spaces(*at + length);
    return duration_unit(name);
}

static bool add_part(decimal number, nanos unit, nanos *total) {
    uint64_t part;
    if (!exact_product(number, (uint64_t)unit, &part)) {
        double rough = decimal_value(number) * (double)unit;
        if (rough >= 0x1p62) return false;
        part = (uint64_t)nanos_round(rough);
    }
    if (part > (uint64_t)(TIME_LIMIT - *total)) return false;
    *total += (nanos)part;
    return true;
}

static const char *scan_duration(const char *string, nanos bare_unit, nanos *out) {
    const char *wrong = unreadable(string, "is not a duration, such as 500ms, 2s or 1m30s");
    if (!string) return wrong;
    const char *at = string;
    bool is_negative = skip_sign(&at);
    nanos total = 0, previous_unit = TIME_NEVER;
    do {
        decimal number;
        if (!scan_decimal(&at, &number)) return wrong;
        bool is_bare = !*at && previous_unit == TIME_NEVER;
        if (is_bare && !bare_unit && number.digits) return "needs a unit, such as ms or s";
        nanos unit = is_bare ? nanos_max(bare_unit, 1) : scan_unit(&at);
        if (!unit || unit >= previous_unit) return wrong;
        if (!add_part(number, unit, &total)) return TOO_LONG;
        previous_unit = unit;
    } while (*at);
    *out = is_negative ? -total : total;
    return NULL;
}

const char *parse_signed_duration(const char *string, nanos *out) {
    return scan_duration(string, 0, out);
}

const char *parse_duration_in(const char *string, nanos unit, nanos *out) {
    nanos value = 0;
    const char *problem = scan_duration(string, unit, &value);
    if (problem) return problem;
    if (value < 0) return "is negative";
    *out = value;
    return NULL;
}

const char *parse_duration(const char *string, nanos *out) {
    return parse_duration_in(string, 0, out);
}

const char *parse_number(const char *string, double *out) {
    const char *at = string ? string : "";
    bool is_negative = skip_sign(&at);
    decimal number;
    if (!scan_decimal(&at, &number) || *at) return unreadable(string, "is not a number");
    if (number.exponent > LARGEST_EXPONENT) return "is too large";
    *out = is_negative && number.digits ? -decimal_value(number) : decimal_value(number);
    return NULL;
}

const char *parse_count(const char *string, uint64_t *out) {
    if (!string) string = "";
    const char *at = string;
    bool is_negative = skip_sign(&at);
    decimal number;
    uint64_t value;
    if (!scan_decimal(&at, &number) || *at) return unreadable(string, "is not a whole number");
    if (is_negative && number.digits) return "is negative";
    if (number.exponent < 0) return "is not a whole number";
    if (!exact_product(number, 1, &value)) return "is too large";
    const char *point = strchr(string, '.');
    if (point && value && value < 1000 && strcmp(point, ".000") == 0)
        return "has a point, which could mark decimals or thousands; write 1 or 1000";
    *out = value;
    return NULL;
}

const char *parse_ratio(const char *string, double *out) {
    const char *wrong = unreadable(string, "is not a share, such as 0.1 or 10%");
    const char *at = string ? string : "";
    bool is_negative = skip_sign(&at);
    decimal number;
    if (!scan_decimal(&at, &number)) return wrong;
    if (skip(&at, "%")) number.exponent -= 2;
    if (*after_spaces(at)) return wrong;
    if (is_negative && number.digits) return "is negative";
    *out = decimal_value(number);
    return NULL;
}

const char *parse_share(const char *string, double *out) {
    double value = 0;
    const char *problem = parse_ratio(string, &value);
    if (problem) return problem;
    if (value > 1)
        return strchr(string, '%') ? "is more than 100%"
                                   : "is more than 1; for a percentage, add a % sign";
    *out = value;
    return NULL;
}

const char *parse_bool(const char *string, bool *out) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; string && i < sizeof words / sizeof words[0]; i++) {
        if (!word_equal(string, words[i])) continue;
        *out = i % 2;
        return NULL;
    }
    return "is not true or false";
}

const char *parse_status(const char *string, uint16_t *out) {
    uint64_t number = 0;
    if (parse_count(string, &number) && string)
        for (uint16_t code = 1; status_grpc_name(code); code++)
            if (word_equal(string, status_grpc_name(code))) number = code;
    if (number >= STATUS_COUNT || (number < 100 && !status_grpc_name((uint16_t)number)))
        return "is not a status, such as 503 or UNAVAILABLE";
    *out = (uint16_t)number;
    return NULL;
}

const char *parse_rate(const char *string, double *count, nanos *period) {
    const char *wrong = unreadable(string, "is not a rate, such as 100/s, 10/m or 2/h");
    const char *at = string ? string : "";
    bool is_negative = skip_sign(&at);
    decimal number;
    nanos length = SECOND;
    if (!scan_decimal(&at, &number)) return wrong;
    if (is_negative && number.digits) return "is negative";
    if (!*at && number.digits) return "needs a unit, such as /s or /m";
    if (skip(&at, "/") || skip(&at, "per ")) {
        length = duration_unit(at);
        if (!length && (parse_duration(at, &length) || !length)) return wrong;
    } else if (*at && !word_equal(at, "rps") && !word_equal(at, "qps")) {
        return wrong;
    }
    *count = decimal_value(number);
    *period = length;
    return NULL;
}

static int by_value(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void sort_ascending(int64_t *values, size_t count) {
    size_t sorted = 1;
    while (sorted < count && values[sorted - 1] <= values[sorted]) sorted++;
    if (sorted < count) qsort(values, count, sizeof *values, by_value);
}

figure format_duration(nanos value) {
    static const struct {
        nanos length;
        const char *name;
        int places; /* 0 for a unit that is used only where it divides the value */
    } units[] = {{DAY, "d", 0},          {HOUR, "h", 0},         {MINUTE, "m", 0}, {SECOND, "s", 9},
                 {MILLISECOND, "ms", 6}, {MICROSECOND, "us", 3}, {1, "ns", 0}};
    if (value == TIME_NEVER) return (figure){"forever"};
    if (value == 0) return (figure){"0"};

    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t pick = 0;
    while (units[pick].places ? size < (uint64_t)units[pick].length
                              : size % (uint64_t)units[pick].length != 0)
        pick++;
    uint64_t length = (uint64_t)units[pick].length;
    figure out;
    int end = snprintf(out.text, sizeof out.text, "%s%" PRIu64 ".%0*" PRIu64, value < 0 ? "-" : "",
                       size / length, units[pick].places, size % length);
    while (out.text[end - 1] == '0') end--;
    if (out.text[end - 1] == '.') end--;
    memcpy(out.text + end, units[pick].name, strlen(units[pick].name) + 1);
    return out;
}

figure format_number(double value) {
    figure out;
    (void)snprintf(out.text, sizeof out.text, "%.15g", value);
    char *point = out.text + strspn(out.text, "-" DIGITS);
    if (point > out.text && is_digit(point[-1]) && *point && *point != 'e') {
        const char *fraction = point + strcspn(point, DIGITS);
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return out;
}
