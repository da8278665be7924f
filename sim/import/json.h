/* Writes a document as JSON. Scalars that are not text become numbers and booleans if they can. */
#ifndef IMPORT_JSON_H
#define IMPORT_JSON_H

#include "core/text.h"
#include "document/document.h"

void doc_write_json(text *out, const doc_node *root);

#endif
