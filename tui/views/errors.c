/* The Errors view: the diagnosis in full, and every error with its repeats across ranks folded into one row. */
#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/progress.h"
#include "tui/views/views.h"
#include "tui/widgets/sheet.h"
#include "tui/widgets/table.h"

#define LABEL_WIDTH 10
#define LEAST_TABLE 4
#define WIDEST_TEXT 120

enum { LINE, ROLE, RANKS, PHASE, KIND, MESSAGE, COLUMNS };

struct errors {
    struct table table;
    bool filled;
    unsigned long revision;
    struct diagnosis diagnosis;
    fault_groups groups;
    const struct run *run; /* of the call under way */
    bool whole;            /* the diagnosis alone */
    int top;
};

static const struct table_column columns[COLUMNS] = {
    [LINE] = {"line", 6, 8, .numeric = true},
    [ROLE] = {"role", 7},
    [RANKS] = {"ranks", 14, 20},
    [PHASE] = {"phase", 8, 14, .optional = 1},
    [KIND] = {"kind", 18, .optional = 2},
    [MESSAGE] = {"message", 40, 400},
};

static const char *role_word(const struct errors *errors, const struct fault *fault)
{
    if (fault->moment == errors->diagnosis.moment)
        return "cause";
    return fault->role == FAULT_SYMPTOM ? "victim" : fault->role == FAULT_EXIT ? "exit" : "error";
}

static void fill_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct errors *errors = context;
    const struct fault_group *group = &errors->groups.items[row];
    const struct fault *fault = group->first;
    bool cause = fault->moment == errors->diagnosis.moment;
    int rank = cause ? errors->diagnosis.rank : fault->rank;
    int phase = column == PHASE ? run_phase_at(errors->run, fault->moment) : -1;
    cell->style = cause ? ROLE_BAD : column == MESSAGE ? ROLE_TEXT : ROLE_DIM;
    if (column == LINE)
        cell->number = run_locate(errors->run, fault->moment).line;
    else if (column == ROLE)
        cell->text = role_word(errors, fault);
    else if (column == RANKS && *group->repeats)
        cell->text = group->repeats;
    else if (column == RANKS && rank != NO_RANK)
        table_cell_printf(cell, "rank %d", rank);
    else if (phase >= 0)
        cell->text = errors->run->phases.items[phase].label;
    else if (column == KIND && (cause || fault->kind != FAILURE_OTHER))
        cell->text = failure_kind_names[cause ? errors->diagnosis.kind : fault->kind];
    else if (column == MESSAGE)
        cell->text = fault->message;
}

static struct table_source update(struct errors *errors, const struct view_data *data)
{
    errors->run = data->run;
    if (!errors->filled || errors->revision != data->revision) {
        vec_free(&errors->groups);
        errors->groups = run_fault_groups(data->run);
        if (!run_diagnose(data->run, &errors->diagnosis))
            errors->diagnosis = (struct diagnosis){0};
    }
    errors->filled = true;
    errors->revision = data->revision;
    return (struct table_source){columns, COLUMNS, errors->groups.count, fill_cell, errors, data->revision};
}

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct errors));
}

static void destroy(void *state)
{
    struct errors *errors = state;
    vec_free(&errors->groups);
    table_free(&errors->table);
    free(errors);
}

static bool available(const struct view_data *data)
{
    vec_each (fault, &data->run->faults)
        if (fault->role != FAULT_HINT)
            return true;
    return run_outcome(data->run) == OUTCOME_FAILED;
}

static void write_entry(struct sheet *sheet, const char *label, unsigned style, const char *text)
{
    int first = sheet->rows;
    if (!*text)
        return;
    sheet_paragraph(sheet, "          ", style, text);
    canvas_text(&sheet->page, (struct rect){0, first, LABEL_WIDTH, 1}, ALIGN_LEFT, ROLE_DIM, label);
}

