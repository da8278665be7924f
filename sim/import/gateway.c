/* Gateway API routes and retry constraints, and the Services that Linkerd reads with them. */
#include <string.h>

#include "document/values.h"
#include "import/call_keys.h"
#include "import/config.h"
#include "import/kubernetes.h"
#include "import/linkerd.h"
#include "import/notes.h"
#include "import/traffic_split.h"

#define GATEWAY_GROUP "gateway.networking."

enum { ASSUMED_RETRIES = 2 };

typedef struct annotated_service {
    kubernetes_object object;
    linkerd_policy policy;
    bool has_routes;
    struct annotated_service *next;
} annotated_service;

typedef struct gateway {
    importer *in;
    name_table services_by_name;
    annotated_service *services, **end_of_services;
    name_table retry_budgets; /* by backend */
} gateway;

static void read_service(gateway *cluster, const doc_node *document) {
    importer *in = cluster->in;
    annotated_service *service = ARENA_NEW(in->memory, annotated_service, 1);
    if (!service) return;
    service->object = kubernetes_read(in, document);
    service->policy = linkerd_read(in, service->object.annotations, NULL);
    if (!service->policy.has_retries && !service->policy.has_timeouts) return;
    kubernetes_put(in, &cluster->services_by_name, service->object.space, service->object.name,
                   service);
    *cluster->end_of_services = service;
    cluster->end_of_services = &service->next;
}

static void read_retry_constraint(gateway *cluster, const doc_node *document) {
    importer *in = cluster->in;
    kubernetes_object policy = kubernetes_read(in, document);
    const doc_node *constraint = config_map(in, policy.spec, "retryConstraint");
    if (!constraint) return;
    const doc_node *share = config_map(in, constraint, "budget");
    const doc_node *least = config_map(in, constraint, "minRetryRate");
    doc_node *budget = doc_remark(in->memory, doc_map(in->memory), "retryConstraint");
    keys_percent(in, budget, "ratio", config_number(in, share, "percent", 20, 100));
    keys_duration(in, budget, "window", config_limit(in, share, "interval", 10 * SECOND));
    uint32_t count = config_count(in, least, "count", 10);
    nanos period = config_duration(in, least, "interval", 0);
    keys_word(in, budget, "min_rate",
              importer_format(in, "%u/%s", count, period ? format_duration(period).text : "s"));
    const doc_node *targets = config_maps(in, policy.spec, "targetRefs");
    for (uint32_t i = 0; i < doc_count(targets); i++) {
        const char *name = config_text(in, targets->items[i], "name");
        if (name) kubernetes_put(in, &cluster->retry_budgets, policy.space, name, budget);
    }
}

static void read_retry(gateway *cluster, const doc_node *rule, const import_route *route) {
    importer *in = cluster->in;
    const doc_node *retry = config_map(in, rule, "retry");
    if (!retry) return;
    bool is_counted = config_key(retry, "attempts");
    if (!is_counted) {
        note_about(in, config_key(rule, "retry"),
                   "leaves `attempts` to the implementation; 2 retries are assumed");
        keys_assume(in, route->assumed, "attempts");
    }
    keys_retries(in, route->call, config_count(in, retry, "attempts", ASSUMED_RETRIES),
                 is_counted ? "`retry.attempts`, which counts retries" : "an assumption");
    doc_node *conditions = keys_words(in, route->call, "retry_on", NO_REPLY);
    const doc_node *codes = config_words(in, retry, "codes");
    for (uint32_t i = 0; i < doc_count(codes); i++)
        conditions_add_http(in, conditions, codes->items[i]);
    if (!config_key(retry, "backoff")) keys_assume(in, route->assumed, "backoff");
    doc_remark(in->memory,
               keys_duration(in, route->call, "backoff", config_duration(in, retry, "backoff", 0)),
               "the least wait; an implementation may wait longer");
    keys_word(in, route->call, "retry_after", "ignore");
    doc_put(in->memory, route->call, "retry_budget",
            kubernetes_get(in, &cluster->retry_budgets, route->space, route->destination));
}

