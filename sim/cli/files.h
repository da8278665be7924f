/* Which files are inputs. command.h declares the parts that commands use. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* True, with a complaint, if writing `path` would replace an input. */
bool would_replace_input(const char *path);

void forget_inputs(void);

#endif
