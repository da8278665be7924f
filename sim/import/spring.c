#include "import/spring.h"

#include <string.h>

#include "document/values.h"
#include "document/words.h"
#include "import/config.h"
#include "import/notes.h"

#define LIBRARY "resilience4j"

enum { LONGEST_PATH = 1000, MOST_PLACEHOLDERS = 8 };

typedef struct flattener {
    importer *in;
    spring_property **end;
    name_table indexed; /* this document's lists that are written as PATH[0], PATH[1], ... */
    const char *profile;
} flattener;

static bool is_of_library(const char *path) {
    size_t length = strlen(LIBRARY);
    return strncmp(path, LIBRARY, length) == 0 && (!path[length] || path[length] == '.');
}

bool spring_has_resilience4j(const doc_node *documents) {
    for (uint32_t i = 0; i < doc_count(documents); i++)
        for (uint32_t j = 0; doc_key(documents->items[i], j); j++)
            if (is_of_library(doc_key(documents->items[i], j))) return true;
    return false;
}

static void add_property(flattener *job, const char *path, doc_node *key, doc_node *value) {
    spring_property *property = ARENA_NEW(job->in->memory, spring_property, 1);
    if (!property || !value) return;
    *property = (spring_property){.path = path, .key = key, .value = value};
    *job->end = property;
    job->end = &property->next;
}

static void add_leaf(flattener *job, const char *path, doc_node *key, doc_node *value) {
    arena *memory = job->in->memory;
    if (word_equal(path, "spring.config.activate.on-profile") ||
        word_equal(path, "spring.profiles"))
        job->profile = doc_string(value->kind == DOC_LIST ? doc_item(value, 0) : value);
    const char *bracket = strrchr(path, '[');
    if (!bracket || strcmp(bracket + 1 + strspn(bracket + 1, "0123456789"), "]") != 0) {
        add_property(job, path, key, value);
        return;
    }
    path = importer_format(job->in, "%.*s", (int)(bracket - path), path);
    doc_node *list = table_get(&job->indexed, path);
    if (!list) {
        list = doc_from(doc_list(memory), value->where);
        table_put(memory, &job->indexed, path, list);
        add_property(job, path, key, list);
    } else if (is_of_library(path)) {
        config_mark(key, KEY_SETTLED);
    }
    if (value->text) doc_append(memory, list, value);
}

static void flatten_map(flattener *job, const char *prefix, const doc_node *map) {
    for (uint32_t i = 0; doc_key(map, i); i++) {
        const char *path = doc_key(map, i);
        if (prefix) path = importer_format(job->in, "%s.%s", prefix, path);
        if (strlen(path) > LONGEST_PATH) continue;
        if (!doc_key(map->items[i], 0)) {
            add_leaf(job, path, map->keys[i], map->items[i]);
            continue;
        }
        if (is_of_library(path)) config_mark(map->keys[i], KEY_READ);
        flatten_map(job, path, map->items[i]);
    }
}

spring_property *spring_flatten(importer *in, const doc_node *files) {
    spring_property *properties = NULL, **end = &properties;
    for (uint32_t i = 0; i < doc_count(files); i++)
        for (uint32_t j = 0; j < files->items[i]->count; j++) {
            flattener job = {.in = in, .end = end};
            flatten_map(&job, NULL, files->items[i]->items[j]);
            for (; *end; end = &(*end)->next) (*end)->profile = job.profile;
        }
    return properties;
}

/* Fills in the last placeholder, which is the innermost. NULL if nothing gives its value. */
static const char *fill_one(importer *in, const name_table *properties, const char *string,
                            bool *used_default) {
    const char *start = strstr(string, "${");
    for (const char *later; (later = strstr(start + 1, "${"));) start = later;
    const char *name = start + 2, *end = strchr(name, '}');
    if (!end || strlen(string) > LONGEST_PATH) return NULL;
    int name_length = (int)strcspn(name, ":}");
    const spring_property *source =
        table_get(properties, importer_format(in, "%.*s", name_length, name));
    const char *filling = source ? source->value->text : NULL;
    if (filling) {
        config_mark(source->key, KEY_SETTLED);
    } else if (name[name_length] == ':') {
        const char *fallback = name + name_length + 1;
        filling = importer_format(in, "%.*s", (int)(end - fallback), fallback);
        *used_default = true;
    } else {
        return NULL;
    }
    return importer_format(in, "%.*s%.*s%s", (int)(start - string), string, LONGEST_PATH, filling,
                           end + 1);
}

doc_node *spring_resolve(importer *in, const name_table *properties, doc_node *value) {
    const char *string = value->text;
    if (!string || !strstr(string, "${")) return value;
    bool used_default = false;
    for (int i = 0; string && strstr(string, "${"); i++)
        string = i < MOST_PLACEHOLDERS ? fill_one(in, properties, string, &used_default) : NULL;
    if (!string || !*string) {
        note_about(in, value, "has no value in these files, so its setting is left out");
        return NULL;
    }
    if (used_default) note_about(in, value, "is not set in these files, so its default is used");
    return doc_from(doc_text(in->memory, string), value->where);
}

const char *spring_parse_duration(const char *string, nanos *out) {
    char plain[64];
    if (!string || !strchr("Pp", *string) || !*string || strlen(string) >= sizeof plain)
        return parse_duration_in(string, MILLISECOND, out);
    /* Without its P and T, ISO 8601's P1DT2M3S is a duration as scenarios write it. */
    size_t length = 0;
    for (string++; *string; string++)
        if (!strchr("Tt", *string)) plain[length++] = *string;
    plain[length] = '\0';
    return parse_duration(plain, out);
}
