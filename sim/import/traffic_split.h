/* A call has one target, so a route that splits its traffic is imported for its main one. */
#ifndef IMPORT_TRAFFIC_SPLIT_H
#define IMPORT_TRAFFIC_SPLIT_H

#include "import/importer.h"

/* The first item with the highest `weight` in the list under `key`, or NULL. Notes any others. */
const doc_node *traffic_split_heaviest(importer *in, const doc_node *map, const char *key);

#endif
