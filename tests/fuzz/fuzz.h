/* Shared by the libFuzzer targets. An input is one or more texts with NULs between them. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "retrysim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct piece {
    const char *bytes;
    size_t length;
} piece;

/* Fills at least one piece, the last with all that is left. Returns how many. */
size_t split_input(const uint8_t *data, size_t size, piece *pieces, size_t most);

/* The targets read nothing from disk: every file that an input names holds this. */
extern piece named_file;

/* Aborts, and so makes a finding, unless the claim holds. */
void require(bool holds, const char *claim, const retrysim_messages *messages);

/* Requires success, or else bad input with an error that says why. Clears the messages. */
bool accepted(retrysim_status status, retrysim_messages *messages);

/* Requires that what the library wrote is a scenario. The caller frees it. */
retrysim_scenario *load_own_output(const char *yaml);

/* Writes the report in every format that it has, and frees it. */
void write_and_free(retrysim_report *report);

#endif
