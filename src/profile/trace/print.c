#include "profile/trace/print.h"

#include <inttypes.h>
#include <math.h>

#include "base/units.h"

enum { LONGEST_NAME = 160 };

static int compare_self(const void *left, const void *right)
{
    const struct trace_op *a = left, *b = right;
    return a->self_us > b->self_us ? -1 : a->self_us < b->self_us ? 1 : strcmp(a->name, b->name);
}

static int compare_count(const void *left, const void *right)
{
    const struct trace_op *a = left, *b = right;
    return a->count > b->count ? -1 : a->count < b->count ? 1 : strcmp(a->name, b->name);
}

/* A copy, for the caller to free. */
static trace_ops rows_to_show(const trace_ops *ops, const struct trace_layout *layout)
{
    trace_ops rows = {0};
    vec_each (op, ops)
        vec_push(&rows, *op);
    if (layout->order != TRACE_BY_TOTAL)
        vec_sort(&rows, layout->order == TRACE_BY_SELF ? compare_self : compare_count);
    if (layout->top)
        rows.count = MIN_OF(rows.count, layout->top);
    return rows;
}

static struct units_text format_time(double us)
{
    struct units_text out = {"-"};
    if (isfinite(us))
        snprintf(out.text, sizeof out.text, "%.3f %s",
                 us / (us >= 1e6   ? 1e6
                       : us >= 1e3 ? 1e3
                                   : 1),
                 us >= 1e6   ? "s"
                 : us >= 1e3 ? "ms"
                             : "us");
    return out;
}

