#include "import/route_names.h"

#include <string.h>

#include "core/text.h"
#include "document/words.h"

enum { LONGEST_PLAIN_NAME = 60, MOST_LISTED = 12 };

/* A closer name beats a looser one. */
enum { BY_OWN_NAME, BY_CONTEXT, BY_STEP, CLOSENESS_COUNT };

typedef struct namesake {
    import_route *route;
    struct namesake *next, *last; /* `last` is kept in the first only */
} namesake;

static bool is_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

const char *plain_name(importer *in, const char *string) {
    char name[LONGEST_PLAIN_NAME + 1] = "";
    size_t length = 0;
    for (; *string && length < LONGEST_PLAIN_NAME; string++) {
        if (is_letter(*string) || (*string >= '0' && *string <= '9') || *string == '_')
            name[length++] = *string;
        else if (length && name[length - 1] != '-')
            name[length++] = '-';
    }
    if (length && name[length - 1] == '-') name[length - 1] = '\0';
    /* A leading digit could be taken for an index, and `x-` for a key to ignore. */
    bool is_fit = is_letter(name[0]) && strncmp(name, "x-", 2) != 0;
    return importer_format(in, "%s%s", is_fit ? "" : length ? "to-" : "any", name);
}

const char *unique_name(importer *in, name_table *taken, const char *name, bool is_numbered) {
    uint32_t *last_number = table_get(taken, name);
    if (!last_number) {
        last_number = ARENA_NEW(in->memory, uint32_t, 1);
        if (!last_number || !table_put(in->memory, taken, name, last_number)) return name;
        if (!is_numbered) return name;
    }
    const char *numbered;
    do numbered = importer_format(in, "%s-%u", name, ++*last_number);
    while (table_get(taken, numbered) && !in->memory->failed);
    table_put(in->memory, taken, numbered, ARENA_NEW(in->memory, uint32_t, 1));
    return numbered;
}

static void add_namesake(importer *in, name_table *table, const char *name, import_route *route) {
    namesake *first = name ? table_get(table, name) : NULL;
    if (!name || (first && first->last->route == route)) return;
    namesake *added = ARENA_NEW(in->memory, namesake, 1);
    if (!added) return;
    *added = (namesake){.route = route, .last = added};
    if (first)
        first->last = first->last->next = added;
    else
        table_put(in->memory, table, name, added);
}

/* Either part alone if the other is NULL. */
static const char *join(importer *in, const char *left, const char *glue, const char *right) {
    return left && right ? importer_format(in, "%.256s%s%s", left, glue, right)
           : left        ? left
                         : right;
}

static void index_route(importer *in, import_route *route) {
    name_table *own = &in->routes_by_name[BY_OWN_NAME], *context = &in->routes_by_name[BY_CONTEXT];
    const char *place = route->position ? join(in, route->parent, " ", route->position) : NULL;
    const char *parent_in_space = join(in, route->space, "/", route->parent);
    if (!route->name)
        route->name = join(in, place, " ", route->own_name ? route->own_name : route->path);
    add_namesake(in, own, route->name, route);
    add_namesake(in, own, route->own_name, route);
    add_namesake(in, own, place, route);
    if (place) add_namesake(in, own, join(in, place, " ", route->path), route);
    if (route->own_name) {
        add_namesake(in, own, join(in, route->parent, "/", route->own_name), route);
        add_namesake(in, own, join(in, parent_in_space, "/", route->own_name), route);
    }
    add_namesake(in, context, route->parent, route);
    add_namesake(in, context, parent_in_space, route);
    add_namesake(in, context, route->path, route);
}

static const char *step_stem(importer *in, const import_route *route) {
    if (route->own_name) return plain_name(in, route->own_name);
    const char *stem = join(in, route->parent, "-", route->path);
    return plain_name(in, stem ? stem : "");
}

static bool is_shared(const name_table *table, const char *name) {
    const namesake *first = table_get(table, name);
    return first && first->next;
}

void routes_name(importer *in) {
    name_table stems = {0}, steps = {0};
    for (import_route *route = in->routes; route; route = route->next) {
        index_route(in, route);
        route->step = step_stem(in, route);
        add_namesake(in, &stems, route->step, route);
    }
    for (import_route *route = in->routes; route; route = route->next) {
        route->step = unique_name(in, &steps, route->step, is_shared(&stems, route->step));
        add_namesake(in, &in->routes_by_name[BY_STEP], route->step, route);
        if (!is_shared(&in->routes_by_name[BY_OWN_NAME], route->name)) continue;
        route->name = importer_format(in, "%s (%s)", route->name, route->step);
        add_namesake(in, &in->routes_by_name[BY_OWN_NAME], route->name, route);
    }
}

static const namesake *look_up(const importer *in, const char *name) {
    const namesake *found = NULL;
    for (int closeness = 0; !found && closeness < CLOSENESS_COUNT; closeness++)
        found = table_get(&in->routes_by_name[closeness], name);
    return found;
}

/* A gRPC method with no entry of its own has its service's, or else the default one. */
static const namesake *look_up_grpc(importer *in, const char *method) {
    method += *method == '/';
    const char *slash = strchr(method, '/');
    if (!slash) return NULL;
    const char *names[] = {method, importer_format(in, "%.*s/*", (int)(slash - method), method),
                           "*/*"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const namesake *found = table_get(&in->routes_by_name[BY_OWN_NAME], names[i]);
        if (found && strcmp(found->route->format, "grpc") == 0) return found;
    }
    return NULL;
}

/* The routes of `among`, or all if that is NULL. */
static const char *list_routes(importer *in, const namesake *among) {
    text list = {0};
    size_t count = 0;
    for (const import_route *route = among ? among->route : in->routes; route; count++) {
        if (count == MOST_LISTED) {
            text_add(&list, " and more");
            break;
        }
        text_format(&list, "%s`%.200s`", count ? ", " : "", route->name);
        route = !among ? route->next : (among = among->next) ? among->route : NULL;
    }
    const char *listed = importer_format(in, "%s", text_string(&list));
    if (text_finish(&list) != RETRYSIM_OK) diagnose_no_memory(in->found);
    return listed;
}

static void refuse_unknown(importer *in, const char *wanted, origin where) {
    nearest_word near = {.typed = wanted};
    for (const import_route *route = in->routes; route; route = route->next) {
        const char *names[] = {route->own_name, route->parent, route->path, route->name};
        for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
            if (names[i]) nearest_offer(&near, names[i]);
    }
    diagnose_error(in->found, where, "no route is called `%.200s`%s The routes are %s", wanted,
                   near.best ? nearest_suggestion(&near).text : ".", list_routes(in, NULL));
}

import_route *routes_find(importer *in, const char *wanted, origin where) {
    if (!wanted) {
        if (!in->routes->next) return in->routes;
        diagnose_error(in->found, where, "`route` must name one of %s", list_routes(in, NULL));
        return NULL;
    }
    const namesake *found = look_up(in, wanted);
    if (!found) found = look_up_grpc(in, wanted);
    if (found && !found->next) return found->route;
    if (found)
        diagnose_error(in->found, where, "`%.200s` fits several routes; name one of %s", wanted,
                       list_routes(in, found));
    else
        refuse_unknown(in, wanted, where);
    return NULL;
}
