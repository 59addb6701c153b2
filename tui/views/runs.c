#include "tui/views/runs.h"

#include "base/redact.h"
#include "report/run_table.h"
#include "tui/widgets/table.h"

#define MOST_ERROR_ROWS 3

/* A mark, and then the columns of `rftop runs`. */
enum { MARK, SHARED, COLUMNS = SHARED + RUN_COLUMNS };

struct runs {
    const struct view_host *host;
    struct catalog *catalog;
    struct table table;
    unsigned long revision, shown_revision;
    char *selected; /* the source that the user moved to, which the selection stays on as the list changes */
};

struct rows {
    const struct catalog *catalog;
    const struct view_data *data;
    const struct sessions *sessions;
    struct table_column columns[COLUMNS];
};

static void *create(const struct view_host *host)
{
    struct runs *runs = mem_alloc(sizeof *runs);
    runs->host = host;
    return runs;
}

static void destroy(void *state)
{
    struct runs *runs = state;
    catalog_close(runs->catalog);
    table_free(&runs->table);
    free(runs->selected);
    free(runs);
}

static void on_changed(void *context)
{
    struct runs *runs = context;
    runs->revision++;
    runs->host->redraw(runs->host->context);
}

const struct catalog *runs_catalog(void *state)
{
    struct runs *runs = state;
    if (!runs->catalog)
        runs->catalog = catalog_open(runs->host->loop, runs->host->settings, CATALOG_WATCH, on_changed, runs);
    return runs->catalog;
}

static void set_shown(void *state, bool shown)
{
    const struct runs *runs = state;
    if (runs->catalog)
        catalog_pause(runs->catalog, !shown);
}

static bool is_open(const struct catalog_entry *entry, const struct session *session)
{
    return session && entry->recording && text_equal(entry->recording, session->identity.recording);
}

static bool is_recording(const struct catalog_entry *entry, const struct sessions *sessions)
{
    for (size_t at = 0; sessions && at < sessions_count(sessions); at++) {
        const struct session *session = sessions_at(sessions, at);
        if (session->identity.kind == SOURCE_POD && !session->finished && is_open(entry, session))
            return true;
    }
    return false;
}

static void outcome_cell(const char *outcome, struct table_cell *cell)
{
    static const struct {
        const char *outcome, *mark;
        enum role role;
    } looks[] = {
        {"running", "●", ROLE_ACCENT}, {"succeeded", "✓", ROLE_GOOD},  {"complete", "✓", ROLE_TEXT},
        {"failed", "✗", ROLE_BAD},     {"incomplete", "■", ROLE_WARN}, {"unreadable", "!", ROLE_WARN},
        {NULL, "○", ROLE_DIM},
    };
    size_t at = 0;
    while (looks[at].outcome && !text_equal(looks[at].outcome, outcome))
        at++;
    cell->style = looks[at].role;
    if (outcome)
        table_cell_printf(cell, "%s %s", looks[at].mark, outcome);
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct rows *rows = context;
    const struct catalog_entry *entry = &rows->catalog->entries.items[row];
    if (column == MARK) {
        bool baseline = text_equal(entry->source, rows->data->baseline_source);
        cell->text = baseline                              ? "b"
                     : is_open(entry, rows->data->session) ? "▶"
                     : is_recording(entry, rows->sessions) ? "●"
                                                           : "";
        cell->style = ROLE_KEY;
        return;
    }
    enum run_column shared = (enum run_column)(column - SHARED);
    run_cell(entry, shared, cell);
    if (shared == RUN_OUTCOME)
        outcome_cell(entry->outcome, cell);
    else if (shared == RUN_FPS)
        cell->style = ROLE_VALUE;
    else if (shared == RUN_STARTED || shared == RUN_SIZE || shared == RUN_WHERE)
        cell->style = ROLE_DIM;
}

static void widen(struct table_column *column, const char *text)
{
    column->most = MAX_OF(column->most, MAX_OF(column->width, (int)slice_of(text).length) + 1);
}

