/* Runs as a Chrome trace, with a process for each. */
#ifndef RFTOP_REPORT_CHROME_TRACE_H
#define RFTOP_REPORT_CHROME_TRACE_H

#include "report/report.h"

void chrome_trace_write(FILE *out, const struct report_subject *subjects, size_t count);

#endif
