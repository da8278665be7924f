/* One value, given to every parser. What is accepted must be in range and read back the same. */
#include "document/values.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"

static void try_durations(const char *value) {
    nanos plain, with_sign, again;
    if (!parse_signed_duration(value, &with_sign)) {
        require(with_sign >= -TIME_LIMIT && with_sign <= TIME_LIMIT, "it is within the limit",
                NULL);
        require(!parse_signed_duration(format_duration(with_sign).text, &again) &&
                    again == with_sign,
                "the duration reads back", NULL);
    }
    if (!parse_duration(value, &plain))
        require(plain >= 0 && !parse_signed_duration(value, &again) && again == plain,
                "both parsers of durations agree", NULL);
    if (!parse_duration_in(value, MILLISECOND, &plain))
        require(plain >= 0 && plain <= TIME_LIMIT, "it is within the limit", NULL);
}

static void try_numbers(const char *value) {
    double number;
    nanos period;
    if (!parse_number(value, &number))
        require(number >= -DBL_MAX && number <= DBL_MAX && format_number(number).text[0],
                "the number is finite", NULL);
    if (!parse_ratio(value, &number))
        require(number >= 0 && number <= DBL_MAX, "the ratio is finite and not negative", NULL);
    if (!parse_share(value, &number)) require(number >= 0 && number <= 1, "it is a share", NULL);
    if (!parse_rate(value, &number, &period))
        require(number >= 0 && number <= DBL_MAX && period > 0, "the rate is finite", NULL);
}

static void try_words(const char *value) {
    uint64_t count;
    uint16_t status;
    bool truth;
    if (!parse_count(value, &count) && !value[strspn(value, "0123456789")])
        require(count == strtoull(value, NULL, 10), "digits are read as in C", NULL);
    if (!parse_status(value, &status)) require(status < 600, "it is a status", NULL);
    (void)parse_bool(value, &truth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *value = strndup((const char *)data, size);
    if (!value) return 0;
    try_durations(value);
    try_numbers(value);
    try_words(value);
    free(value);
    return 0;
}
