/* Names routes, and finds one by any name that its file gives it. */
#ifndef IMPORT_ROUTE_NAMES_H
#define IMPORT_ROUTE_NAMES_H

#include "import/importer.h"

/* Gives each route its `name` and `step`. */
void routes_name(importer *in);

/* The one route that is called `wanted`, or the only route if that is NULL. Otherwise an error at
 * `where` lists the choices. */
import_route *routes_find(importer *in, const char *wanted, origin where);

/* `string` with nothing in it that a scenario's names and paths give a meaning to. */
const char *plain_name(importer *in, const char *string);

/* `name`, with a number after it if `taken` has it or if `is_numbered`. Adds it to `taken`. */
const char *unique_name(importer *in, name_table *taken, const char *name, bool is_numbered);

#endif
