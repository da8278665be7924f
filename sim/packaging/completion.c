/* Each shell completes commands, options and formats, and otherwise file names. */
#include <stdio.h>
#include <string.h>

#include "packaging/describe.h"

static void print_formats(const command *which) {
    const char *names[MOST_FORMATS];
    size_t count = command_formats(which, names);
    for (size_t i = 0; i < count; i++) printf("%s%s", i ? " " : "", names[i]);
}

static bool takes_path(const command_option *option) {
    const char *value = option->value ? option->value : "";
    return strcmp(value, "FILE") == 0 || strcmp(value, "DIR") == 0 || strcmp(value, "RUBRIC") == 0;
}

/* One line inside single quotes, with a backslash before each of the `special` characters. */
static void print_quoted(const char *words, const char *special) {
    for (; *words; words++) {
        if (*words == '\'')
            printf("'\\''");
        else
            printf("%s%c", strchr(special, *words) ? "\\" : "", *words == '\n' ? ' ' : *words);
    }
}

static void print_bash_option(const command *which, const command_option *option) {
    (void)which;
    printf(" --%s", option->name);
}

void print_bash_completion(void) {
    puts("_retrysim() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    local options formats choices\n"
         "    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; command_at(i); i++) {
        printf("    %s) options='", command_at(i)->name);
        print_each_option(command_at(i), print_bash_option);
        printf("' formats='");
        print_formats(command_at(i));
        puts("' ;;");
    }
    printf("    esac\n"
           "    if ((COMP_CWORD == 1)); then\n"
           "        choices='--help --version");
    for (size_t i = 0; command_at(i); i++) printf(" %s", command_at(i)->name);
    puts("'\n"
         "    elif [[ $before == --format ]]; then\n"
         "        choices=$formats\n"
         "    elif [[ $word == -* ]]; then\n"
         "        choices=$options\n"
         "    fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _retrysim retrysim");
}

static void print_zsh_option(const command *which, const command_option *option) {
    printf("        '*--%s%s[", option->name, option->value ? "=" : "");
    print_quoted(option->help, "\\[]:");
    printf("]");
    if (picks_format(which, option)) {
        printf(":format:(");
        print_formats(which);
        printf(")");
    } else if (option->value) {
        printf(":");
        print_quoted(option->value, "\\:");
        printf(":%s", takes_path(option) ? "_files" : " ");
    }
    puts("' \\");
}

void print_zsh_completion(void) {
    puts("#compdef retrysim\n"
         "local -a subcommands=(");
    for (size_t i = 0; command_at(i); i++) {
        printf("    '%s:", command_at(i)->name);
        print_quoted(command_at(i)->summary, "\\");
        puts("'");
    }
    puts(")\n"
         "if ((CURRENT == 2)); then\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (size_t i = 0; command_at(i); i++) {
        printf("%s)\n    _arguments \\\n", command_at(i)->name);
        print_each_option(command_at(i), print_zsh_option);
        puts("        '*:file:_files' ;;");
    }
    puts("esac");
}

static void print_fish_description(const char *words) {
    printf(" -d '");
    print_quoted(words, "\\");
    puts("'");
}

static void print_fish_option(const command *which, const command_option *option) {
    printf("complete -c retrysim -n '__fish_seen_subcommand_from %s' -l %s", which->name,
           option->name);
    if (option_letter(option)) printf(" -s %c", option_letter(option));
    if (option->value) printf(takes_path(option) ? " -r" : " -x");
    if (picks_format(which, option)) {
        printf(" -a '");
        print_formats(which);
        printf("'");
    }
    print_fish_description(option->help);
}

void print_fish_completion(void) {
    for (size_t i = 0; command_at(i); i++) {
        printf("complete -c retrysim -n __fish_use_subcommand -f -a %s", command_at(i)->name);
        print_fish_description(command_at(i)->summary);
        print_each_option(command_at(i), print_fish_option);
    }
}
