/* Describes the command line on standard output, from its own tables of commands and options. */
#ifndef PACKAGING_DESCRIBE_H
#define PACKAGING_DESCRIBE_H

#include "cli/commands.h"

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
void print_fish_completion(void);

typedef void option_printer(const command *which, const command_option *option);
void print_each_option(const command *which, option_printer *print);

/* Whether the option is the --format that takes the command's list of formats. */
bool picks_format(const command *which, const command_option *option);

#endif
