/* What `rftop trace` prints. The caller checks the file for write errors. */
#ifndef RFTOP_PROFILE_TRACE_PRINT_H
#define RFTOP_PROFILE_TRACE_PRINT_H

#include "profile/trace/trace.h"

enum trace_order { TRACE_BY_TOTAL, TRACE_BY_SELF, TRACE_BY_COUNT };
enum trace_grouping { TRACE_WHOLE, TRACE_EACH_PROCESS, TRACE_EACH_THREAD };

struct trace_layout {
    enum trace_order order;
    enum trace_grouping grouping; /* of the text; the JSON has all three */
    size_t top;                   /* rows in each table of operations; 0 for all */
};

void trace_print_text(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout);
void trace_print_json(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout);

#endif
