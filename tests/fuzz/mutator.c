/* Changes at the level of bytes seldom leave a file that loads. So half of the time this swaps one
 * figure for an extreme of its kind, which reaches the arithmetic behind the parser. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char *const counts[] = {"0", "1", "2", "7", "64", "1000", "1000000", "1000000000"};
static const char *const durations[] = {"0s", "1ns", "1ms", "1s", "1h", "26000d", "53000d"};
static const char *const shares[] = {"0%", "0.000001%", "50%", "100%", "1000%"};

#define ONE_OF(choices, seed)                                                                      \
    (choices)[(size_t)rand_r(seed) % (sizeof(choices) / sizeof *(choices))]

static bool is_among(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t start = size && rand_r(&seed) % 2 ? (size_t)rand_r(&seed) % size + 1 : size;
    while (start < size &&
           !(is_among(data[start], "0123456789") && is_among(data[start - 1], " [")))
        start++;
    size_t end = start;
    while (end < size && is_among(data[end], "0123456789.%numshd")) end++;
    if (end == start) return LLVMFuzzerMutate(data, size, room);

    const char *figure = data[end - 1] == '%'              ? ONE_OF(shares, &seed)
                         : is_among(data[end - 1], "smhd") ? ONE_OF(durations, &seed)
                                                           : ONE_OF(counts, &seed);
    size_t length = strlen(figure), rest = size - end;
    if (start + length + rest > room) return size;
    memmove(data + start + length, data + end, rest);
    for (size_t i = 0; i < length; i++) data[start + i] = (uint8_t)figure[i];
    return start + length + rest;
}
