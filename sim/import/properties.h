/* Java's .properties format, as Spring Boot reads it. */
#ifndef IMPORT_PROPERTIES_H
#define IMPORT_PROPERTIES_H

#include "document/document.h"

/* By the file's name, or by a line such as `resilience4j.retry...=3`. */
bool properties_recognise(const char *bytes, size_t length, const char *name);

/* A list of flat mappings: one for each document, which `#---` lines divide. */
doc_node *properties_read(arena *memory, const char *bytes, size_t length, const char *name,
                          diagnostics *found);

#endif
