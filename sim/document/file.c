#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "document/read.h"

static bool refuse(const char *path, origin named_at, int number, diagnostics *found) {
    char cause[128];
    if (number == EFBIG || strerror_r(number, cause, sizeof cause) != 0)
        (void)snprintf(cause, sizeof cause, "it is larger than the limit of %d MiB",
                       DOC_MAX_BYTES >> 20);
    if (number == ENOMEM)
        diagnose_no_memory(found);
    else if (named_at.file)
        diagnose_error(found, named_at, "cannot read `%s`: %s", path, cause);
    else
        diagnose_error(found, (origin){.file = path}, "cannot read the file: %s", cause);
    return false;
}

bool file_read(const char *path, origin named_at, text *out, diagnostics *found) {
    if (!path) return refuse("", named_at, ENOMEM, found);
    FILE *file = fopen(path, "rb");
    if (!file) return refuse(path, named_at, errno, found);
    char piece[8192];
    int problem = 0;
    for (size_t total = 0; !problem && !feof(file);) {
        size_t length = fread(piece, 1, sizeof piece, file);
        total += length;
        if (ferror(file)) problem = errno ? errno : EIO;
        if (total > DOC_MAX_BYTES) problem = EFBIG;
        if (!problem) text_add_bytes(out, piece, length);
        if (out->status != RETRYSIM_OK) problem = ENOMEM;
    }
    (void)fclose(file);
    return !problem || refuse(path, named_at, problem, found);
}

const char *file_beside(arena *memory, const char *beside, const char *path) {
    bool is_file = beside && strncmp(beside, SETTING_ORIGIN, strlen(SETTING_ORIGIN)) != 0;
    const char *slash = is_file && path[0] != '/' ? strrchr(beside, '/') : NULL;
    if (!slash) return arena_string(memory, path);
    return arena_format(memory, "%.*s/%s", (int)(slash - beside), beside, path);
}
