/* Istio's VirtualService and DestinationRule, with the defaults of Istio 1.24 and later. */
#include <string.h>

#include "document/values.h"
#include "import/call_keys.h"
#include "import/config.h"
#include "import/envoy_policy.h"
#include "import/kubernetes.h"
#include "import/notes.h"
#include "import/traffic_split.h"

#define DEFAULT_CONNECT_TIMEOUT (10 * SECOND)
#define DEFAULT_CONDITIONS NOT_SENT " UNAVAILABLE CANCELLED"
#define CLUSTER_DOMAIN ".svc.cluster.local"

enum { DEFAULT_RETRIES = 2, LONGEST_HOST = 253 };

/* What a DestinationRule, or one of its subsets, sets. */
typedef struct traffic_policy {
    envoy_upstream upstream;
    doc_node *max_retries, *retry_budget; /* the second replaces the first */
} traffic_policy;

typedef struct destination_rule {
    kubernetes_object object;
    const char *host;
    traffic_policy policy;
    name_table subsets; /* of traffic_policy */
    struct destination_rule *next;
} destination_rule;

typedef struct mesh {
    importer *in;
    name_table rules_by_host;
    destination_rule *rules, **end_of_rules;
} mesh;

typedef struct host_name {
    const char *space, *name;
} host_name;

/* A short host is a service of the namespace that names it. */
static host_name resolve_host(importer *in, const char *host, const char *space) {
    const char *dot = strchr(host, '.'), *domain = strstr(host, CLUSTER_DOMAIN);
    if (!dot && *host != '*') return (host_name){space, host};
    if (!domain || domain == dot || *host == '*') return (host_name){NULL, host};
    return (host_name){importer_format(in, "%.*s", (int)(domain - dot - 1), dot + 1),
                       importer_format(in, "%.*s", (int)(dot - host), host)};
}

static doc_node *read_outlier_detection(importer *in, const doc_node *detection) {
    uint32_t errors = config_count(in, detection, "consecutive5xxErrors", 5);
    uint32_t gateway_errors = config_count(in, detection, "consecutiveGatewayErrors", 0);
    if (errors && gateway_errors && gateway_errors < errors)
        note_setting(in, detection, "consecutive5xxErrors",
                     "is not modelled beside a lower `consecutiveGatewayErrors`");
    return envoy_eject(in, detection, errors, gateway_errors);
}

/* Each of a subset's blocks replaces that of its rule. */
static traffic_policy read_traffic_policy(importer *in, const doc_node *owner,
                                          traffic_policy policy) {
    note_scope *inherited = policy.upstream.notes;
    policy.upstream.notes = notes_open_scope(in);
    notes_include(in, inherited);
    const doc_node *traffic = config_map(in, owner, "trafficPolicy");
    const doc_node *pool = config_map(in, traffic, "connectionPool");
    if (pool) {
        policy.upstream.connect_timeout = config_limit(in, config_map(in, pool, "tcp"),
                                                       "connectTimeout", DEFAULT_CONNECT_TIMEOUT);
        uint32_t most = config_count(in, config_map(in, pool, "http"), "maxRetries", 0);
        policy.max_retries = most ? envoy_retry_budget(in, 0, most, "maxRetries") : NULL;
    }
    const doc_node *budget = config_map(in, traffic, "retryBudget");
    if (budget) {
        double percent = config_number(in, budget, "percent", 20, 100);
        policy.retry_budget = envoy_retry_budget(
            in, percent, config_count(in, budget, "minRetryConcurrency", 3), "retryBudget");
    }
    const doc_node *detection = config_map(in, traffic, "outlierDetection");
    if (detection) policy.upstream.eject = read_outlier_detection(in, detection);
    policy.upstream.retry_budget = policy.retry_budget ? policy.retry_budget : policy.max_retries;
    notes_sweep(in, traffic);
    return policy;
}

