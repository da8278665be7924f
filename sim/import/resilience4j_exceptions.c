#include "import/resilience4j_exceptions.h"

#include <string.h>

#include "import/call_keys.h"
#include "import/config.h"
#include "import/notes.h"

enum {
    JAVA_NETWORK = JAVA_REFUSED | JAVA_RESET | JAVA_SOCKET_TIMEOUT,
    JAVA_STATUS = JAVA_4XX | JAVA_5XX,
};

/* 0 for a class that is not known. */
static unsigned failures_of(const char *class_name) {
    static const struct {
        const char *name;
        unsigned failures;
    } classes[] = {
        {"java.lang.Throwable", JAVA_ANY},
        {"java.lang.Exception", JAVA_ANY},
        {"java.lang.RuntimeException", JAVA_ANY & ~JAVA_TIME_LIMITER},
        {"java.io.IOException", JAVA_NETWORK},
        {"java.net.ConnectException", JAVA_REFUSED},
        {"java.net.SocketException", JAVA_REFUSED | JAVA_RESET},
        {"java.net.SocketTimeoutException", JAVA_SOCKET_TIMEOUT},
        {"java.net.http.HttpTimeoutException", JAVA_SOCKET_TIMEOUT},
        {"java.util.concurrent.TimeoutException", JAVA_TIME_LIMITER},
        {"io.github.resilience4j.circuitbreaker.CallNotPermittedException", JAVA_BREAKER_OPEN},
        {"org.springframework.web.client.RestClientException", JAVA_NETWORK | JAVA_STATUS},
        {"org.springframework.web.client.ResourceAccessException", JAVA_NETWORK},
        {"org.springframework.web.client.RestClientResponseException", JAVA_STATUS},
        {"org.springframework.web.client.HttpStatusCodeException", JAVA_STATUS},
        {"org.springframework.web.client.HttpClientErrorException", JAVA_4XX},
        {"org.springframework.web.client.HttpServerErrorException", JAVA_5XX},
        {"org.springframework.web.reactive.function.client.WebClientRequestException",
         JAVA_NETWORK},
        {"org.springframework.web.reactive.function.client.WebClientResponseException",
         JAVA_STATUS},
        {"feign.FeignException", JAVA_NETWORK | JAVA_STATUS},
        {"feign.FeignException$FeignClientException", JAVA_4XX},
        {"feign.FeignException$FeignServerException", JAVA_5XX},
        {"feign.RetryableException", JAVA_NETWORK},
    };
    for (size_t i = 0; i < sizeof classes / sizeof classes[0]; i++)
        if (strcmp(class_name, classes[i].name) == 0) return classes[i].failures;
    return 0;
}

/* An unknown class stands for `unknown`, and gets `words` as its note. */
static unsigned read_classes(importer *in, const doc_node *classes, unsigned unknown,
                             const char *words) {
    unsigned failures = 0;
    for (uint32_t i = 0; i < doc_count(classes); i++) {
        unsigned known = failures_of(classes->items[i]->text);
        if (!known) note_about(in, classes->items[i], words);
        failures |= known ? known : unknown;
    }
    return failures;
}

unsigned exceptions_read(importer *in, const resilience_layers *layers, const char *key,
                         const char *predicate_key) {
    const doc_node *counted = config_words(in, resilience_holder(layers, key), key);
    unsigned failures = read_classes(in, counted, JAVA_NETWORK | JAVA_STATUS,
                                     "is not modelled: it is taken for any failure of the client");
    const doc_node *with_predicate = resilience_holder(layers, predicate_key);
    note_setting(in, with_predicate, predicate_key, "is not modelled: it is taken as always true");
    if (!failures || with_predicate) failures = JAVA_ANY;
    const doc_node *ignored =
        config_words(in, resilience_holder(layers, "ignoreExceptions"), "ignoreExceptions");
    return failures & ~read_classes(in, ignored, 0, "is not modelled: it is taken as never thrown");
}

void exceptions_write(importer *in, doc_node *map, const char *key, unsigned failures,
                      bool has_time_limiter) {
    bool timeouts = failures & (has_time_limiter ? JAVA_TIME_LIMITER : JAVA_SOCKET_TIMEOUT);
    unsigned others = JAVA_REFUSED | JAVA_RESET | JAVA_STATUS;
    if (timeouts && (failures & others) == others) return;
    doc_node *conditions = keys_words(in, map, key, failures & JAVA_REFUSED ? "refused" : "");
    if (timeouts) conditions_add(in, conditions, "connect_timeout timeout");
    if (failures & JAVA_RESET) conditions_add(in, conditions, "reset");
    if (failures & JAVA_4XX) conditions_add(in, conditions, "4xx");
    if (failures & JAVA_5XX) conditions_add(in, conditions, "5xx");
}