static struct table_source source_of(struct runs *runs, struct rows *rows, const struct view_data *data)
{
    *rows = (struct rows){runs_catalog(runs), data, runs->host->sessions};
    rows->columns[MARK] = (struct table_column){"", 1};
    memcpy(&rows->columns[SHARED], run_columns, sizeof run_columns);
    vec_each (entry, &rows->catalog->entries) {
        widen(&rows->columns[SHARED + RUN_JOB], entry->job);
        widen(&rows->columns[SHARED + RUN_BRANCH], entry->branch);
    }
    struct table_source source = {rows->columns, COLUMNS, rows->catalog->entries.count,
                                  read_cell,     rows,    runs->revision};
    for (size_t row = 0; runs->shown_revision != runs->revision && row < source.rows; row++)
        if (text_equal(rows->catalog->entries.items[row].source, runs->selected))
            table_select(&runs->table, &source, row);
    runs->shown_revision = runs->revision;
    return source;
}

static const struct catalog_entry *remember_selected(struct runs *runs, const struct table_source *source)
{
    size_t row = table_selected(&runs->table, source);
    const struct catalog_entry *entry = row == TABLE_NO_ROW ? NULL : &runs->catalog->entries.items[row];
    mem_replace(&runs->selected, entry ? entry->source : NULL);
    return entry;
}

static void draw_caption(struct runs *runs, const struct table_source *source, struct canvas *canvas, struct rect *area)
{
    const struct catalog *catalog = runs->catalog;
    struct rect line = rect_take_top(area, 1);
    struct buf text = {0};
    table_describe(&runs->table, source, source->rows == 1 ? "run" : "runs", &text);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    if (catalog->namespace)
        canvas_add(canvas, &line, ROLE_DIM, "  Jobs in %s%s%s, and recordings",
                   catalog->context ? catalog->context : "", catalog->context ? "/" : "", catalog->namespace);
    if (!catalog->complete)
        canvas_text(canvas, line, ALIGN_RIGHT, ROLE_DIM, catalog->listed ? "reading…" : "asking the cluster…");
    if (catalog->error.status != STATUS_OK) {
        buf_truncate(&text, 0);
        buf_add_text(&text, "! No Jobs are listed: ");
        redact_add_safe(&text, slice_of(catalog->error.message));
        int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, ROLE_WARN, buf_text(&text));
        canvas_wrap(canvas, rect_take_top(area, MIN_OF(rows, MOST_ERROR_ROWS)), ROLE_WARN, buf_text(&text));
    }
    buf_free(&text);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct runs *runs = state;
    struct rows rows;
    struct table_source source = source_of(runs, &rows, data);
    draw_caption(runs, &source, canvas, &area);
    if (source.rows)
        table_draw(&runs->table, &source, canvas, area);
    else if (runs->catalog->listed)
        canvas_message(canvas, area, "No runs yet",
                       "Jobs appear here as they are created, and each one that you watch is recorded.\n\n"
                       "`rftop launch job.yaml` starts a Job, `rftop FILE` opens a saved log, and `rftop demo` shows a "
                       "generated run.");
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct runs *runs = state;
    struct rows rows;
    struct table_source source = source_of(runs, &rows, data);
    bool handled = table_act(&runs->table, &source, action, request);
    if (!remember_selected(runs, &source))
        return handled;
    /* A row is where it was listed, though the kubeconfig's current context may have changed since. */
    struct settings place = catalog_place(runs->catalog, runs->selected);
    request->context = place.context;
    request->namespace = place.namespace;
    if (action == ACTION_SELECT)
        request->open = runs->selected;
    else if (action == ACTION_BASELINE)
        request->baseline = runs->selected;
    return handled || request->open || request->baseline;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct runs *runs = state;
    (void)data;
    (void)request;
    table_typed(&runs->table, typing, text);
    mem_replace(&runs->selected, NULL);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct runs *runs = state;
    struct rows rows;
    struct table_source source = source_of(runs, &rows, data);
    table_click(&runs->table, &source, x, y);
    remember_selected(runs, &source);
}

static const struct hint hints[] = {
    {ACTION_SELECT}, {ACTION_BASELINE}, {ACTION_UP, ACTION_DOWN}, {ACTION_FILTER}, {ACTION_SORT}, {0},
};

const struct view runs_view = {"Runs", hints, create, destroy, NULL, draw, act, typed, click, .set_shown = set_shown};
