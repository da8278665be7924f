#include "import/resilience4j_blocks.h"

#include <string.h>

#include "document/words.h"
#include "import/config.h"
#include "import/notes.h"

/* No module has nearly as many settings. What is beyond is left for the sweep. */
enum { MOST_SETTINGS = 100 };

static const char *const module_names[MODULE_COUNT] = {
    "retry", "timelimiter", "circuitbreaker", "ratelimiter", "bulkhead", "thread-pool-bulkhead"};

typedef struct sorter {
    importer *in;
    resilience_config config;
    resilience_block **end_of_blocks;
    name_table properties; /* the one that holds, by path */
} sorter;

static bool is_one_of(const char *word, const char *const *words) {
    for (; *words; words++)
        if (word_equal(word, *words)) return true;
    return false;
}

static bool is_for_monitoring(const char *word) {
    static const char *const words[] = {"tags",
                                        "metrics",
                                        "micrometer",
                                        "registerHealthIndicator",
                                        "allowHealthIndicatorToFail",
                                        "eventConsumerBufferSize",
                                        "subscribeForEvents",
                                        "writableStackTraceEnabled",
                                        "contextPropagators",
                                        NULL};
    return is_one_of(word, words);
}

/* The next part of a dotted path. One in brackets may have dots of its own. */
static const char *next_part(importer *in, const char **path) {
    bool in_brackets = **path == '[';
    const char *start = *path + in_brackets;
    size_t length = strcspn(start, in_brackets ? "]" : ".[");
    *path = start + length + (in_brackets && start[length]);
    *path += **path == '.';
    return importer_format(in, "%.*s", (int)length, start);
}

static const char *label_of(importer *in, resilience_module module, bool is_instance,
                            const char *name) {
    return importer_format(in, "%s.%s.%s", module_names[module],
                           is_instance ? "instances" : "configs", name);
}

resilience_block *resilience_find(importer *in, const resilience_config *config,
                                  resilience_module module, bool is_instance, const char *name) {
    return table_get(&config->blocks_by_label, label_of(in, module, is_instance, name));
}

static resilience_block *open_block(sorter *job, resilience_block wanted, origin where) {
    importer *in = job->in;
    wanted.label = label_of(in, wanted.module, wanted.is_instance, wanted.name);
    resilience_block *block = table_get(&job->config.blocks_by_label, wanted.label);
    if (block) return block;
    wanted.settings = doc_from(doc_map(in->memory), where);
    block = wanted.settings ? ARENA_NEW(in->memory, resilience_block, 1) : NULL;
    if (!block) return NULL;
    *block = wanted;
    table_put(in->memory, &job->config.blocks_by_label, block->label, block);
    *job->end_of_blocks = block;
    job->end_of_blocks = &block->next;
    return block;
}

static void put_setting(sorter *job, doc_node *settings, const char *name,
                        const spring_property *property) {
    importer *in = job->in;
    if (doc_count(settings) >= MOST_SETTINGS) return;
    config_mark(property->key, KEY_SETTLED);
    doc_node *value = spring_resolve(in, &job->properties, property->value);
    if (!value || value->kind == DOC_NULL) return;
    const doc_node *earlier = config_key(settings, name);
    if (earlier && !property->profile && earlier->where.file != value->where.file)
        note_about(in, earlier,
                   importer_format(in, "is replaced by %s:%u", value->where.file,
                                   property->key->where.line));
    if (earlier) doc_remove(settings, earlier->text);
    doc_add(in->memory, settings, doc_from(doc_text(in->memory, name), property->key->where),
            value);
}

static void sort_into_block(sorter *job, const spring_property *property, resilience_block wanted,
                            const char *path) {
    wanted.name = next_part(job->in, &path);
    resilience_block *block = *wanted.name ? open_block(job, wanted, property->key->where) : NULL;
    if (!block) return;
    job->in->scope = &block->notes;
    const char *rest = path;
    if (*path && !is_for_monitoring(next_part(job->in, &rest)))
        put_setting(job, block->settings, path, property);
    else if (*path || !property->value->text)
        config_mark(property->key, KEY_SETTLED);
}

static void sort_property(sorter *job, const spring_property *property) {
    static const char *const instances[] = {"instances", "backends", "limiters", NULL};
    static const char *const orders[] = {"retryAspectOrder", "timeLimiterAspectOrder",
                                         "circuitBreakerAspectOrder", NULL};
    importer *in = job->in;
    const char *path = property->path;
    if (strcmp(next_part(in, &path), "resilience4j") != 0) return;
    const char *module_name = next_part(in, &path), *section = next_part(in, &path);
    resilience_block wanted = {.is_instance = is_one_of(section, instances)};
    while (wanted.module < MODULE_COUNT && !word_equal(module_name, module_names[wanted.module]))
        wanted.module++;
    in->scope = &in->general;
    if (is_for_monitoring(module_name) || is_for_monitoring(section))
        config_mark(property->key, KEY_SETTLED);
    else if (is_one_of(section, orders))
        put_setting(job, job->config.orders, section, property);
    else if (wanted.module < MODULE_COUNT && (wanted.is_instance || word_equal(section, "configs")))
        sort_into_block(job, property, wanted, path);
}

/* What always applies comes in the first round, and a profile's own in the second. */
static bool is_in_round(const spring_property *property, const char *profile, int round) {
    if (round == 0) return !property->profile;
    return profile && property->profile && strcmp(property->profile, profile) == 0;
}

resilience_config resilience_read(importer *in, const spring_property *properties,
                                  const char *profile) {
    sorter job = {.in = in, .end_of_blocks = &job.config.blocks};
    job.config.orders = doc_map(in->memory);
    for (int round = 0; round < 2; round++)
        for (const spring_property *each = properties; each; each = each->next)
            if (is_in_round(each, profile, round))
                table_put(in->memory, &job.properties, each->path, each);
    for (int round = 0; round < 2; round++)
        for (const spring_property *each = properties; each; each = each->next)
            if (is_in_round(each, profile, round)) sort_property(&job, each);
    return job.config;
}

static resilience_block *find_base(importer *in, const resilience_config *config,
                                   const resilience_block *block) {
    const char *name = config_text(in, block->settings, "baseConfig");
    resilience_block *base =
        resilience_find(in, config, block->module, false, name ? name : "default");
    if (name && !base) {
        nearest_word near = {.typed = name};
        for (const resilience_block *each = config->blocks; each; each = each->next)
            if (each->module == block->module && !each->is_instance)
                nearest_offer(&near, each->name);
        config_accept(in, block->settings, "baseConfig",
                      importer_format(in, "is not among the `configs` of `%s`%s",
                                      module_names[block->module], nearest_suggestion(&near).text));
    }
    return base == block && !name ? NULL : base;
}

resilience_layers resilience_inherit(importer *in, const resilience_config *config,
                                     resilience_block *block) {
    resilience_layers layers = {0};
    for (; block && in->found->status == RETRYSIM_OK; block = find_base(in, config, block)) {
        if (layers.count == MOST_LAYERS) {
            diagnose_error(in->found, block->settings->where,
                           "`baseConfig` goes round in a circle, or more than %d deep",
                           MOST_LAYERS);
            break;
        }
        layers.blocks[layers.count++] = block;
        block->is_used = true;
        notes_include(in, &block->notes);
    }
    return layers;
}

const doc_node *resilience_holder(const resilience_layers *layers, const char *key) {
    const doc_node *holder = NULL;
    for (size_t i = layers->count; i-- > 0;)
        if (config_get(layers->blocks[i]->settings, key)) holder = layers->blocks[i]->settings;
    return holder;
}
