#include <stdio.h>
#include <string.h>

#include "packaging/describe.h"

/* Text that stays text in roff. An empty line starts a paragraph. */
static void print_roff(const char *words) {
    for (const char *next = words; *next; next++) {
        bool starts_line = next == words || next[-1] == '\n';
        if (starts_line && *next == '\n') printf(".PP");
        if (starts_line && *next == '.') printf("\\&");
        switch (*next) {
        case '-': printf("\\-"); break;
        case '\\': printf("\\e"); break;
        case '\'': printf("\\(aq"); break;
        case '`': printf("\\(ga"); break;
        default: putchar(*next);
        }
    }
}

static void print_lines(const char *words) {
    print_roff(words);
    if (!*words || words[strlen(words) - 1] != '\n') putchar('\n');
}

static void print_option(const command *which, const command_option *option) {
    puts(".TP");
    if (option_letter(option)) printf("\\fB\\-%c\\fR, ", option_letter(option));
    printf("\\fB\\-\\-");
    print_roff(option->name);
    if (option->value) {
        printf(" \\fI");
        print_roff(option->value);
    }
    puts("\\fR");
    print_lines(picks_format(which, option) ? list_formats(which).text : option->help);
}

static void print_command(const command *which) {
    printf(".SS retrysim %s ", which->name);
    print_lines(which->operands ? which->operands : "");
    print_lines(which->about ? which->about : which->summary);
    print_each_option(which, print_option);
    if (!which->examples) return;
    puts(".PP\n.EX");
    print_lines(which->examples);
    puts(".EE");
}

void print_man_page(void) {
    printf(".TH RETRYSIM 1 \"\" \"retrysim %s\"\n", retrysim_version());
    puts(".SH NAME\n"
         "retrysim \\- simulate retries, timeouts and partial failures\n"
         ".SH SYNOPSIS\n"
         "\\fBretrysim\\fR \\fICOMMAND\\fR [\\fIOPERAND\\fR]... [\\fIOPTION\\fR]...\n"
         ".br\n"
         "\\fBretrysim \\-\\-help\\fR | \\fB\\-\\-version\\fR\n"
         ".SH DESCRIPTION\n"
         "A scenario is a YAML file of services, their calls and the faults that they meet.\n"
         "retrysim plays it in virtual time, where the scenario and the seed decide everything.\n"
         "To begin:\n"
         ".PP\n.EX\nretrysim examples order\\-42 | retrysim run \\-\n.EE\n"
         ".SH COMMANDS");
    for (size_t i = 0; command_at(i); i++) print_command(command_at(i));
    puts(".SH EXIT STATUS\n"
         ".TP\n.B 0\nPassed.\n"
         ".TP\n.B 1\nA violation, or an expectation that does not hold.\n"
         ".TP\n.B 2\nBad usage or input.\n"
         ".TP\n.B 3\nStopped at a limit, with no verdict.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B NO_COLOR\nTurns colour off.\n"
         ".SH FILES\n"
         ".TP\n.I PREFIX/share/retrysim/schema.json\n"
         "The JSON Schema of scenarios, for editors.");
}
