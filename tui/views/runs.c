#include "tui/views/runs.h"

#include "base/redact.h"
#include "store/recording_notes.h"
#include "tui/core/strip.h"
#include "tui/views/board_panel.h"
#include "tui/views/board_table.h"
#include "tui/widgets/table.h"

#define MOST_ERROR_ROWS 3
#define LEAST_WIDTH_FOR_WORDS 100
#define LEAST_HEIGHT_FOR_PANEL 14

enum question { ASKING_FILTER, ASKING_NOTE, ASKING_TAGS };

struct runs {
    struct board board;
    struct board_panel panel;
    struct table table;
    size_t first_key;
    unsigned long shown_revision;
    char *selected; /* what the user moved to, which the selection stays on as the list changes */
    enum question question;
    char *edited; /* the recording whose note or tags are being typed */
    char *answer; /* a string that a request borrows */
    struct timer tick;
};

static void *create(const struct view_host *host)
{
    struct runs *runs = mem_alloc(sizeof *runs);
    runs->board.host = runs->panel.previews.host = host;
    return runs;
}

static void destroy(void *state)
{
    struct runs *runs = state;
    timer_stop(&runs->tick);
    board_panel_free(&runs->panel);
    board_free(&runs->board);
    table_free(&runs->table);
    free(runs->selected);
    free(runs->edited);
    free(runs->answer);
    free(runs);
}

const struct catalog *runs_catalog(void *state)
{
    return board_catalog(&((struct runs *)state)->board);
}

const struct catalog *runs_catalog_if_open(void *state)
{
    return ((struct runs *)state)->board.catalog;
}

static void set_shown(void *state, bool shown)
{
    struct runs *runs = state;
    if (runs->board.catalog)
        catalog_pause(runs->board.catalog, !shown);
    if (!shown)
        timer_stop(&runs->tick);
}

/* ---- The table and its selection ---- */

static const char *line_key(const struct board_line *line)
{
    return line->kind == LINE_SWEEP ? line->run->entry.sweep : board_run_key(line->run);
}

static bool line_has_key(const struct board_line *line, const char *key)
{
    return line->kind == LINE_SWEEP ? text_equal(line->run->entry.sweep, key) : board_run_has_key(line->run, key);
}

/* The caller calls board_table_free. */
static struct table_source open_table(struct runs *runs, const struct view_data *data, int width,
                                      struct board_table *table)
{
    struct board *board = &runs->board;
    bool ungrouped = runs->table.sorted || runs->table.reversed;
    board->stale |= board->ungrouped != ungrouped;
    board->ungrouped = ungrouped;
    board_update(board);
    *table = (struct board_table){board, data->session, board_baseline_of(data, board->host->sessions), width,
                                  runs->first_key};
    struct table_source source = board_table_source(table);
    for (size_t at = 0; runs->selected && runs->shown_revision != board->revision && at < source.rows; at++)
        if (line_has_key(&board->lines.items[at], runs->selected))
            table_select(&runs->table, &source, at);
    runs->shown_revision = board->revision;
    return source;
}

static const struct board_line *selected_line(struct runs *runs, const struct table_source *source)
{
    size_t row = table_selected(&runs->table, source);
    return row == TABLE_NO_ROW ? NULL : &runs->board.lines.items[row];
}

static const struct board_line *remember_selected(struct runs *runs, const struct table_source *source)
{
    const struct board_line *line = selected_line(runs, source);
    mem_replace(&runs->selected, line ? line_key(line) : NULL);
    return line;
}

/* ---- Drawing ---- */

static void add_counts(const struct board *board, struct strip *strip)
{
    size_t live = 0, troubled = 0, tapped = 0;
    vec_each (run, &board->runs) {
        if (!run->live || !board_run_is_under_way(run))
            continue;
        live++;
        troubled += board_run_state(run).style == ROLE_BAD;
        tapped += run->live->session->status.tap_on;
    }
    if (troubled)
        strip_add(strip, 95, ROLE_BAD, "! %zu in trouble", troubled);
    if (live)
        strip_add(strip, 90, ROLE_GOOD, "● %zu live", live);
    if (live && !board->host->generated)
        strip_add(strip, 85, tapped ? ROLE_GOOD : ROLE_DIM, "%zu tapped", tapped);
}

