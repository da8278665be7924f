/* A run's JSON as text, Markdown or CSV. */
#ifndef REPORT_RUN_TEXT_H
#define REPORT_RUN_TEXT_H

#include "report/report.h"

report_writer run_write;

/* The figures, sparklines and recovery of a workload. */
void workload_write_summary(const json_t *document, retrysim_style style, text *out);

/* A line for each of `faults` that had to fire and did not. */
void run_write_unfired(const json_t *faults, retrysim_style style, unsigned indent, text *out);

#endif
