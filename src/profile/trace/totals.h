/* Turns the accounts' rows into a trace's sorted tables. */
#ifndef RFTOP_PROFILE_TRACE_TOTALS_H
#define RFTOP_PROFILE_TRACE_TOTALS_H

#include "profile/trace/accounts.h"

/* Fills in the operations, processes and tracks of a trace whose span_us is set. The trace takes the accounts' strings,
 * and the accounts are then fit only to be freed. */
void totals_fill(struct trace *trace, struct accounts *accounts);

#endif
