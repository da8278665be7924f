#include "import/json.h"

#include <string.h>

#include "document/values.h"
#include "document/write.h"

/* Below this depth, a list or a mapping takes one line. */
enum { DEEPEST_BLOCK = 3 };

static void write_scalar(text *out, const doc_node *node) {
    double number;
    if (!node->is_text && !parse_number(node->text, &number))
        text_add(out, format_number(number).text);
    else if (!node->is_text && (!strcmp(node->text, "true") || !strcmp(node->text, "false")))
        text_add(out, node->text);
    else
        doc_write_quoted(out, node->text);
}

static void write_node(text *out, const doc_node *node, int depth) {
    if (node->kind == DOC_NULL) text_add(out, "null");
    if (node->kind == DOC_SCALAR) write_scalar(out, node);
    if (node->kind != DOC_MAP && node->kind != DOC_LIST) return;
    bool is_block = node->count && depth <= DEEPEST_BLOCK;
    text_add(out, node->kind == DOC_MAP ? "{" : "[");
    for (uint32_t i = 0; i < node->count; i++) {
        if (i) text_add(out, is_block ? "," : ", ");
        if (is_block) text_format(out, "\n%*s", 2 * depth + 2, "");
        if (node->kind == DOC_MAP) {
            doc_write_quoted(out, doc_key(node, i));
            text_add(out, ": ");
        }
        write_node(out, node->items[i], depth + 1);
    }
    if (is_block) text_format(out, "\n%*s", 2 * depth, "");
    text_add(out, node->kind == DOC_MAP ? "}" : "]");
}

void doc_write_json(text *out, const doc_node *root) {
    write_node(out, root, 0);
    text_add(out, "\n");
}