static void caption(void *state, const struct view_data *data, struct canvas *canvas, struct rect line)
{
    struct runs *runs = state;
    const struct board *board = &runs->board;
    struct board_table table;
    struct strip strip = {0};
    open_table(runs, data, canvas->width, &table);
    const struct catalog *catalog = board->catalog;
    const char *selector = board->host->settings->selector;
    if (board->filter)
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_TITLE, "%zu of %s match %s", board->matching.count,
                  words_count(board->runs.count, "run").text, board->filter);
    else
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_TITLE, "%s", words_count(board->runs.count, "run").text);
    if (board->host->generated)
        strip_add(&strip, 96, ROLE_WARN | STYLE_BOLD, "demo (generated)");
    else if (catalog->namespace)
        strip_add(&strip, 60, ROLE_DIM, "Jobs in %s%s%s%s%s",
                  catalog->context ? words_name(catalog->context, 24).text : "", catalog->context ? "/" : "",
                  catalog->namespace, selector ? " with " : "", selector ? selector : "");
    strip.right = true;
    if (!catalog->complete)
        strip_add(&strip, 70, ROLE_DIM, catalog->listed ? "reading…" : "asking the cluster…");
    if (table.hidden_keys && canvas->width < LEAST_WIDTH_FOR_WORDS)
        strip_add(&strip, 65, ROLE_DIM, "←→ %zu more", table.hidden_keys);
    else if (table.hidden_keys)
        strip_add(&strip, 50, ROLE_DIM, "←→ %zu more differ%s", table.hidden_keys, table.hidden_keys == 1 ? "s" : "");
    add_counts(board, &strip);
    strip_draw(&strip, canvas, line);
    board_table_free(&table);
}

static void draw_error(const struct error *error, struct canvas *canvas, struct rect *area)
{
    struct buf text = {0};
    buf_add_text(&text, "! No Jobs are listed: ");
    redact_add_safe(&text, slice_of(error->message));
    int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, ROLE_WARN, buf_text(&text));
    canvas_wrap(canvas, rect_take_top(area, MIN_OF(rows, MOST_ERROR_ROWS)), ROLE_WARN, buf_text(&text));
    buf_free(&text);
}

/* Lines that arrive ask for no frame, since twenty Jobs would ask without pause. One frame a second shows them all. */
static void keep_ticking(struct runs *runs)
{
    const struct view_host *host = runs->board.host;
    nanos period = MINUTE;
    vec_each (sweep, &runs->board.queue.sweeps)
        period = sweep->driven ? SECOND : period;
    vec_each (live, &runs->board.lives)
        period = (*live)->session->finished && !(*live)->session->status.retry_due ? period : SECOND;
    timer_start(&runs->tick, host->loop, period - clock_wall() % period, host->redraw, host->context);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct runs *runs = state;
    const struct board *board = &runs->board;
    struct board_table table;
    struct table_source source = open_table(runs, data, area.width, &table);
    keep_ticking(runs);
    if (board->catalog->error.status != STATUS_OK)
        draw_error(&board->catalog->error, canvas, &area);
    if (source.rows) {
        int most = area.height < LEAST_HEIGHT_FOR_PANEL ? area.height : area.height / 2;
        struct panel_subject subject = {board, selected_line(runs, &source), data, table.baseline, runs->first_key};
        table_draw(&runs->table, &source, canvas, rect_take_top(&area, (int)MIN_OF(source.rows + 2, (size_t)most)));
        board_panel_draw(&runs->panel, &subject, canvas, area);
    } else if (board->runs.count) {
        canvas_message(canvas, area, "No run matches the filter", "Esc drops it.");
    } else if (board->catalog->listed) {
        canvas_message(canvas, area, "No runs yet",
                       "Jobs appear here as they are created, and are recorded while this is open.\n\n"
                       "`rftop launch job.yaml` starts a Job, `rftop FILE` opens a saved log, and `rftop demo` shows "
                       "generated runs.");
    }
    board_table_free(&table);
}

/* ---- Keys ---- */

