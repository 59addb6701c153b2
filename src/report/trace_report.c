#include "report/trace_report.h"

#include <inttypes.h>
#include <math.h>

#include "report/page.h"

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

static struct units_text scaled_time(double us, int decimals, int unit_width)
{
    struct units_text out = {"-"};
    int scale = us >= 1e6 ? 2 : us >= 1e3;
    if (isfinite(us))
        snprintf(out.text, sizeof out.text, "%.*f %-*s", decimals, us / pow(1000, scale), unit_width,
                 (const char *[]){"us", "ms", "s"}[scale]);
    return out;
}

struct units_text trace_time_text(double us)
{
    return scaled_time(us, 2, 2);
}

static struct units_text format_time(double us)
{
    return scaled_time(us, 3, 0);
}

static void add_name(struct buf *out, const char *name, size_t longest)
{
    size_t length = strnlen(name, longest);
    while ((name[length] & 0xC0) == 0x80)
        length--;
    buf_printf(out, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void add_place(struct buf *out, const char *kind, const char *id, const char *name)
{
    buf_printf(out, "%s %s", kind, *id ? id : "-");
    if (name) {
        buf_add_text(out, " (");
        add_name(out, name, LONGEST_NAME / 2);
        buf_add_char(out, ')');
    }
}

static void add_track(struct buf *out, const struct trace *trace, const struct trace_track *track)
{
    const struct trace_process *process = &trace->processes.items[track->process];
    add_place(out, "pid", process->pid, process->name);
    add_place(out, ", tid", track->tid, track->name);
}

/* Frees the text. */
static void give_text(struct table_cell *cell, struct buf *text)
{
    text_copy_safe(cell->buffer, sizeof cell->buffer, buf_text(text));
    cell->text = cell->buffer;
    buf_free(text);
}

const struct table_column trace_op_columns[OP_COLUMNS] = {
    [OP_TOTAL] = {"total", 10, .numeric = true, .format = trace_time_text, .key = "total_us"},
    [OP_SELF] = {"self", 10, .numeric = true, .format = trace_time_text, .key = "self_us"},
    [OP_SHARE] = {"self%", 11, 22, .optional = 1, .numeric = true, .decimals = 1, .bar_after = 6},
    [OP_COUNT] = {"count", 8, .numeric = true, .key = "count"},
    [OP_MEAN] = {"mean", 10, .optional = 2, .numeric = true, .format = trace_time_text},
    [OP_NAME] = {"operation", 30, 400, .key = "name", .page_title = "name"},
};

void trace_op_cell(const struct trace_op *op, double all_self_us, int column, struct table_cell *cell)
{
    const double numbers[OP_COLUMNS] = {op->total_us,
                                        op->self_us,
                                        all_self_us > 0 ? op->self_us / all_self_us * 100 : NAN,
                                        (double)op->count,
                                        op->total_us / (double)op->count,
                                        NAN};
    struct buf name = {0};
    cell->number = numbers[column];
    cell->text = column == OP_NAME ? op->name : NULL;
    if (cell->output & TABLE_PAGE && column == OP_NAME) {
        add_name(&name, op->name, LONGEST_NAME);
        give_text(cell, &name);
    } else if (cell->output & TABLE_PAGE && trace_op_columns[column].format) {
        table_cell_printf(cell, "%s", format_time(cell->number).text);
    }
}

struct op_rows {
    trace_ops ops;
    double all_self_us;
};

static void op_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct op_rows *rows = context;
    trace_op_cell(&rows->ops.items[row], rows->all_self_us, column, cell);
}

/* The caller frees rows->ops. */
static struct table_source op_source(const trace_ops *ops, const struct trace_layout *layout, struct op_rows *rows)
{
    *rows = (struct op_rows){rows_to_show(ops, layout)};
    vec_each (op, ops)
        rows->all_self_us += op->self_us;
    return (struct table_source){trace_op_columns, OP_COLUMNS, rows->ops.count, op_cell, rows};
}

enum { TRACK_BUSY, TRACK_SHARE, TRACK_SPANS, TRACK_PLACE, TRACK_PID, TRACK_TID, TRACK_NAME, TRACK_COLUMNS };

static void track_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct trace *trace = context;
    const struct trace_track *track = &trace->tracks.items[row];
    const double numbers[TRACK_COLUMNS] = {
        track->busy_us, track->busy_percent, (double)track->spans, NAN, NAN, NAN, NAN};
    const char *texts[TRACK_COLUMNS] = {
        [TRACK_PID] = trace->processes.items[track->process].pid, [TRACK_TID] = track->tid, [TRACK_NAME] = track->name};
    struct buf place = {0};
    cell->number = numbers[column];
    cell->text = texts[column];
    if (column == TRACK_PLACE) {
        add_track(&place, trace, track);
        give_text(cell, &place);
    }
}

static struct table_source track_source(const struct trace *trace)
{
    static const struct table_column columns[TRACK_COLUMNS] = {
        [TRACK_BUSY] = {"busy", .numeric = true, .format = format_time, .key = "busy_us"},
        [TRACK_SHARE] = {"busy%", .numeric = true, .decimals = 1, .key = "busy_percent"},
        [TRACK_SPANS] = {"spans", .numeric = true, .key = "spans"},
        [TRACK_PLACE] = {"thread"},
        [TRACK_PID] = {.key = "pid"},
        [TRACK_TID] = {.key = "tid"},
        [TRACK_NAME] = {.key = "name"},
    };
    return (struct table_source){columns, TRACK_COLUMNS, trace->tracks.count, track_cell, trace};
}

/* Frees `whose`, which may be empty. */
static void print_ops(struct page *page, struct buf *whose, const trace_ops *ops, const struct trace_layout *layout)
{
    struct op_rows rows;
    struct table_source source = op_source(ops, layout, &rows);
    page_heading(page, "Operations%s%s", whose->length ? " of " : "", buf_text(whose));
    page_table(page, &source);
    if (source.rows < ops->count)
        page_note(page, "and %zu more; --top 0 shows all", ops->count - source.rows);
    vec_free(&rows.ops);
    buf_free(whose);
}

static void print_groups(struct page *page, const struct trace *trace, const struct trace_layout *layout)
{
    struct buf whose = {0};
    if (layout->grouping == TRACE_WHOLE) {
        print_ops(page, &whose, &trace->ops, layout);
    } else if (layout->grouping == TRACE_EACH_PROCESS) {
        vec_each (process, &trace->processes) {
            add_place(&whose, "pid", process->pid, process->name);
            print_ops(page, &whose, &process->ops, layout);
        }
    } else {
        vec_each (track, &trace->tracks) {
            add_track(&whose, trace, track);
            print_ops(page, &whose, &track->ops, layout);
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
    struct page page = {out, .last = PAGE_BLOCK};
    struct table_source tracks = track_source(trace);
    print_groups(&page, trace, layout);
    page_heading(&page, "Threads");
    page_table(&page, &tracks);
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
    struct op_rows rows;
    struct table_source source = op_source(ops, layout, &rows);
    fputs(",\"ops\":[", out);
    for (size_t row = 0; row < source.rows; row++) {
        open_object(out, row == 0, depth, table_json_row(&source, row));
        fputc('}', out);
    }
    fputc(']', out);
    vec_free(&rows.ops);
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
    struct table_source tracks = track_source(trace);
    vec_each (track, &trace->tracks) {
        open_object(out, track == trace->tracks.items, 1,
                    table_json_row(&tracks, (size_t)(track - trace->tracks.items)));
        json_ops(out, 2, &track->ops, layout);
        fputc('}', out);
    }
    fputs("]}\n", out);
}
