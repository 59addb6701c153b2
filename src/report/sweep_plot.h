/* The objective against a sweep's one numeric key, drawn in ASCII so that it can be pasted anywhere. */
#ifndef RFTOP_REPORT_SWEEP_PLOT_H
#define RFTOP_REPORT_SWEEP_PLOT_H

#include "report/sweep_results.h"

/* Lines, for the caller to free. NULL unless there is one key, its values are numbers with one unit, and two of them
 * have a figure. */
char *sweep_plot(const struct sweep_results *results);

#endif
