#include "cli/commands.h"

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "cli/files.h"
#include "cli/terminal.h"

extern const command command_run, command_test, command_check, command_explain, command_compare,
    command_sweep, command_merge, command_tune, command_capacity, command_import, command_presets,
    command_examples, command_schema;

static const command *const commands[] = {
    &command_run,     &command_test,     &command_check,  &command_explain,  &command_compare,
    &command_sweep,   &command_merge,    &command_tune,   &command_capacity, &command_import,
    &command_presets, &command_examples, &command_schema,
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

/* In the order of retrysim_format, and then `events`. */
static const struct {
    const char *name, *ending;
} formats[MOST_FORMATS] = {
    {"text", ".txt"},    {"json", ".json"}, {"csv", ".csv"},
    {"markdown", ".md"}, {"html", ".html"}, {"mermaid", ".mmd"},
    {"perfetto", NULL},  {"junit", ".xml"}, {"events", ".jsonl"},
};

const command *command_at(size_t index) {
    return index < COMMAND_COUNT ? commands[index] : NULL;
}

size_t command_options(const command *which, command_option out[MOST_OPTIONS]) {
    const struct {
        bool applies;
        command_option option;
    } shared[] = {
        {which->shared & TAKES_VARIANT, {"variant", "NAME", "use this variant of the scenario"}},
        {which->shared & TAKES_SET,
         {"set", "PATH=VALUE", "change a setting; null removes it (may be repeated)"}},
        {which->shared & TAKES_SEED, {"seed", "N", "use this seed in place of the scenario's"}},
        {which->formats, {"format", "FORMAT", "the form of the output"}},
        {true, {"output", "FILE", "write to this file, which is replaced only when whole"}},
        {true, {"help", NULL, "show this help"}},
    };
    enum { SHARED_COUNT = sizeof shared / sizeof *shared };
    size_t count = 0;
    for (const command_option *own = which->options; own && own->name; own++) {
        assert(count + SHARED_COUNT < MOST_OPTIONS);
        out[count++] = *own;
    }
    for (size_t i = 0; i < SHARED_COUNT; i++)
        if (shared[i].applies) out[count++] = shared[i].option;
    return count;
}

char option_letter(const command_option *option) {
    if (strcmp(option->name, "output") == 0) return 'o';
    return strcmp(option->name, "help") == 0 ? 'h' : 0;
}

size_t command_formats(const command *which, const char *out[MOST_FORMATS]) {
    size_t count = 0;
    for (unsigned i = 0; i < MOST_FORMATS; i++)
        if (which->formats & 1U << i) out[count++] = formats[i].name;
    return count;
}

unsigned format_named(const char *name) {
    for (unsigned i = 0; i < MOST_FORMATS; i++)
        if (strcasecmp(name, formats[i].name) == 0 ||
            (formats[i].ending && strcasecmp(name, formats[i].ending + 1) == 0))
            return 1U << i;
    return 0;
}

unsigned format_of_file(const char *path) {
    const char *ending = strrchr(path, '.');
    for (unsigned i = 0; ending && i < MOST_FORMATS; i++)
        if (formats[i].ending && strcasecmp(ending, formats[i].ending) == 0) return 1U << i;
    return 0;
}

static const command *find_command(const char *name) {
    const char *names[COMMAND_COUNT];
    size_t count = 0;
    for (const command *next; (next = command_at(count)); names[count++] = next->name)
        if (strcmp(name, next->name) == 0) return next;
    const char *nearest = retrysim_nearest(name, names, count);
    if (nearest)
        complain("`%s` is not a command; did you mean `%s`?", name, nearest);
    else if (strchr(name, '.') && name[0] != '-')
        complain("`%s` is not a command; to play a scenario, use `retrysim run FILE`", name);
    else
        complain("`%s` is not a command; `retrysim --help` lists them", name);
    return NULL;
}

static retrysim_status write_version(const void *context, retrysim_sink sink) {
    (void)context;
    sink_format(sink, "retrysim %s\n", retrysim_version());
    return RETRYSIM_OK;
}

static int print(output_writer *write, const void *context) {
    invocation call = {.failure = EXIT_BAD_INPUT};
    return write_output(&call, NULL, write, context) ? 0 : call.failure;
}

static int print_help(const char *name) {
    if (!name) return print(write_overview, NULL);
    const command *which = find_command(name);
    return which ? print(write_command_help, which) : EXIT_BAD_INPUT;
}

static int invoke(const command *which, int count, char **arguments) {
    invocation call = {.command = which, .failure = EXIT_BAD_INPUT};
    int status;
    if (!invocation_parse(&call, count, arguments))
        status = call.failure;
    else if (option_given(&call, "help"))
        status = print(write_command_help, which);
    else
        status = output_is_possible(call.output_path) ? which->run(&call) : call.failure;
    clear_progress();
    forget_inputs();
    invocation_free(&call);
    return status;
}

int run_command_line(int count, char **arguments) {
    /* A write then fails with an error that we can act on. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (count < 2) {
        write_overview(NULL, error_sink());
        return EXIT_BAD_INPUT;
    }
    const char *first = arguments[1];
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0)
        return print(write_version, NULL);
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return print_help(arguments[2]);
    const command *which = find_command(first);
    return which ? invoke(which, count - 1, arguments + 1) : EXIT_BAD_INPUT;
}
