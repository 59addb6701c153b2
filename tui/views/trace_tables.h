/* A summed trace as two tables: its scopes (the whole, each process and each thread), and one scope's operations. */
#ifndef RFTOP_TUI_VIEWS_TRACE_TABLES_H
#define RFTOP_TUI_VIEWS_TRACE_TABLES_H

#include "report/trace_report.h"
#include "tui/widgets/table.h"

/* It borrows the trace. */
struct trace_scope {
    char *name; /* owned */
    int depth;  /* 0 for the whole, 1 for a process, 2 for a thread */
    const trace_ops *ops;
    double spans, self_us; /* of all its operations */
    double busy_percent;   /* NAN but for a thread */
};
typedef VEC(struct trace_scope) trace_scopes;

/* The whole comes first. */
trace_scopes trace_scopes_of(const struct trace *trace);
void trace_scopes_free(trace_scopes *scopes);

struct table_source trace_scope_table(const trace_scopes *scopes);
struct table_source trace_op_table(const trace_scopes *scopes, size_t scope);

#endif
