/* Spring Boot's configuration: dotted or nested keys, profiles, placeholders and durations. */
#ifndef IMPORT_SPRING_H
#define IMPORT_SPRING_H

#include "import/importer.h"

typedef struct spring_property {
    const char *path;    /* dotted, with no list index at its end */
    const char *profile; /* NULL if it always applies */
    doc_node *key;       /* the last one of the path */
    doc_node *value;     /* a scalar, a list, null or an empty mapping */
    struct spring_property *next;
} spring_property;

/* Whether any of one file's documents configures resilience4j. */
bool spring_has_resilience4j(const doc_node *documents);

/* Every property of a list of files, each a list of documents, in the order written. */
spring_property *spring_flatten(importer *in, const doc_node *files);

/* `value` with a `${NAME:DEFAULT}` filled in from `properties`, a table by path, or else from its
 * default. NULL, with a note, if it has neither. */
doc_node *spring_resolve(importer *in, const name_table *properties, doc_node *value);

/* 100 (milliseconds), 100ms or PT0.1S. */
const char *spring_parse_duration(const char *string, nanos *out);

#endif