/* A row is where it was listed, though the kubeconfig's current context may have changed since. */
static void locate(const struct runs *runs, const struct board_run *run, struct request *request)
{
    struct settings place = catalog_place(runs->board.catalog, run->entry.source);
    const struct session_identity *identity = run->live ? &run->live->session->identity : NULL;
    request->context = identity ? identity->context : place.context;
    request->namespace = identity ? identity->namespace : place.namespace;
}

static const char *source_of(const struct board_run *run)
{
    return run->live ? run->live->session->identity.name : run->entry.source;
}

static void ask_to_edit(struct runs *runs, const struct board_run *run, enum question question, struct request *request)
{
    const char *now = question == ASKING_NOTE ? run->entry.note : run->entry.tags;
    if (!run->entry.recording) {
        request->notice = "Notes and tags are kept with a recording, and this run has none yet.";
        return;
    }
    runs->question = question;
    mem_replace(&runs->edited, run->entry.recording);
    mem_replace(&runs->answer, now ? now : "");
    for (char *comma = runs->answer; question == ASKING_TAGS && (comma = strchr(comma, ','));)
        *comma = ' ';
    request->ask = question == ASKING_NOTE ? "Note" : "Tags";
    request->ask_text = runs->answer;
}

static void mark(struct runs *runs, const struct board_line *line, struct request *request)
{
    catalog_rows rows = board_runs_of(line);
    bool marking = !board_is_marked(&runs->board, board_run_of(rows.items[0]));
    vec_each (row, &rows)
        if (board_is_marked(&runs->board, board_run_of(*row)) != marking &&
            !board_toggle_mark(&runs->board, board_run_of(*row)))
            request->notice = "No more runs can be marked. A filter chooses any number for the trend and the grid.";
    vec_free(&rows);
}

/* A run that is over is named by its recording, since its Job's name may be another's by now. */
static void name_subject(struct runs *runs, const struct board_line *line, enum action action, struct request *request)
{
    const struct board_run *run = line->run;
    bool has_job = line->kind == LINE_RUN && !text_equal(run->entry.outcome, OUTCOME_QUEUED);
    mem_replace(&runs->answer, NULL);
    if (runs->board.host->generated)
        return;
    if (!has_job && action == ACTION_STOP) {
        request->notice = runs->answer = mem_printf("`rftop stop sweep/%s` ends the whole sweep.", run->entry.sweep);
    } else if (has_job && run->entry.recording && !board_run_is_under_way(run)) {
        request->subject = runs->answer = mem_printf("run/%s", run->entry.recording);
    } else if (has_job) {
        request->subject = source_of(run);
        locate(runs, run, request);
    }
}

static bool act_on_line(struct runs *runs, const struct board_line *line, enum action action,
                        const struct board_baseline *baseline, struct request *request)
{
    const struct board_run *run = line->run;
    if (action == ACTION_PICK) {
        mark(runs, line, request);
    } else if (action == ACTION_RELAUNCH || action == ACTION_STOP || action == ACTION_SWEEP) {
        name_subject(runs, line, action, request);
    } else if (action != ACTION_SELECT && action != ACTION_BASELINE && action != ACTION_NOTE && action != ACTION_TAG) {
        return false;
    } else if (line->kind == LINE_SWEEP) {
        request->notice = "This is a sweep: choose one of its runs.";
    } else if (text_equal(run->entry.outcome, OUTCOME_QUEUED)) {
        request->notice = "This point is queued, and has no Job yet.";
    } else if (action == ACTION_SELECT) {
        request->open = source_of(run);
        locate(runs, run, request);
    } else if (action == ACTION_BASELINE && run->live && !run->entry.recording) {
        request->notice = "A baseline needs a recording, and this run has none yet.";
    } else if (action == ACTION_BASELINE) {
        request->baseline = board_run_is_baseline(run, baseline) ? baseline->source : source_of(run);
        locate(runs, run, request);
    } else {
        ask_to_edit(runs, run, action == ACTION_NOTE ? ASKING_NOTE : ASKING_TAGS, request);
    }
    return true;
}

void runs_filter(void *state, const char *filter)
{
    struct runs *runs = state;
    mem_replace(&runs->board.filter, slice_trim(slice_of(filter ? filter : "")).length ? filter : NULL);
    mem_replace(&runs->selected, NULL);
    runs->table.selected = 0;
    runs->board.stale = true;
}

