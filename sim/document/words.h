/* Matching the words that people type to the words that they mean. */
#ifndef DOCUMENT_WORDS_H
#define DOCUMENT_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Equal but for ASCII case, `_`, `-` and spaces: retry_on, retry-on, retryOn. */
bool word_equal(const char *a, const char *b);

/* Start with {.typed = ...} and offer every candidate. `best` is then the nearest, or NULL if none
 * is near enough to have been meant. */
typedef struct nearest_word {
    const char *typed;
    const char *best;
    size_t distance;
} nearest_word;

void nearest_offer(nearest_word *search, const char *candidate);

/* The end of a message: "; did you mean `BEST`?", or "" if there is no best. */
typedef struct suggestion {
    char text[160];
} suggestion;

suggestion nearest_suggestion(const nearest_word *search);

#endif
