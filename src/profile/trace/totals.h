/* Turns a ledger's rows into a trace's sorted tables. */
#ifndef RFTOP_PROFILE_TRACE_TOTALS_H
#define RFTOP_PROFILE_TRACE_TOTALS_H

#include "profile/trace/ledger.h"

/* Fills in the operations, processes and tracks of a trace whose span_us is set. The trace takes the ledger's strings,
 * and the ledger is then fit only to be freed. */
void totals_fill(struct trace *trace, struct ledger *ledger);

#endif
