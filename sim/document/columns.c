#include "document/columns.h"

#include <string.h>

#include "document/document.h"
#include "document/values.h"
#include "document/words.h"

enum { ROWS_KEPT = 64 };

/* The file's first rows, each a list of cells, and a string with a letter for each cell. */
typedef struct preview {
    arena *memory;
    const csv_file *file;
    const csv_request *request;
    const doc_node *rows[ROWS_KEPT];
    const char *shapes[ROWS_KEPT];
    uint32_t count;
} preview;

enum { WORD = '-', FIGURE = 'n', INSTANT = 't' };

static bool is_one_of(const char *word, const char *const *words) {
    while (*words && !word_equal(word, *words)) words++;
    return *words != NULL;
}

bool csv_is_summary(const csv_row *row) {
    static const char *const labels[] = {"total",   "total:",  "totals", "grand total", "subtotal",
                                         "sum",     "mean",    "avg",    "average",     "median",
                                         "minimum", "maximum", "min",    "max",         NULL};
    return row->cells[0][0] > '9' && is_one_of(row->cells[0], labels);
}

bool csv_is_gap(const char *cell) {
    static const char *const gaps[] = {"", "nan", "null", "none", "n/a", "na", "#n/a", NULL};
    return (*cell < '0' || *cell > '9') && is_one_of(cell, gaps);
}

static char shape_of(const char *cell) {
    timestamp stamp;
    if (parse_timestamp(cell, &stamp)) return INSTANT;
    char digits[LONGEST_CELL + 1];
    size_t length = 0;
    for (; *cell; cell++)
        if (!strchr(",.' ", *cell)) digits[length++] = *cell;
    digits[length] = '\0';
    nanos value;
    double number;
    return !parse_number(digits, &number) || !parse_signed_duration(digits, &value) ? FIGURE : WORD;
}

static bool keep_row(void *context, const csv_row *row) {
    preview *view = context;
    if (csv_is_summary(row)) return true;
    doc_node *cells = doc_from(doc_list(view->memory), (origin){view->file->name, row->line, 1});
    char *shape = arena_array(view->memory, MAX_COLUMNS + 1, 1);
    if (!shape) return false;
    memset(shape, WORD, MAX_COLUMNS);
    for (uint32_t i = 0; i < row->width; i++) {
        doc_append(view->memory, cells, doc_plain(view->memory, row->cells[i]));
        shape[i] = shape_of(row->cells[i]);
    }
    view->rows[view->count] = cells;
    view->shapes[view->count] = shape;
    return ++view->count < ROWS_KEPT;
}

/* The commonest shape of a row with figures in it; of equals, the later. NULL if there is none. */
static const char *usual_shape(const preview *view) {
    const char *usual = NULL;
    for (uint32_t i = 0, most = 0; i < view->count; i++) {
        uint32_t alike = 0;
        for (uint32_t j = 0; j < view->count; j++)
            alike += !strcmp(view->shapes[i], view->shapes[j]);
        if (alike < most || !strpbrk(view->shapes[i], (const char[]){FIGURE, INSTANT, 0})) continue;
        most = alike;
        usual = view->shapes[i];
    }
    return usual;
}

static bool shares_figures(const char *shape, const char *usual) {
    for (size_t i = 0; usual[i]; i++)
        if (usual[i] != WORD && shape[i] != WORD) return true;
    return false;
}

/* A gap or a spreadsheet's error is no header. */
static bool is_failed_value(const doc_node *row) {
    const char *cell = row->items[0]->text;
    return row->count == 1 &&
           (csv_is_gap(cell) || word_equal(cell, "inf") || (*cell == '#' && strchr(cell, '!')));
}

/* The first row of data. Rows with gaps may come before the first whole one. */
static uint32_t first_data_row(const preview *view, const char *usual) {
    uint32_t first = 0;
    while (strcmp(view->shapes[first], usual) != 0) first++;
    while (first && (shares_figures(view->shapes[first - 1], usual) ||
                     is_failed_value(view->rows[first - 1])))
        first--;
    return first;
}

static bool is_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter & 0x80;
}

/* Moves past the next word of "Latency (ms)", "latency_ms" or "latencyMs". */
static bool next_word(const char **at, char word[LONGEST_CELL + 1]) {
    while (**at && !is_letter(**at)) ++*at;
    size_t length = 0;
    while (is_letter(**at) && !(length && word[length - 1] >= 'a' && **at >= 'A' && **at <= 'Z'))
        word[length++] = *(*at)++;
    word[length] = '\0';
    return length;
}

static bool has_word(const char *header, const char *const *words) {
    for (char word[LONGEST_CELL + 1]; next_word(&header, word);)
        if (is_one_of(word, words)) return true;
    return false;
}

/* A unit comes last, so "min latency" has none. "latency min" has none either, unless it is in
 * brackets. */
static nanos unit_in(const char *header) {
    char word[LONGEST_CELL + 1], last[LONGEST_CELL + 1] = "";
    bool has_brackets = strpbrk(header, "([") != NULL;
    while (next_word(&header, word)) memcpy(last, word, sizeof last);
    return word_equal(last, "min") && !has_brackets ? 0 : duration_unit(last);
}

