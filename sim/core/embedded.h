/* Data files that the build compiles into the library. Each list is sorted by path and ends with
 * a NULL path. */
#ifndef CORE_EMBEDDED_H
#define CORE_EMBEDDED_H

#include <stddef.h>

typedef struct embedded_file {
    const char *path;  /* relative to the list's folder */
    const char *bytes; /* with a NUL after them */
    size_t length;
} embedded_file;

extern const embedded_file embedded_examples[]; /* scenarios/ */
extern const embedded_file embedded_presets[];  /* sim/presets/ */
extern const embedded_file embedded_pages[];    /* sim/web/page/ */

#endif
