#include "document/words.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

static bool is_joiner(char letter) {
    return letter == '_' || letter == '-' || letter == ' ';
}

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool word_equal(const char *a, const char *b) {
    for (;; a++, b++) {
        while (is_joiner(*a)) a++;
        while (is_joiner(*b)) b++;
        if (lower(*a) != lower(*b)) return false;
        if (!*a) return true;
    }
}

/* The word without case and joiners. Returns its length, or 0 if it is too long to compare. */
static size_t fold(const char *word, char folded[LONGEST_WORD + 1]) {
    size_t length = 0;
    for (; *word; word++) {
        if (length == LONGEST_WORD) return 0;
        if (!is_joiner(*word)) folded[length++] = (char)lower(*word);
    }
    folded[length] = '\0';
    return length;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(row[j - 1], above[j]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void nearest_offer(nearest_word *search, const char *candidate) {
    char typed[LONGEST_WORD + 1], offered[LONGEST_WORD + 1];
    size_t typed_length = fold(search->typed, typed), offered_length = fold(candidate, offered);
    if (!typed_length || !offered_length) return;

    size_t distance = edit_distance(typed, typed_length, offered, offered_length);
    bool is_near = distance <= (typed_length + 1) / 3 && distance < offered_length;
    bool is_part = least(typed_length, offered_length) >= 4 &&
                   (strstr(typed, offered) || strstr(offered, typed));
    if ((is_near || is_part) && (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}

suggestion nearest_suggestion(const nearest_word *search) {
    suggestion ending = {""};
    if (search->best)
        (void)snprintf(ending.text, sizeof ending.text, "; did you mean `%.128s`?", search->best);
    return ending;
}
