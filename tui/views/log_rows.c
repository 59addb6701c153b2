#include "tui/views/log_rows.h"

static bool is_part(const struct run *run, size_t stream)
{
    return run->part_changes.count && run_stream(run, stream)->stored_in == RUN_FIRST_LOG;
}

static bool has_lines(const struct run *run, size_t stream)
{
    if (is_part(run, stream))
        return run_stream(run, stream)->moment <= run->now;
    return run_stream(run, stream)->identity.role != STREAM_TELEMETRY && run_line_at(run, stream, run->now);
}

static bool has_several_logs(const struct run *run)
{
    size_t logs = 0;
    for (size_t stream = 0; stream < run_stream_count(run) && logs < 2; stream++)
        logs += run_stream_is_log(run, stream) && has_lines(run, stream);
    return logs > 1;
}

size_t log_rows_first_choice(const struct run *run)
{
    if (has_several_logs(run))
        return ALL_LOGS;
    return has_lines(run, RUN_FIRST_LOG) ? RUN_FIRST_LOG : log_rows_next_choice(run, RUN_FIRST_LOG);
}

size_t log_rows_next_choice(const struct run *run, size_t choice)
{
    size_t count = run_stream_count(run), from = MIN_OF(choice, count); /* all logs come after the last stream */
    for (size_t step = 1; step <= count; step++) {
        size_t next = (from + step) % (count + 1);
        if (next == count ? has_several_logs(run) : has_lines(run, next))
            return next == count ? ALL_LOGS : next;
    }
    return choice;
}

const char *log_rows_name(const struct run *run, size_t choice)
{
    if (choice == ALL_LOGS)
        return "all logs";
    const char *name = is_part(run, choice) ? run_stream(run, choice)->label : run_stream_name(run, choice);
    return name ? name : "log";
}

static void add_lines(struct log_rows *rows, size_t stream, uint32_t first, uint32_t count)
{
    if (count)
        vec_push(&rows->spans, (struct row_span){rows->count + 1, first, (uint32_t)stream});
    rows->count += count;
}

static void list_all_logs(struct log_rows *rows, const struct run *run)
{
    vec_each (stretch, &run->stretches) {
        moment end = stretch == vec_last(&run->stretches) ? run->now + 1 : stretch[1].moment;
        if (run_stream_is_log(run, stretch->stream))
            add_lines(rows, stretch->stream, stretch->line, end - stretch->moment);
    }
}

static void list_part(struct log_rows *rows, const struct run *run, size_t part)
{
    uint32_t first = 1, end = run_line_at(run, RUN_FIRST_LOG, run->now) + 1;
    size_t writer = RUN_FIRST_LOG;
    vec_each (change, &run->part_changes) {
        if (change->line >= end)
            break;
        add_lines(rows, RUN_FIRST_LOG, first, writer == part ? change->line - first : 0);
        first = change->line;
        writer = change->stream;
    }
    add_lines(rows, RUN_FIRST_LOG, first, writer == part ? end - first : 0);
}

void log_rows_choose(struct log_rows *rows, const struct run *run, size_t choice)
{
    bool is_whole_stream = choice != ALL_LOGS && !is_part(run, choice);
    if (!is_whole_stream && rows->count && rows->choice == choice && rows->made_at == run->now)
        return;
    rows->choice = choice;
    rows->made_at = run->now;
    rows->spans.count = rows->count = 0;
    if (is_whole_stream)
        add_lines(rows, choice, 1, run_line_at(run, choice, run->now));
    else if (choice == ALL_LOGS)
        list_all_logs(rows, run);
    else
        list_part(rows, run, choice);
}

struct place log_rows_place(const struct log_rows *rows, uint32_t row)
{
    size_t count = RUN_COUNT_UNTIL(&rows->spans, row);
    if (!count)
        return (struct place){RUN_FIRST_LOG, 0};
    const struct row_span *span = &rows->spans.items[count - 1];
    return (struct place){span->stream, span->line + (row - span->row)};
}

uint32_t log_rows_find(const struct log_rows *rows, struct place place)
{
    vec_each (span, &rows->spans) {
        uint32_t end = span == vec_last(&rows->spans) ? rows->count + 1 : span[1].row;
        if (span->stream == place.stream && place.line >= span->line && place.line - span->line < end - span->row)
            return span->row + (place.line - span->line);
    }
    return 0;
}

void log_rows_free(struct log_rows *rows)
{
    vec_free(&rows->spans);
}