static void read_subsets(importer *in, destination_rule *rule) {
    const doc_node *subsets = config_maps(in, rule->object.spec, "subsets");
    for (uint32_t i = 0; i < doc_count(subsets); i++) {
        const char *name = config_text(in, subsets->items[i], "name");
        traffic_policy *policy = name ? ARENA_NEW(in->memory, traffic_policy, 1) : NULL;
        if (!policy) continue;
        *policy = read_traffic_policy(in, subsets->items[i], rule->policy);
        table_put(in->memory, &rule->subsets, name, policy);
    }
}

static void read_destination_rule(mesh *istio, const doc_node *document) {
    importer *in = istio->in;
    destination_rule *rule = ARENA_NEW(in->memory, destination_rule, 1);
    if (!rule) return;
    rule->object = kubernetes_read(in, document);
    rule->host = config_text(in, rule->object.spec, "host");
    if (!rule->host) {
        diagnose_error(in->found, document->where, "a DestinationRule needs `spec.host`");
        return;
    }
    host_name host = resolve_host(in, rule->host, rule->object.space);
    if (!kubernetes_put(in, &istio->rules_by_host, host.space, host.name, rule)) {
        in->scope = &in->general;
        note_setting(in, rule->object.spec, "host",
                     "has an earlier DestinationRule, which is used");
        return;
    }
    traffic_policy defaults = {.upstream.connect_timeout = DEFAULT_CONNECT_TIMEOUT};
    rule->policy = read_traffic_policy(in, rule->object.spec, defaults);
    read_subsets(in, rule);
    *istio->end_of_rules = rule;
    istio->end_of_rules = &rule->next;
}

/* The host's own rule, or else the one with the longest wildcard that fits it. */
static destination_rule *find_rule(mesh *istio, const char *written, const char *space) {
    importer *in = istio->in;
    if (!written || !istio->rules || strlen(written) > LONGEST_HOST) return NULL;
    host_name host = resolve_host(in, written, space);
    destination_rule *rule = kubernetes_get(in, &istio->rules_by_host, host.space, host.name);
    const char *suffix = strchr(written, '.');
    if (!suffix) suffix = importer_format(in, ".%s" CLUSTER_DOMAIN, space ? space : "default");
    for (; !rule && suffix && *suffix; suffix = strchr(suffix + 1, '.'))
        rule = kubernetes_get(in, &istio->rules_by_host, NULL, importer_format(in, "*%s", suffix));
    return rule ? rule : kubernetes_get(in, &istio->rules_by_host, NULL, "*");
}

static envoy_upstream find_upstream(mesh *istio, const doc_node *destination,
                                    const import_route *route) {
    destination_rule *rule = find_rule(istio, route->destination, route->space);
    if (!rule) return (envoy_upstream){.connect_timeout = DEFAULT_CONNECT_TIMEOUT};
    rule->policy.upstream.is_used = true;
    const char *name = config_text(istio->in, destination, "subset");
    traffic_policy *subset = name ? table_get(&rule->subsets, name) : NULL;
    if (subset) subset->upstream.is_used = true;
    return subset ? subset->upstream : rule->policy.upstream;
}

static envoy_retries read_retries(importer *in, const doc_node *entry) {
    const doc_node *policy = config_map(in, entry, "retries");
    envoy_retries retries = NO_ENVOY_RETRIES;
    retries.count = policy ? config_count(in, policy, "attempts", 0) : DEFAULT_RETRIES;
    retries.count_source = policy ? "Istio's `attempts`, which counts retries" : "the mesh default";
    if (!retries.count) {
        notes_sweep_all(in, policy, "retries", "has no effect unless `attempts` is above 0");
        config_settle(entry, "retries");
        return retries;
    }
    const doc_node *words = config_words(in, policy, "retryOn");
    retries.conditions = doc_list(in->memory);
    envoy_add_conditions(in, retries.conditions, words, true);
    if (!doc_count(words)) conditions_add(in, retries.conditions, DEFAULT_CONDITIONS);
    retries.per_try_key = config_key(policy, "perTryTimeout");
    retries.per_try = config_limit(in, policy, "perTryTimeout", 0);
    retries.base_interval = config_duration(in, policy, "backoff", 0);
    return retries;
}

