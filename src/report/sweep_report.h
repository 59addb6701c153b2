/* A sweep's report: a row for each combination, the best, the grid or the plot, and what became of each point. */
#ifndef RFTOP_REPORT_SWEEP_REPORT_H
#define RFTOP_REPORT_SWEEP_REPORT_H

#include "report/report.h"
#include "store/sweep_record.h"

#define SWEEP_FORMAT_CHOICES "text json markdown csv"

/* In one of those formats. `driven` says whether some rftop is running it now. */
void sweep_report_write(FILE *out, enum report_format format, const struct sweep_record *record, bool driven);

#endif