static void write_diagnosis(struct sheet *sheet, const struct run *run, const struct diagnosis *diagnosis)
{
    struct place place = run_locate(run, diagnosis->moment);
    struct buf text = {0};
    buf_add_text(&text, failure_kind_names[diagnosis->kind]);
    if (*diagnosis->repeats)
        buf_printf(&text, " (%s)", diagnosis->repeats);
    else if (diagnosis->rank != NO_RANK)
        buf_printf(&text, " on rank %d", diagnosis->rank);
    if (diagnosis->phase)
        buf_printf(&text, ", in %s", diagnosis->phase);
    if (diagnosis->moment)
        buf_printf(&text, ", at line %u of %s", place.line, run_stream_title(run, place.stream));
    write_entry(sheet, "cause", ROLE_BAD, buf_text(&text));
    buf_free(&text);
    write_entry(sheet, "it said", ROLE_TEXT, diagnosis->message);
    write_entry(sheet, "to try", ROLE_VALUE, diagnosis->advice);
    write_entry(sheet, "victims", ROLE_TEXT, diagnosis->victims);
    write_entry(sheet, "ending", ROLE_TEXT, diagnosis->pod);
    write_entry(sheet, "files", ROLE_WARN,
                diagnosis->before_archiving ? "It died before archiving a run directory." : "");
}

/* The table cuts messages short, so the chosen one is given whole. */
static void draw_selected(const struct errors *errors, size_t row, struct canvas *canvas, struct rect *area)
{
    const struct fault *fault = row == TABLE_NO_ROW ? NULL : errors->groups.items[row].first;
    if (!fault || fault->moment == errors->diagnosis.moment || area->height < LEAST_TABLE + 3)
        return;
    int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, ROLE_TEXT, fault->message);
    struct rect place = rect_take_bottom(area, MIN_OF(rows + 1, area->height - LEAST_TABLE));
    canvas_fill(canvas, rect_take_top(&place, 1), ROLE_BORDER, L'─');
    canvas_wrap(canvas, place, ROLE_TEXT, fault->message);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct errors *errors = state;
    struct table_source source = update(errors, data);
    if (!errors->diagnosis.message && !source.rows) {
        canvas_message(canvas, area, "Nothing has failed", NULL);
        return;
    }
    struct rect top = {area.x, area.y, MIN_OF(area.width, WIDEST_TEXT), area.height};
    struct sheet sheet = sheet_open(canvas, top, top.width);
    if (errors->diagnosis.message)
        write_diagnosis(&sheet, data->run, &errors->diagnosis);
    else
        write_entry(&sheet, "errors", ROLE_WARN, "The run has not failed of these.");
    bool alone = errors->whole || !source.rows;
    sheet.area.height = alone ? area.height : MIN_OF(sheet.rows, MAX_OF(area.height - LEAST_TABLE - 1, 0));
    rect_take_top(&area, sheet.area.height + (sheet.area.height > 0));
    sheet_show(&sheet, canvas, alone ? &errors->top : &(int){0});
    if (alone)
        return;
    draw_selected(errors, table_selected(&errors->table, &source), canvas, &area);
    table_draw(&errors->table, &source, canvas, area);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct errors *errors = state;
    struct table_source source = update(errors, data);
    if (action == ACTION_VARIANT || (action == ACTION_BACK && errors->whole)) {
        errors->whole = !errors->whole;
        return true;
    }
    if (errors->whole || !source.rows)
        return sheet_scroll(&errors->top, action);
    size_t row = table_selected(&errors->table, &source);
    if (action == ACTION_SELECT && row != TABLE_NO_ROW) {
        request->show_line = errors->groups.items[row].first->moment;
        return true;
    }
    return table_act(&errors->table, &source, action, request);
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct errors *)state)->table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct errors *errors = state;
    struct table_source source = update(errors, data);
    if (!errors->whole)
        table_click(&errors->table, &source, x, y);
}

static const struct hint hints[] = {
    {ACTION_SELECT, ACTION_NONE, "its line"},
    {ACTION_UP, ACTION_DOWN},
    {ACTION_FILTER},
    {ACTION_VARIANT, ACTION_NONE, "diagnosis only"},
    {0},
};

const struct view errors_view = {"Errors", hints, create, destroy, available, draw, act, typed, click};
