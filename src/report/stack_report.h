/* The ranks' stacks, as a run's report and `rftop stacks` both give them. */
#ifndef RFTOP_REPORT_STACK_REPORT_H
#define RFTOP_REPORT_STACK_REPORT_H

#include "report/report.h"

/* What `rftop stacks` prints: text, Markdown or JSON. */
void report_write_stacks(FILE *out, enum report_format format, const struct report_subject *subject);

#endif
