/* Where a CSV file's data starts, and which of its columns holds the series. */
#ifndef DOCUMENT_COLUMNS_H
#define DOCUMENT_COLUMNS_H

#include "document/csv.h"
#include "document/rows.h"

typedef struct csv_layout {
    uint32_t first_line; /* of data */
    uint32_t column;     /* from 0 */
    uint32_t width;      /* of the header; 0 with none */
    const char *header;  /* of the column; "" with none */
    nanos unit;          /* that the header names, or 0 */
} csv_layout;

/* False after an error. */
bool csv_find_layout(arena *memory, const csv_file *file, const csv_request *request,
                     csv_layout *out);

/* A spreadsheet's total or average. */
bool csv_is_summary(const csv_row *row);

/* A cell that stands for no value. */
bool csv_is_gap(const char *cell);

#endif
