/* Which of an attempt's results resilience4j's lists of Java exceptions stand for. */
#ifndef IMPORT_RESILIENCE4J_EXCEPTIONS_H
#define IMPORT_RESILIENCE4J_EXCEPTIONS_H

#include "import/resilience4j_blocks.h"

typedef enum java_failure {
    JAVA_REFUSED = 1,
    JAVA_RESET = 2,
    JAVA_SOCKET_TIMEOUT = 4,
    JAVA_TIME_LIMITER = 8,
    JAVA_4XX = 16,
    JAVA_5XX = 32,
    JAVA_BREAKER_OPEN = 64,
    JAVA_ANY = 127,
} java_failure;

/* The failures that the list under `key` and the predicate under `predicate_key` count, less those
 * of `ignoreExceptions`. What cannot be known counts, with a note. */
unsigned exceptions_read(importer *in, const resilience_layers *layers, const char *key,
                         const char *predicate_key);

/* Writes them as a list such as `retry_on`, unless they are all failures, as its default is.
 * With a time limiter, an attempt's timeout is the limiter's; otherwise it is the client's. */
void exceptions_write(importer *in, doc_node *map, const char *key, unsigned failures,
                      bool has_time_limiter);

#endif
