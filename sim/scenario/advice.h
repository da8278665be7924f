/* What to say about a key that the language does not have. */
#ifndef SCENARIO_ADVICE_H
#define SCENARIO_ADVICE_H

#include "scenario/grammar.h"

/* The key of `shape` that `name` was probably meant as, or NULL. */
const keyword *meant_key(const form *shape, const char *name);

/* What follows "unknown key". NULL if memory has run out. */
const char *key_advice(arena *memory, const form *shape, const char *name);

/* Whether this is a file for `retrysim import`, and no scenario. */
bool is_deployed_configuration(const doc_node *root);

#endif
