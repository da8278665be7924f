#include "document/document.h"

#include <inttypes.h>
#include <string.h>

#include "document/values.h"
#include "document/words.h"

enum { LONGEST_QUOTE = 60 };

static doc_node *new_node(arena *memory, doc_kind kind) {
    doc_node *node = ARENA_NEW(memory, doc_node, 1);
    if (node) node->kind = kind;
    return node;
}

doc_node *doc_null(arena *memory) {
    return new_node(memory, DOC_NULL);
}

doc_node *doc_list(arena *memory) {
    return new_node(memory, DOC_LIST);
}

doc_node *doc_map(arena *memory) {
    return new_node(memory, DOC_MAP);
}

doc_node *doc_plain(arena *memory, const char *string) {
    doc_node *node = string ? new_node(memory, DOC_SCALAR) : NULL;
    if (node) node->text = arena_string(memory, string);
    return node && node->text ? node : NULL;
}

doc_node *doc_text(arena *memory, const char *string) {
    doc_node *node = doc_plain(memory, string);
    if (node) node->is_text = true;
    return node;
}

doc_node *doc_bool(arena *memory, bool value) {
    return doc_plain(memory, value ? "true" : "false");
}

doc_node *doc_integer(arena *memory, int64_t value) {
    return doc_plain(memory, arena_format(memory, "%" PRId64, value));
}

doc_node *doc_number(arena *memory, double value) {
    return doc_plain(memory, format_number(value).text);
}

doc_node *doc_duration(arena *memory, nanos value) {
    return doc_plain(memory, format_duration(value).text);
}

static const char *copy_string(arena *memory, const char *string) {
    return string ? arena_string(memory, string) : NULL;
}

doc_node *doc_comment(arena *memory, doc_node *node, const char *comment) {
    if (node) node->comment = copy_string(memory, comment);
    return node;
}

doc_node *doc_remark(arena *memory, doc_node *node, const char *remark) {
    if (node) node->remark = copy_string(memory, remark);
    return node;
}

doc_node *doc_from(doc_node *node, origin where) {
    if (node) node->where = where;
    return node;
}

/* Gives the node arrays of its own. */
static bool resize(arena *memory, doc_node *parent, uint32_t capacity) {
    bool is_map = parent->kind == DOC_MAP;
    doc_node **items = ARENA_NEW(memory, doc_node *, (size_t)capacity * (is_map ? 2 : 1));
    if (!items) return false;
    for (uint32_t i = 0; i < parent->count; i++) {
        items[i] = parent->items[i];
        if (is_map) items[capacity + i] = parent->keys[i];
    }
    parent->items = items;
    parent->keys = is_map ? items + capacity : NULL;
    parent->capacity = capacity;
    return true;
}

static bool make_room(arena *memory, doc_node *parent) {
    return parent->count < parent->capacity || resize(memory, parent, 2 * parent->count + 2);
}

doc_node *doc_append(arena *memory, doc_node *list, doc_node *value) {
    if (!doc_is(list, DOC_LIST) || !value || !make_room(memory, list)) return NULL;
    return list->items[list->count++] = value;
}

doc_node *doc_add(arena *memory, doc_node *map, doc_node *key, doc_node *value) {
    if (!doc_is(map, DOC_MAP) || !key || !value || !make_room(memory, map)) return NULL;
    map->keys[map->count] = key;
    return map->items[map->count++] = value;
}

doc_node *doc_put(arena *memory, doc_node *map, const char *key, doc_node *value) {
    if (!doc_is(map, DOC_MAP) || !key || !value) return NULL;
    uint32_t index = doc_find(map, key);
    if (index < map->count) return map->items[index] = value;
    return doc_add(memory, map, doc_from(doc_text(memory, key), value->where), value);
}

void doc_remove_item(doc_node *parent, uint32_t index) {
    if (index >= doc_count(parent)) return;
    size_t bytes = (--parent->count - index) * sizeof(doc_node *);
    memmove(parent->items + index, parent->items + index + 1, bytes);
    if (parent->keys) memmove(parent->keys + index, parent->keys + index + 1, bytes);
}

void doc_remove(doc_node *map, const char *key) {
    doc_remove_item(map, doc_find(map, key));
}

doc_node *doc_copy_shallow(arena *memory, const doc_node *node) {
    doc_node *copy = node ? ARENA_NEW(memory, doc_node, 1) : NULL;
    if (!copy) return NULL;
    *copy = *node;
    return !copy->capacity || resize(memory, copy, copy->count) ? copy : NULL;
}

doc_node *doc_copy_structure(arena *memory, const doc_node *node) {
    if (!doc_is(node, DOC_LIST) && !doc_is(node, DOC_MAP)) return (doc_node *)node;
    doc_node *copy = doc_copy_shallow(memory, node);
    for (uint32_t i = 0; i < doc_count(copy); i++) {
        copy->items[i] = doc_copy_structure(memory, node->items[i]);
        if (!copy->items[i]) return NULL;
    }
    return copy;
}

