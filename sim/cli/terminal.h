/* Standard error, the terminal and signals. command.h declares the parts that commands use. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include "retrysim.h"

/* Colour and width if `descriptor` is a terminal, and the defaults otherwise. */
retrysim_style terminal_style(int descriptor);

retrysim_sink error_sink(void);
void sink_format(retrysim_sink sink, const char *format, ...) __attribute__((format(printf, 2, 3)));

void clear_progress(void);
bool was_interrupted(void);

/* Names a half-written file to remove if a signal ends the process, or NULL for none. */
void remove_if_killed(const char *path);

#endif
