#include "packaging/describe.h"

#include <stdio.h>
#include <string.h>

void print_each_option(const command *which, option_printer *print) {
    command_option options[MOST_OPTIONS];
    size_t count = command_options(which, options);
    for (size_t i = 0; i < count; i++) print(which, &options[i]);
}

bool picks_format(const command *which, const command_option *option) {
    return which->formats && strcmp(option->name, "format") == 0;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } forms[] = {{"man", print_man_page},
                 {"bash", print_bash_completion},
                 {"zsh", print_zsh_completion},
                 {"fish", print_fish_completion}};
    for (size_t i = 0; count == 2 && i < sizeof forms / sizeof *forms; i++) {
        if (strcmp(arguments[1], forms[i].name) != 0) continue;
        forms[i].print();
        return fflush(stdout) != 0 || ferror(stdout);
    }
    (void)fputs("Usage: describe man|bash|zsh|fish\n", stderr);
    return EXIT_BAD_INPUT;
}