/* How likely a column is to be the one: 0 for not at all. */
static int rank_column(series_kind kind, char shape, const char *header, const char *cell) {
    static const char *const lengths[] = {"latency", "duration", "elapsed", "response",
                                          "took",    "rtt",      NULL};
    static const char *const starts[] = {"timestamp", "ts",     "start", "started", "arrival",
                                         "arrived",   "offset", "epoch", "at",      NULL};
    static const char *const times[] = {"time", "t", NULL};
    nanos value;
    bool has_unit = unit_in(header) || (!parse_duration(cell, &value) && value);
    if (shape == WORD) return 0;
    if (kind == SERIES_ARRIVALS)
        return has_word(header, starts)    ? 4 + (shape == INSTANT)
               : shape == INSTANT          ? 4
               : has_word(header, lengths) ? 1
                                           : 2 + (has_unit || has_word(header, times));
    if (has_word(header, lengths)) return 4;
    return shape == INSTANT ? 0 : has_word(header, starts) ? 1 : 2 + has_unit;
}

static const char *cell_of(const doc_node *row, uint32_t column) {
    const doc_node *cell = doc_item(row, column);
    return cell ? cell->text : "";
}

static bool pick_named(const preview *view, const doc_node *header, origin where, csv_layout *out) {
    const char *name = view->request->column;
    nearest_word search = {.typed = name};
    for (out->column = 0; out->column < doc_count(header); out->column++) {
        if (word_equal(name, cell_of(header, out->column))) return true;
        nearest_offer(&search, cell_of(header, out->column));
    }
    uint64_t number;
    if (!parse_count(name, &number) && number >= 1 && number <= MAX_COLUMNS) {
        out->column = (uint32_t)number - 1;
        return true;
    }
    diagnose_error(view->file->found, where, "there is no column `%s`%s", name,
                   search.best ? nearest_suggestion(&search).text
                               : "; give its header, or its number from 1");
    return false;
}

static bool pick_likeliest(const preview *view, const doc_node *header, const doc_node *row,
                           const char *shape, csv_layout *out) {
    static const char *const tallies[] = {"count", "requests", "rps", "qps", "frequency", NULL};
    diagnostics *found = view->file->found;
    uint32_t rival = MAX_COLUMNS;
    int best = 0;
    for (uint32_t i = 0; i < row->count; i++) {
        const char *name = cell_of(header, i);
        if (header && shape[i] == FIGURE && has_word(name, tallies)) {
            diagnose_error(found, header->where,
                           "the column `%s` suggests that a row stands for many requests, but each "
                           "row is read as one; if that is right, set `column`",
                           name);
            return false;
        }
        int rank =
            row->count == 1 ? 1 : rank_column(view->request->kind, shape[i], name, cell_of(row, i));
        if (rank == best) rival = i;
        if (rank <= best) continue;
        best = rank;
        rival = MAX_COLUMNS;
        out->column = i;
    }
    if (!best)
        diagnose_error(found, row->where, "no column here looks like durations; set `column`");
    else if (rival < MAX_COLUMNS && header && header->count >= row->count)
        diagnose_error(found, header->where, "either `%s` or `%s` could be meant; set `column`",
                       cell_of(header, out->column), cell_of(header, rival));
    else if (rival < MAX_COLUMNS)
        diagnose_error(found, row->where, "either column %u or %u could be meant; set `column`%s",
                       out->column + 1, rival + 1,
                       view->file->separator == ',' ? ", or `decimal: comma` if this is one number"
                                                    : "");
    return best && rival == MAX_COLUMNS;
}

bool csv_find_layout(arena *memory, const csv_file *file, const csv_request *request,
                     csv_layout *out) {
    preview view = {.memory = memory, .file = file, .request = request};
    if (!csv_each_row(file, keep_row, &view) || memory->failed) return false;
    const char *usual = usual_shape(&view);
    if (!usual) {
        diagnose_error(file->found,
                       view.count ? view.rows[view.count - 1]->where : (origin){file->name, 1, 1},
                       "found no %s",
                       request->kind == SERIES_ARRIVALS
                           ? "arrival times, such as 2027-01-02T14:00:00.5Z or 1.5s"
                           : "durations, such as 12.5ms");
        return false;
    }
    uint32_t first = first_data_row(&view, usual), whole = first;
    while (strcmp(view.shapes[whole], usual) != 0) whole++;
    const doc_node *header = first ? view.rows[first - 1] : NULL, *row = view.rows[whole];
    *out = (csv_layout){.first_line = view.rows[first]->where.line, .width = doc_count(header)};
    if (request->column ? !pick_named(&view, header, (header ? header : row)->where, out)
                        : !pick_likeliest(&view, header, row, usual, out))
        return false;
    out->header = cell_of(header, out->column);
    out->unit = unit_in(out->header);
    /* A header may take two rows. */
    if (!out->unit && first > 1 && row->count > 1 && view.rows[first - 2]->count == row->count)
        out->unit = unit_in(cell_of(view.rows[first - 2], out->column));
    return true;
}
