/* What Envoy does with a request, whether its own configuration or Istio's told it to. */
#ifndef IMPORT_ENVOY_POLICY_H
#define IMPORT_ENVOY_POLICY_H

#include "import/importer.h"

typedef struct envoy_retries {
    uint32_t count;
    const char *count_source; /* the name of the setting, for a remark */
    doc_node *conditions;
    const doc_node *per_try_key;       /* NULL if there is none */
    nanos per_try, per_try_idle;       /* TIME_NEVER for none */
    nanos base_interval, max_interval; /* 0 for the defaults */
    doc_node *methods, *retry_after;   /* as call keys; NULL for none */
    note_scope *notes;
} envoy_retries;

#define NO_ENVOY_RETRIES ((envoy_retries){.per_try = TIME_NEVER, .per_try_idle = TIME_NEVER})

/* A cluster, or what a DestinationRule makes of one. */
typedef struct envoy_upstream {
    nanos connect_timeout;
    doc_node *retry_budget, *eject; /* as call keys; NULL for none */
    note_scope *notes;
    bool is_used;
} envoy_upstream;

typedef struct envoy_route {
    nanos timeout; /* TIME_NEVER for none */
    const char *timeout_source;
    bool hedges;
    envoy_retries retries;
    envoy_upstream upstream;
} envoy_route;

/* Adds what the names in a `retry_on` stand for. Numbers count only `with_statuses`. */
void envoy_add_conditions(importer *in, doc_node *conditions, const doc_node *words,
                          bool with_statuses);

/* A `retry_budget` of `percent` of the open requests, and at least `least`. NULL for no limit. */
doc_node *envoy_retry_budget(importer *in, double percent, uint32_t least, const char *source);

/* An `eject` from outlier detection that counts `errors` 5xx replies or `gateway_errors` of 502 to
 * 504 in a row, each 0 for off. NULL if both are. */
doc_node *envoy_eject(importer *in, const doc_node *detection, uint32_t errors,
                      uint32_t gateway_errors);

/* Writes the call keys, and brings the notes of the parts into the current scope. */
void envoy_write_call(importer *in, const envoy_route *route, doc_node *call);

#endif