/* Neighbouring nodes come from one file, whose name is then copied once. */
typedef struct copier {
    arena *memory;
    const char *file, *file_copy;
} copier;

static doc_node *copy_tree(copier *job, const doc_node *node) {
    doc_node *copy = doc_copy_shallow(job->memory, node);
    if (!copy) return NULL;
    if (node->where.file != job->file) {
        job->file = node->where.file;
        job->file_copy = copy_string(job->memory, job->file);
    }
    copy->where.file = job->file_copy;
    copy->text = copy_string(job->memory, node->text);
    copy->comment = copy_string(job->memory, node->comment);
    copy->remark = copy_string(job->memory, node->remark);
    for (uint32_t i = 0; i < node->count; i++) {
        if (node->keys) copy->keys[i] = copy_tree(job, node->keys[i]);
        copy->items[i] = copy_tree(job, node->items[i]);
    }
    return job->memory->failed ? NULL : copy;
}

doc_node *doc_copy(arena *memory, const doc_node *node) {
    return copy_tree(&(copier){.memory = memory}, node);
}

const char *doc_key(const doc_node *map, uint32_t index) {
    return doc_is(map, DOC_MAP) && index < map->count ? map->keys[index]->text : NULL;
}

uint32_t doc_find(const doc_node *map, const char *key) {
    for (uint32_t i = 0; doc_is(map, DOC_MAP) && i < map->count; i++)
        if (strcmp(map->keys[i]->text, key) == 0) return i;
    return doc_count(map);
}

doc_node *doc_get(const doc_node *map, const char *key) {
    return doc_item(map, doc_find(map, key));
}

doc_node *doc_get_word(const doc_node *map, const char *key) {
    for (uint32_t i = 0; doc_key(map, i); i++)
        if (word_equal(doc_key(map, i), key)) return map->items[i];
    return NULL;
}

size_t doc_path_prefix(const char *path, const char *name) {
    size_t length = strlen(name);
    return strncmp(path, name, length) == 0 && (!path[length] || path[length] == '.') ? length : 0;
}

uint32_t doc_path_child(const doc_node *parent, const char *path, size_t *length) {
    uint32_t found = doc_count(parent);
    *length = 0;
    if (doc_is(parent, DOC_LIST)) {
        uint64_t index = 0;
        for (; path[*length] >= '0' && path[*length] <= '9' && index < found; ++*length)
            index = index * 10 + (uint64_t)(path[*length] - '0');
        if (*length && *length == strcspn(path, ".") && index < found) return (uint32_t)index;
        *length = 0;
    }
    for (uint32_t i = 0; doc_key(parent, i); i++) {
        size_t matched = doc_path_prefix(path, doc_key(parent, i));
        if (matched <= *length) continue;
        *length = matched;
        found = i;
    }
    return found;
}

doc_node *doc_at(const doc_node *root, const char *path) {
    for (size_t length;; path += length + 1) {
        doc_node *child = doc_item(root, doc_path_child(root, path, &length));
        if (!child || !path[length]) return child;
        root = child;
    }
}

doc_node *doc_put_at(arena *memory, doc_node *root, const char *path, doc_node *value) {
    for (size_t length; root && value; path += length + 1) {
        uint32_t index = doc_path_child(root, path, &length);
        if (index == root->count) {
            length = strcspn(path, ".");
            if (!doc_put(memory, root, arena_copy(memory, path, length), doc_map(memory))) break;
        }
        if (!path[length]) return root->items[index] = value;
        root = root->items[index];
    }
    return NULL;
}

const char *doc_describe(arena *memory, const doc_node *node) {
    if (doc_is(node, DOC_LIST)) return "a list";
    if (doc_is(node, DOC_MAP)) return "a mapping";
    if (!doc_string(node)) return "nothing";
    size_t length = strcspn(node->text, "\r\n");
    if (length > LONGEST_QUOTE) length = LONGEST_QUOTE;
    while (length && (node->text[length] & 0xC0) == 0x80) length--;
    const char *quoted =
        arena_format(memory, "`%.*s%s`", (int)length, node->text, node->text[length] ? "..." : "");
    return quoted ? quoted : "the value";
}

const char *doc_join(arena *memory, const doc_node *list, const char *last) {
    const char *joined = "";
    for (uint32_t i = 0; joined && i < doc_count(list); i++) {
        const char *between = i + 1 == list->count ? last : ", ";
        joined = arena_format(memory, "%s%s%s", joined, i ? between : "", list->items[i]->text);
    }
    return joined ? joined : "";
}
