#include "tui/views/trace_tables.h"

#include <math.h>

static void add_scope(trace_scopes *scopes, int depth, const char *id, const char *name, const trace_ops *ops)
{
    static const char *const kinds[] = {"all processes", "pid ", "tid "};
    struct trace_scope scope = {mem_printf("%s%s%s%s", kinds[depth], id, name ? "  " : "", name ? name : ""), depth,
                                ops, .busy_percent = NAN};
    vec_each (op, ops) {
        scope.spans += (double)op->count;
        scope.self_us += op->self_us;
    }
    vec_push(scopes, scope);
}

trace_scopes trace_scopes_of(const struct trace *trace)
{
    trace_scopes scopes = {0};
    add_scope(&scopes, 0, "", NULL, &trace->ops);
    vec_each (process, &trace->processes) {
        add_scope(&scopes, 1, process->pid, process->name, &process->ops);
        for (size_t i = 0; i < process->tracks; i++) {
            const struct trace_track *track = &trace->tracks.items[process->first_track + i];
            add_scope(&scopes, 2, track->tid, track->name, &track->ops);
            scopes.items[scopes.count - 1].busy_percent = track->busy_percent;
        }
    }
    return scopes;
}

void trace_scopes_free(trace_scopes *scopes)
{
    vec_each (scope, scopes)
        free(scope->name);
    vec_free(scopes);
}

enum { SCOPE_NAME, SCOPE_SPANS, SCOPE_TIME, SCOPE_BUSY, SCOPE_COLUMNS };

static void scope_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct trace_scope *scope = &((const trace_scopes *)context)->items[row];
    const double numbers[SCOPE_COLUMNS] = {NAN, scope->spans, scope->self_us, scope->busy_percent};
    cell->number = numbers[column];
    cell->bar = scope->busy_percent / 100;
    cell->bar_style = ROLE_ACCENT;
    if (column == SCOPE_NAME) {
        table_cell_printf(cell, "%*s%s", scope->depth == 2 ? 2 : 0, "", scope->name);
        cell->style = scope->depth == 2 ? ROLE_TEXT : ROLE_VALUE;
    } else if (column == SCOPE_BUSY && scope->depth < 2) {
        cell->text = "";
    }
}

struct table_source trace_scope_table(const trace_scopes *scopes)
{
    static const struct table_column columns[SCOPE_COLUMNS] = {
        [SCOPE_NAME] = {"process and thread", 34, 70},
        [SCOPE_SPANS] = {"spans", 9, .optional = 2, .numeric = true},
        [SCOPE_TIME] = {"time", 10, .optional = 1, .numeric = true, .format = trace_time_text},
        [SCOPE_BUSY] = {"busy%", 12, 40, .numeric = true, .decimals = 1, .bar_after = 6},
    };
    return (struct table_source){columns, SCOPE_COLUMNS, scopes->count, scope_cell, scopes};
}

static void op_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct trace_scope *scope = context;
    trace_op_cell(&scope->ops->items[row], scope->self_us, column, cell);
    cell->style = column == OP_MEAN ? ROLE_DIM : ROLE_TEXT;
    cell->bar = cell->number / 100;
    cell->bar_style = ROLE_ACCENT;
}

struct table_source trace_op_table(const trace_scopes *scopes, size_t scope)
{
    return (struct table_source){trace_op_columns,      OP_COLUMNS, scopes->items[scope].ops->count, op_cell,
                                 &scopes->items[scope], scope};
}