static bool act_on_board(struct runs *runs, enum action action, struct request *request)
{
    struct board *board = &runs->board;
    size_t keys = MAX_OF(board->differing.keys.count, 1);
    if (action == ACTION_FILTER) {
        runs->question = ASKING_FILTER;
        request->ask = "Filter (words, !not, KEY=VALUE, fps>8)";
        request->ask_text = board->filter ? board->filter : "";
    } else if (action == ACTION_VARIANT) {
        runs->panel.kind = (enum panel_kind)((runs->panel.kind + 1) % PANEL_KINDS);
    } else if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        runs->first_key = (runs->first_key + (action == ACTION_RIGHT ? 1 : keys - 1)) % keys;
    } else if (action == ACTION_BACK && board->marks.count) {
        strings_free(&board->marks);
    } else if (action == ACTION_BACK && board->filter) {
        runs_filter(runs, NULL);
    } else {
        return false;
    }
    return true;
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct runs *runs = state;
    struct board_table table;
    struct table_source source = open_table(runs, data, runs->table.area.width, &table);
    bool handled = act_on_board(runs, action, request);
    if (!handled) {
        handled = table_act(&runs->table, &source, action, request);
        const struct board_line *line = remember_selected(runs, &source);
        handled = handled || (line && act_on_line(runs, line, action, &table.baseline, request));
    }
    board_table_free(&table);
    return handled;
}

/* The words that were typed become the tags, in place of those that it had. */
static void edit_tags(const char *recording, const char *text, struct notes_edit *edit)
{
    struct recording place = {.directory = recording_directory(recording)};
    struct recording_notes notes = {0};
    recording_notes_load(&place, &notes);
    vec_each (tag, &notes.tags)
        strings_add(&edit->remove, *tag);
    for (text += strspn(text, " ,#"); *text; text += strspn(text, " ,#")) {
        vec_push(&edit->add, mem_strndup(text, strcspn(text, " ,")));
        text += strcspn(text, " ,");
    }
    recording_notes_free(&notes);
    free(place.directory);
}

static void save_edit(struct runs *runs, const struct view_data *data, const char *text, struct request *request)
{
    struct notes_edit edit = {runs->question == ASKING_NOTE ? text : NULL};
    struct error error = {0};
    bool is_baseline = false;
    if (runs->question == ASKING_TAGS)
        edit_tags(runs->edited, text, &edit);
    vec_each (tag, &edit.add)
        is_baseline |= text_equal(*tag, TAG_BASELINE);
    free(runs->answer);
    if (recording_notes_edit(runs->edited, &edit, &error)) {
        runs->answer = mem_printf("run/%s", runs->edited);
        if (is_baseline && !text_equal(board_baseline_of(data, runs->board.host->sessions).recording, runs->edited))
            request->baseline = runs->answer;
    } else {
        request->notice = runs->answer = mem_printf("Not saved: %s", error.message);
        request->ask = runs->question == ASKING_NOTE ? "Note" : "Tags"; /* so that what was typed is not lost */
        request->ask_text = text;
    }
    catalog_look_again(runs->board.catalog);
    strings_free(&edit.add);
    strings_free(&edit.remove);
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct runs *runs = state;
    if (runs->question == ASKING_FILTER)
        runs_filter(runs, typing == TYPING_CANCELLED ? NULL : text);
    else if (typing == TYPING_ACCEPTED)
        save_edit(runs, data, text, request);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct runs *runs = state;
    struct board_table table;
    struct table_source source = open_table(runs, data, runs->table.area.width, &table);
    table_click(&runs->table, &source, x, y);
    remember_selected(runs, &source);
    board_table_free(&table);
}

static const struct hint hints[] = {
    {ACTION_SELECT},
    {ACTION_PICK, ACTION_NONE, "mark"},
    {ACTION_FILTER},
    {ACTION_BASELINE},
    {ACTION_NOTE},
    {ACTION_TAG},
    {ACTION_SORT},
    {ACTION_VARIANT, ACTION_NONE, "plot, table, trend, grid"},
    {ACTION_LEFT, ACTION_RIGHT, "other settings that differ"},
    {0},
};

const struct view runs_view = {
    "Runs", hints, create, destroy, NULL, draw, act, typed, click, .set_shown = set_shown, .caption = caption};