static void write_call(importer *in, const doc_node *entry, envoy_upstream upstream,
                       doc_node *call) {
    envoy_route route = {.upstream = upstream, .retries = read_retries(in, entry)};
    route.timeout = config_limit(in, entry, "timeout", 0);
    route.timeout_source = "Istio's `timeout`, which covers all attempts";
    envoy_write_call(in, &route, call);
}

static const char *read_path(importer *in, const doc_node *entry) {
    const doc_node *match = doc_item(config_maps(in, entry, "match"), 0);
    return match ? doc_string(doc_item(config_map(in, match, "uri"), 0)) : "(catch-all)";
}

static void read_route(mesh *istio, const doc_node *entry, import_route named) {
    importer *in = istio->in;
    named.where = entry->where;
    named.own_name = config_text(in, entry, "name");
    import_route *route = importer_add_route(in, named);
    if (!route) return;
    const doc_node *target = traffic_split_heaviest(in, entry, "route");
    const doc_node *destination = config_map(in, target, "destination");
    route->destination = config_text(in, destination, "host");
    write_call(in, entry, find_upstream(istio, destination, route), route->call);
    note_setting(in, entry, "fault", "is not modelled; write it under the scenario's `faults`");
    notes_sweep(in, entry);
}

static void read_virtual_service(mesh *istio, const doc_node *document) {
    importer *in = istio->in;
    kubernetes_object service = kubernetes_read(in, document);
    import_route named = {.format = "istio", .space = service.space, .parent = service.name};
    const doc_node *entries = config_maps(in, service.spec, "http");
    for (uint32_t i = 0; i < doc_count(entries); i++) {
        const doc_node *entry = entries->items[i];
        if (config_key(entry, "redirect") || config_key(entry, "directResponse") ||
            config_key(entry, "delegate"))
            continue;
        named.position = importer_format(in, "http[%u]", i);
        named.path = entries->count > 1 || config_key(entry, "match") ? read_path(in, entry) : NULL;
        read_route(istio, entry, named);
    }
}

/* A host with no VirtualService still has the mesh's default route. */
static void add_default_route(importer *in, const destination_rule *rule) {
    import_route *route = importer_add_route(in, (import_route){.format = "istio",
                                                                .where = rule->object.where,
                                                                .space = rule->object.space,
                                                                .parent = rule->object.name,
                                                                .position = "(default route)",
                                                                .destination = rule->host});
    if (route) write_call(in, NULL, rule->policy.upstream, route->call);
}

static void note_unused_subsets(importer *in, const destination_rule *rule) {
    const doc_node *subsets = config_get(rule->object.spec, "subsets");
    notes_open_scope(in);
    for (uint32_t i = 0; i < doc_count(subsets); i++) {
        const char *name = doc_string(config_get(subsets->items[i], "name"));
        const traffic_policy *subset = name ? table_get(&rule->subsets, name) : NULL;
        if (subset && !subset->upstream.is_used)
            note_setting(in, subsets->items[i], "trafficPolicy",
                         "is not modelled: no imported route goes to this subset");
    }
}

void import_istio(importer *in, const doc_node *documents) {
    in->parse_duration = parse_duration;
    mesh istio = {.in = in, .end_of_rules = &istio.rules};
    for (uint32_t i = 0; i < doc_count(documents); i++)
        if (kubernetes_is(documents->items[i], "DestinationRule", "istio.io"))
            read_destination_rule(&istio, documents->items[i]);
    for (uint32_t i = 0; i < doc_count(documents); i++)
        if (kubernetes_is(documents->items[i], "VirtualService", "istio.io"))
            read_virtual_service(&istio, documents->items[i]);
    for (const destination_rule *rule = istio.rules; rule; rule = rule->next) {
        if (!rule->policy.upstream.is_used) add_default_route(in, rule);
        note_unused_subsets(in, rule);
    }
}