static void print_name(FILE *out, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    while ((name[length] & 0xC0) == 0x80)
        length--;
    fprintf(out, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void print_place(FILE *out, const char *kind, const char *id, const char *name)
{
    fprintf(out, "%s %s", kind, *id ? id : "-");
    if (name) {
        fputs(" (", out);
        print_name(out, name);
        fputc(')', out);
    }
}

static void print_track(FILE *out, const struct trace *trace, const struct trace_track *track)
{
    const struct trace_process *process = &trace->processes.items[track->process];
    print_place(out, "pid", process->pid, process->name);
    print_place(out, ", tid", track->tid, track->name);
}

static void print_ops(FILE *out, const trace_ops *ops, const struct trace_layout *layout)
{
    trace_ops rows = rows_to_show(ops, layout);
    double all_self = 0;
    vec_each (op, ops)
        all_self += op->self_us;
    fprintf(out, "\n%12s %12s %6s %10s %12s  %s\n", "total", "self", "self%", "count", "mean", "name");
    vec_each (op, &rows) {
        fprintf(out, "%12s %12s %6s %10" PRIu64 " %12s  ", format_time(op->total_us).text,
                format_time(op->self_us).text, units_number(all_self > 0 ? op->self_us / all_self * 100 : NAN, 1).text,
                op->count, format_time(op->total_us / (double)op->count).text);
        print_name(out, op->name);
        fputc('\n', out);
    }
    if (rows.count < ops->count)
        fprintf(out, "  and %zu more; --top 0 shows all\n", ops->count - rows.count);
    vec_free(&rows);
}

static void print_groups(FILE *out, const struct trace *trace, const struct trace_layout *layout)
{
    if (layout->grouping == TRACE_WHOLE) {
        fputs("\nOperations", out);
        print_ops(out, &trace->ops, layout);
    } else if (layout->grouping == TRACE_EACH_PROCESS) {
        vec_each (process, &trace->processes) {
            print_place(out, "\nOperations of pid", process->pid, process->name);
            print_ops(out, &process->ops, layout);
        }
    } else {
        vec_each (track, &trace->tracks) {
            fputs("\nOperations of ", out);
            print_track(out, trace, track);
            print_ops(out, &track->ops, layout);
        }
    }
}

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

void trace_print_text(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout)
{
    fprintf(out, "%s: %" PRIu64 " event%s, %" PRIu64 " span%s", file, trace->events, plural(trace->events, "s"),
            trace->spans, plural(trace->spans, "s"));
    if (trace->spans)
        fprintf(out, " over %s, on %zu thread%s of %zu process%s", format_time(trace->span_us).text,
                trace->tracks.count, plural(trace->tracks.count, "s"), trace->processes.count,
                plural(trace->processes.count, "es"));
    fputc('\n', out);
    vec_each (warning, &trace->warnings)
        fprintf(out, "warning: %s\n", warning->message);
    if (!trace->spans) {
        fputs("Nothing to sum: only X events and B/E pairs take time on a thread.\n", out);
        return;
    }
    print_groups(out, trace, layout);
    fprintf(out, "\nThreads\n%12s %6s %10s  %s\n", "busy", "busy%", "spans", "thread");
    vec_each (track, &trace->tracks) {
        fprintf(out, "%12s %6s %10" PRIu64 "  ", format_time(track->busy_us).text,
                units_number(track->busy_percent, 1).text, track->spans);
        print_track(out, trace, track);
        fputc('\n', out);
    }
}

/* The JSON goes out an object at a time, since a tree of every row would be the largest thing in memory.
 * This writes one, without its closing brace, and frees it. */
static void open_object(FILE *out, bool first, int depth, cJSON *object)
{
    char *text = cJSON_PrintUnformatted(object);
    fprintf(out, "%s%*s%.*s", !depth ? "" : first ? "\n" : ",\n", 2 * depth, "", (int)strlen(text) - 1, text);
    cJSON_free(text);
    cJSON_Delete(object);
}

static void json_ops(FILE *out, int depth, const trace_ops *ops, const struct trace_layout *layout)
{
    trace_ops rows = rows_to_show(ops, layout);
    fputs(",\"ops\":[", out);
    vec_each (op, &rows) {
        cJSON *entry = cJSON_CreateObject();
        json_add_text(entry, "name", op->name);
        json_add_number(entry, "count", (double)op->count);
        json_add_number(entry, "total_us", op->total_us);
        json_add_number(entry, "self_us", op->self_us);
        open_object(out, op == rows.items, depth, entry);
        fputc('}', out);
    }
    fputc(']', out);
    vec_free(&rows);
}

static cJSON *json_heading(const struct trace *trace, const char *file)
{
    cJSON *heading = cJSON_CreateObject();
    json_add_number(heading, "schema", 1);
    json_add_text(heading, "file", file);
    json_add_number(heading, "events", (double)trace->events);
    json_add_number(heading, "spans", (double)trace->spans);
    json_add_number(heading, "span_us", trace->span_us);
    cJSON *warnings = cJSON_AddArrayToObject(heading, "warnings");
    vec_each (warning, &trace->warnings) {
        cJSON *entry = json_append_object(warnings);
        json_add_text(entry, "code", warning->code);
        json_add_text(entry, "message", warning->message);
    }
    return heading;
}

void trace_print_json(FILE *out, const struct trace *trace, const char *file, const struct trace_layout *layout)
{
    open_object(out, true, 0, json_heading(trace, file));
    json_ops(out, 1, &trace->ops, layout);
    fputs(",\n\"processes\":[", out);
    vec_each (process, &trace->processes) {
        cJSON *entry = cJSON_CreateObject();
        json_add_text(entry, "pid", process->pid);
        json_add_text(entry, "name", process->name);
        open_object(out, process == trace->processes.items, 1, entry);
        json_ops(out, 2, &process->ops, layout);
        fputc('}', out);
    }
    fputs("],\n\"tracks\":[", out);
    vec_each (track, &trace->tracks) {
        cJSON *entry = cJSON_CreateObject();
        json_add_text(entry, "pid", trace->processes.items[track->process].pid);
        json_add_text(entry, "tid", track->tid);
        json_add_text(entry, "name", track->name);
        json_add_number(entry, "spans", (double)track->spans);
        json_add_number(entry, "busy_us", track->busy_us);
        json_add_number(entry, "busy_percent", track->busy_percent);
        open_object(out, track == trace->tracks.items, 1, entry);
        json_ops(out, 2, &track->ops, layout);
        fputc('}', out);
    }
    fputs("]}\n", out);
}
