#include "retrysim/typed.h"

#include "document/values.h"
#include "document/words.h"

bool retrysim_parse_count(const char *typed, uint64_t *out) {
    return parse_count(typed, out) == NULL;
}

const char *retrysim_nearest(const char *typed, const char *const *candidates, size_t count) {
    nearest_word search = {.typed = typed};
    for (size_t i = 0; i < count; i++) nearest_offer(&search, candidates[i]);
    return search.best;
}