/* A rule's own timeouts beat Linkerd's annotation, and Linkerd does not read a rule's `retry`. */
static void write_call(gateway *cluster, const doc_node *rule, const linkerd_policy *linkerd,
                       const import_route *route) {
    importer *in = cluster->in;
    keys_number(in, route->call, "attempts", 1);
    const doc_node *timeouts = config_map(in, rule, "timeouts");
    nanos limit = config_limit(in, timeouts, "request", linkerd->request_timeout);
    bool is_given = config_key(timeouts, "request");
    keys_deadline(in, route->call, limit, is_given ? "timeouts.request" : "timeout.linkerd.io");
    nanos timeout = config_limit(in, timeouts, "backendRequest", 0);
    doc_remark(in->memory, keys_duration(in, route->call, "timeout", timeout),
               "timeouts.backendRequest");
    if (linkerd->has_retries)
        note_setting(in, rule, "retry", "is not modelled beside Linkerd's retry annotations");
    else
        read_retry(cluster, rule, route);
    for (uint32_t i = 0; doc_key(linkerd->retries, i); i++)
        doc_put(in->memory, route->call, doc_key(linkerd->retries, i), linkerd->retries->items[i]);
    if (!is_given && !linkerd->has_retries && !linkerd->has_timeouts) {
        keys_assume(in, route->assumed, "budget");
        doc_comment(in->memory, doc_get(route->call, "attempts"),
                    "No timeouts.request: the implementation may have a `budget` of its own.");
    }
    keys_word(in, route->call, "cancel", "true");
    notes_include(in, linkerd->notes);
}

static const char *read_path(importer *in, const doc_node *rule) {
    const doc_node *match = doc_item(config_maps(in, rule, "matches"), 0);
    const char *path = config_text(in, config_map(in, match, "path"), "value");
    return path ? path : config_text(in, config_get(match, "method"), "method");
}

static annotated_service *find_parent(gateway *cluster, const kubernetes_object *object) {
    importer *in = cluster->in;
    const doc_node *parents = config_maps(in, object->spec, "parentRefs");
    for (uint32_t i = 0; i < doc_count(parents); i++) {
        const char *kind = config_text(in, parents->items[i], "kind");
        const char *space = config_text(in, parents->items[i], "namespace");
        annotated_service *service =
            kubernetes_get(in, &cluster->services_by_name, space ? space : object->space,
                           config_text(in, parents->items[i], "name"));
        if (service && kind && strcmp(kind, "Service") == 0) return service;
    }
    return NULL;
}

static void read_route(gateway *cluster, const doc_node *document) {
    importer *in = cluster->in;
    kubernetes_object object = kubernetes_read(in, document);
    annotated_service *parent = find_parent(cluster, &object);
    if (parent) parent->has_routes = true;
    linkerd_policy linkerd = linkerd_read(in, object.annotations, parent ? &parent->policy : NULL);
    const doc_node *rules = config_maps(in, object.spec, "rules");
    /* A route without rules has one that matches everything. */
    for (uint32_t i = 0; i < doc_count(rules) || i == 0; i++) {
        const doc_node *rule = doc_item(rules, i);
        import_route named = {.format = "gateway", .space = object.space, .parent = object.name};
        named.where = rule ? rule->where : object.where;
        named.position = importer_format(in, "rules[%u]", i);
        named.own_name = config_text(in, rule, "name");
        named.path = read_path(in, rule);
        import_route *route = importer_add_route(in, named);
        if (!route) return;
        route->destination =
            config_text(in, traffic_split_heaviest(in, rule, "backendRefs"), "name");
        if (!route->destination && parent) route->destination = parent->object.name;
        write_call(cluster, rule, &linkerd, route);
        notes_sweep(in, rule);
    }
}

static void add_default_route(gateway *cluster, const annotated_service *service) {
    import_route named = {.format = "gateway", .position = "(default route)"};
    named.where = service->object.where;
    named.space = service->object.space;
    named.parent = named.destination = service->object.name;
    const import_route *route = importer_add_route(cluster->in, named);
    if (route) write_call(cluster, NULL, &service->policy, route);
}

static bool is_route(const doc_node *document) {
    return kubernetes_is(document, "HTTPRoute", GATEWAY_GROUP) ||
           kubernetes_is(document, "HTTPRoute", "linkerd.io") ||
           kubernetes_is(document, "GRPCRoute", GATEWAY_GROUP);
}

void import_gateway(importer *in, const doc_node *documents) {
    in->parse_duration = parse_duration;
    gateway cluster = {.in = in, .end_of_services = &cluster.services};
    for (uint32_t i = 0; i < doc_count(documents); i++) {
        const doc_node *document = documents->items[i];
        if (kubernetes_is(document, "Service", "v1")) read_service(&cluster, document);
        if (kubernetes_is(document, "XBackendTrafficPolicy", GATEWAY_GROUP))
            read_retry_constraint(&cluster, document);
    }
    for (uint32_t i = 0; i < doc_count(documents); i++)
        if (is_route(documents->items[i])) read_route(&cluster, documents->items[i]);
    for (const annotated_service *service = cluster.services; service; service = service->next)
        if (!service->has_routes) add_default_route(&cluster, service);
}
