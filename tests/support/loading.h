/* Loads scenarios for tests that look at the model or at the messages. */
#ifndef SUPPORT_LOADING_H
#define SUPPORT_LOADING_H

#include "scenario/scenario.h"
#include "support/support.h"

typedef struct loaded {
    retrysim_scenario *scenario; /* NULL if it was refused */
    const model *model;
    char said[8192]; /* a line "FILE:LINE:COLUMN: error: TEXT" for each message */
} loaded;

/* Loads `yaml` as "s.yaml", in place of what `into` held. `settings` is NULL, or has lines of
 * PATH=VALUE. Returns whether it loaded. Start with {0}, and end with unload. */
bool try_load(loaded *into, const char *yaml, const char *settings);

/* Likewise, but fails the test if it is refused. */
const model *must_load(loaded *into, const char *yaml, const char *settings);

void unload(loaded *held);

/* Writes the messages to `said` and clears them. */
void list_messages(retrysim_messages *messages, char *said, size_t size);

#endif
