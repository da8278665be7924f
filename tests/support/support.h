/* Shared by the unit tests. Each function fails the running cmocka test if it cannot do its job. */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "retrysim.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The caller frees what these return. `variant` may be NULL. */
retrysim_scenario *load_yaml(const char *yaml, const char *variant);
retrysim_report *run_yaml(const char *yaml, const char *variant);
char *report_as(const retrysim_report *report, retrysim_format format);

/* Fails with the messages unless `status` is RETRYSIM_OK. Clears them. */
void assert_succeeded(retrysim_status status, retrysim_messages *messages);

/* `expected` is JSON, with ' for ": "[42, 43]", "'unknown'", "null". */
void assert_path(const retrysim_report *report, const char *path, const char *expected);
void assert_path_between(const retrysim_report *report, const char *path, double least,
                         double most);

void assert_contains(const char *whole, const char *part);
void assert_lacks(const char *whole, const char *part);

#endif
