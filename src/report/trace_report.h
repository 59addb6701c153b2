/* What `rftop trace` prints, and the table of operations that the Trace view shares with it.
 * The caller checks the file for write errors. */
#ifndef RFTOP_REPORT_TRACE_REPORT_H
#define RFTOP_REPORT_TRACE_REPORT_H

#include "profile/trace/trace.h"
#include "report/table.h"

enum trace_order { TRACE_BY_TOTAL, TRACE_BY_SELF, TRACE_BY_COUNT };
enum trace_grouping { TRACE_WHOLE, TRACE_EACH_PROCESS, TRACE_EACH_THREAD };

struct trace_layout {
    enum trace_order order;
    enum trace_grouping grouping; /* of the text; the JSON has all three */
    size_t top;                   /* rows in each table of operations; 0 for all */
};

enum { OP_TOTAL, OP_SELF, OP_SHARE, OP_COUNT, OP_MEAN, OP_NAME, OP_COLUMNS };

extern const struct table_column trace_op_columns[OP_COLUMNS];
/* `all_self_us` is of every operation in the table. */
void trace_op_cell(const struct trace_op *op, double all_self_us, int column, struct table_cell *cell);
/* "12.50 ms", padded so that the points of a column line up. */
struct units_text trace_time_text(double us);

void trace_print_text(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout);
void trace_print_json(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout);

#endif
