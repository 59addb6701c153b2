#include "tui/views/log.h"

#include <time.h>

#include "analysis/pods.h"
#include "analysis/progress.h"
#include "tui/core/strip.h"
#include "tui/views/log_search.h"

#define LEAST_WIDTH_FOR_TIMES 110
#define TIME_WIDTH 9
#define MARK_WIDTH 3
#define WRITER_WIDTH 13
#define LEAST_WIDTH_FOR_WRITERS 50
#define MOST_WRAPPED_ROWS 5
#define SIDE_STEP 20
#define MOST_MARKING_TIME (5 * MILLISECOND) /* a frame */

struct position {
    uint32_t row;
    bool held; /* it stays on its line, rather than following the end */
};

struct log {
    const struct view_host *host;
    struct log_rows listed;
    bool chosen; /* the user has said which lines to list */
    size_t choice;
    struct place wanted; /* a line to go to when the run is next at hand */
    struct position position, before_search;
    uint32_t top;
    bool jumped; /* the cursor went far, so lines after it should be in sight too */
    int left;    /* cells scrolled off */
    bool cut;    /* a line last drawn ran past the right edge */
    bool reveal; /* scroll sideways to the cursor's match */
    int wrapped; /* rows that the cursor's line last took */
    struct rect rows;
    struct log_search search;
    struct buf line;
};

static void jump_to_row(struct log *log, uint32_t row)
{
    log->position = (struct position){row, true};
    log->jumped = true;
    log->left = 0;
}

void log_show(void *state, struct place place)
{
    struct log *log = state;
    log->wanted = (struct place){place.stream, MAX_OF(place.line, 1)};
}

static void on_search(void *context)
{
    struct log *log = context;
    if (log->search.state == SEARCH_FOUND) {
        jump_to_row(log, log->search.at);
        log->reveal = true;
    }
    log->host->redraw(log->host->context);
}

static void *create(const struct view_host *host)
{
    struct log *log = mem_alloc(sizeof *log);
    log->host = host;
    log->search = (struct log_search){.changed = on_search, .context = log, .rows = &log->listed};
    return log;
}

static void destroy(void *state)
{
    struct log *log = state;
    log_search_clear(&log->search);
    log_rows_free(&log->listed);
    buf_free(&log->line);
    free(log);
}

static void choose(struct log *log, const struct run *run, size_t choice)
{
    log_search_stop(&log->search);
    log->chosen = true;
    log->choice = choice;
    log_rows_choose(&log->listed, run, choice);
}

/* Lists the lines, brings the cursor within them, and returns how many there are. */
static uint32_t settle(struct log *log, const struct run *run)
{
    struct position *position = &log->position;
    if (!log->chosen && !(position->held && log->listed.count))
        log->choice = log_rows_first_choice(run);
    log_rows_choose(&log->listed, run, log->choice);
    if (!log->listed.count) /* the moment shown is before that stream began */
        log_rows_choose(&log->listed, run, log_rows_first_choice(run));
    if (log->wanted.line) {
        if (!log_rows_find(&log->listed, log->wanted))
            choose(log, run, run_writer_of(run, log->wanted));
        jump_to_row(log, log_rows_find(&log->listed, log->wanted));
        log->wanted.line = 0;
    }
    uint32_t count = log->listed.count;
    position->row = position->held ? MIN_OF(MAX_OF(position->row, 1), count) : count;
    return count;
}

static struct place cursor_place(const struct log *log)
{
    return log_rows_place(&log->listed, log->position.row);
}

static void scroll(struct log *log, uint32_t count, uint32_t height)
{
    uint32_t line = log->position.row;
    if (log->jumped && (line < log->top || line >= log->top + height * 2 / 3))
        log->top = line > height / 3 ? line - height / 3 : 1;
    log->jumped = false;
    if (line >= log->top + height)
        log->top = line + 1 - height;
    log->top = MAX_OF(1, MIN_OF(MIN_OF(log->top, line), count > height ? count + 1 - height : 1));
}

#define FACT_AT(vec, when) \
    (RUN_COUNT_UNTIL(vec, when) > RUN_COUNT_UNTIL(vec, (when)-1) ? &(vec)->items[RUN_COUNT_UNTIL(vec, when) - 1] : NULL)

struct emphasis {
    unsigned style;
    const char *mark;
};

static struct emphasis emphasis_of(const struct run *run, struct place place, const char *text)
{
    moment when = MAX_OF(run_moment_of(run, place), 1);
    const struct fault *fault = FACT_AT(&run->faults, when);
    const struct note *note = FACT_AT(&run->notes, when);
    if (fault && fault->role != FAULT_HINT)
        return (struct emphasis){fault->role == FAULT_CAUSE ? ROLE_BAD : ROLE_WARN, "✗"};
    if (note && (note->kind == NOTE_GAP || note->kind == NOTE_LIMIT))
        return (struct emphasis){ROLE_WARN, "!"};
    if (FACT_AT(&run->phases, when) && when > 1)
        return (struct emphasis){ROLE_ACCENT | STYLE_BOLD, "▶"};
    return (struct emphasis){text[0] == '+' && strspn(text, "+") == strcspn(text, " ") ? ROLE_DIM : ROLE_TEXT, " "};
}

/* The cells taken by the first `length` bytes of the line. */
static int measure_head(struct buf *line, const struct canvas *canvas, size_t length)
{
    char kept = line->data[length];
    line->data[length] = '\0';
    int width = canvas_measure(canvas, line->data);
    line->data[length] = kept;
    return width;
}

/* The first match that starts at or after `from` and is not empty; absent if there is none, or no time to look. */
static struct slice find_match(const struct log *log, size_t from, nanos due)
{
    struct slice text = {log->line.data, log->line.length};
    if (!log->search.regex || clock_steady() > due || regex_search(log->search.regex, text, from) != REGEX_MATCH)
        return (struct slice){0};
    struct slice match = regex_group(log->search.regex, 0);
    return match.length ? match : (struct slice){0};
}

/* Draws the line from the cell `log->left` on, going on in each row of the area. Matches stand out of a selection. */
static void draw_text(struct log *log, unsigned style, nanos due, struct canvas *canvas, struct rect area)
{
    const char *text = buf_text(&log->line);
    struct slice match = find_match(log, 0, due);
    int x = -log->left, y = 0;
    for (size_t at = 0; at < log->line.length && !rect_empty(area);) {
        uint32_t character;
        if (x >= area.width && ++y == area.height) {
            canvas_put(canvas, area.x + area.width - 1, area.y + y - 1, ROLE_DIM | (style & STYLE_SELECTED), L'›');
            log->cut = true;
            return;
        }
        x = x >= area.width ? 0 : x;
        if (match.data && text + at >= match.data + match.length)
            match = find_match(log, at, due);
        bool matched = match.data && text + at >= match.data;
        at += utf8_decode(text + at, log->line.length - at, &character);
        x += canvas_put(canvas, area.x + x, x < 0 ? -1 : area.y + y, matched ? ROLE_MATCH : style, character);
    }
}

/* The cursor's line is wrapped, so that an error can be read to its end. Returns how many rows it needs. */
static int fit_cursor(struct log *log, struct session *session, const struct canvas *canvas, int width)
{
    int most = MAX_OF(MIN_OF(log->rows.height / 3, MOST_WRAPPED_ROWS), 1);
    if (width < 1 || !log->position.held || !session_line(session, cursor_place(log), &log->line, NULL))
        return 1;
    struct slice match = log->reveal ? find_match(log, 0, INT64_MAX) : (struct slice){0};
    size_t start = match.data ? (size_t)(match.data - log->line.data) : 0;
    if (start && measure_head(&log->line, canvas, start + match.length) >= most * width)
        log->left = MAX_OF(measure_head(&log->line, canvas, start) - width / 3, 0);
    log->reveal = false;
    int cells = canvas_measure(canvas, buf_text(&log->line)) - log->left;
    return MAX_OF(MIN_OF((cells + width - 1) / width, most), 1);
}

static void draw_time(nanos time, struct canvas *canvas, struct rect *row)
{
    time_t seconds = (time_t)(time / SECOND);
    struct tm local;
    char text[16] = "";
    if (time && localtime_r(&seconds, &local))
        strftime(text, sizeof text, "%H:%M:%S", &local);
    canvas_add(canvas, row, ROLE_DIM, " %-8s", text);
}

/* The end of a pod's name is what tells it from the Job's others. Within one pod, the container's name does. */
static void draw_writer(const struct run *run, struct place place, struct canvas *canvas, struct rect *row)
{
    size_t writer = run_writer_of(run, place);
    const struct stream_identity *own = writer == SIZE_MAX ? NULL : &run_stream(run, writer)->identity;
    const char *name = !own                                                                      ? NULL
                       : own->container_role == CONTAINER_BENCHMARK && run_has_several_pods(run) ? own->pod
                                                                                                 : own->container;
    size_t length = name ? strlen(name) : 0;
    canvas_add(canvas, row, ROLE_ACCENT, " %-*s", WRITER_WIDTH - 1,
               name ? name + length - MIN_OF(length, WRITER_WIDTH - 1) : "");
}

static void draw_lines(struct log *log, const struct view_data *data, uint32_t count, struct canvas *canvas)
{
    struct rect rest = log->rows;
    bool all = log->listed.choice == ALL_LOGS, writers = all && rest.width >= LEAST_WIDTH_FOR_WRITERS;
    int digits = snprintf(NULL, 0, "%u", all ? count : log_rows_place(&log->listed, count).line);
    bool times = data->run->first_time && rest.width >= LEAST_WIDTH_FOR_TIMES;
    int margin = digits + (times ? TIME_WIDTH : 0) + (writers ? WRITER_WIDTH : 0) + MARK_WIDTH;
    log->wrapped = fit_cursor(log, data->session, canvas, rest.width - margin);
    scroll(log, count, (uint32_t)(rest.height - log->wrapped + 1));
    log->cut = false;
    nanos due = clock_steady() + MOST_MARKING_TIME;
    for (uint32_t at = log->top; rest.height && at <= count; at++) {
        struct place place = log_rows_place(&log->listed, at);
        bool chosen = log->position.held && at == log->position.row;
        unsigned flags = chosen ? STYLE_SELECTED : 0;
        struct rect row = rect_take_top(&rest, chosen ? log->wrapped : 1), whole = row;
        nanos time = 0;
        if (!session_line(data->session, place, &log->line, &time))
            buf_truncate(&log->line, 0);
        struct emphasis emphasis = emphasis_of(data->run, place, buf_text(&log->line));
        canvas_add(canvas, &row, ROLE_DIM, "%*u", digits, place.line);
        if (times)
            draw_time(time, canvas, &row);
        if (writers)
            draw_writer(data->run, place, canvas, &row);
        canvas_add(canvas, &row, emphasis.style, " %s ", emphasis.mark);
        canvas_mark(canvas, whole, flags);
        draw_text(log, emphasis.style | flags, due, canvas, row);
    }
}

static void describe_search(const struct log_search *search, struct strip *strip)
{
    strip_add(strip, 60, ROLE_ACCENT, "/%.40s", search->pattern);
    if (search->literal)
        strip_add(strip, 50, ROLE_DIM, "as plain text");
    if (search->state == SEARCH_RUNNING)
        strip_add(strip, 90, ROLE_ACCENT, "searching %d%%", (int)(100 - 100.0 * search->left / search->count));
    else if (search->state == SEARCH_NOT_FOUND)
        strip_add(strip, 90, ROLE_WARN, "not found");
    else if (search->state == SEARCH_TOO_COSTLY)
        strip_add(strip, 90, ROLE_WARN, "too costly on line %u: simplify it",
                  log_rows_place(search->rows, search->at).line);
    else if (search->state == SEARCH_FOUND && search->wrapped)
        strip_add(strip, 40, ROLE_DIM, "wrapped");
}

static void draw_caption(const struct log *log, const struct view_data *data, uint32_t count, struct canvas *canvas,
                         struct rect line)
{
    const struct run *run = data->run;
    int phase = run_phase_at(run, run_moment_of(run, cursor_place(log)));
    size_t other = log_rows_next_choice(run, log->listed.choice);
    struct strip strip = {0};
    strip_add(&strip, 80, ROLE_TITLE, "%s", log_rows_name(run, log->listed.choice));
    strip_add(&strip, STRIP_ESSENTIAL, ROLE_TEXT, "line %u of %u", log->position.row, count);
    if (phase >= 0)
        strip_add(&strip, 30, ROLE_DIM, "in %s", run->phases.items[phase].label);
    if (log->left)
        strip_add(&strip, 35, ROLE_DIM, "from column %d", log->left + 1);
    if (log->search.pattern)
        describe_search(&log->search, &strip);
    strip.right = true;
    if (other != log->listed.choice) {
        strip_add(&strip, 20, ROLE_KEY, "%s", keys_name(ACTION_VARIANT, true).text);
        strip_join(&strip, ROLE_DIM, " %s", log_rows_name(run, other));
    }
    if (!log->position.held && !run_is_over(run))
        strip_add(&strip, 70, ROLE_GOOD, "following");
    strip_draw(&strip, canvas, line);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct log *log = state;
    uint32_t count = settle(log, data->run);
    if (!count) {
        canvas_message(canvas, area, data->run->info.closed ? "There are no lines" : "No lines yet", NULL);
        return;
    }
    struct rect caption = rect_take_top(&area, area.height > 1 ? 1 : 0);
    log->rows = area;
    draw_lines(log, data, count, canvas);
    draw_caption(log, data, count, canvas, caption);
}

static void jump_to_phase(struct log *log, const struct run *run, bool later, struct request *request)
{
    moment from = run_moment_of(run, cursor_place(log));
    size_t at = RUN_COUNT_UNTIL(&run->phases, later || !from ? from : from - 1) - !later;
    if (at < run->phases.count)
        log_show(log, run_locate(run, run->phases.items[at].moment));
    else
        request->notice = later ? "There is no later phase." : "There is no earlier phase.";
}

static bool move(struct log *log, uint32_t count, enum action action)
{
    struct position *position = &log->position;
    uint32_t line = position->row, page = (uint32_t)MAX_OF(log->rows.height - 1, 1);
    if (action == ACTION_UP || action == ACTION_DOWN) {
        line = action == ACTION_DOWN ? line + 1 : line - (line > 1);
    } else if (action == ACTION_PAGE_UP) {
        line -= MIN_OF(page, line);
        log->top -= MIN_OF(page, log->top);
    } else if (action == ACTION_PAGE_DOWN) {
        line += page;
        log->top += page;
    } else if (action == ACTION_FIRST || action == ACTION_LAST) {
        line = action == ACTION_FIRST ? 1 : count + 1;
    } else if (action == ACTION_FOLLOW) {
        line = position->held ? count + 1 : count;
    } else {
        return false;
    }
    *position = (struct position){line, line <= count};
    log_search_stop(&log->search);
    return true;
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct log *log = state;
    uint32_t count = settle(log, data->run);
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        log->left = action == ACTION_LEFT ? MAX_OF(log->left - SIDE_STEP, 0) : log->left + SIDE_STEP * log->cut;
        return true;
    case ACTION_PREVIOUS_PASS:
    case ACTION_NEXT_PASS:
        jump_to_phase(log, data->run, action == ACTION_NEXT_PASS, request);
        return true;
    case ACTION_VARIANT:
        choose(log, data->run, log_rows_next_choice(data->run, log->listed.choice));
        log->position = (struct position){0};
        return true;
    case ACTION_FILTER:
        log->before_search = log->position;
        request->ask = "Search (regex)";
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        log_search_start(&log->search, data->session, log->position.row, action == ACTION_NEXT_MATCH ? 1 : -1);
        request->notice = log->search.pattern ? NULL : "Press / to search first.";
        return true;
    case ACTION_BACK:
        if (!log->search.pattern && !log->left)
            return false;
        log_search_clear(&log->search);
        log->left = 0;
        return true;
    default:
        return move(log, count, action);
    }
}

/* Searches as the pattern is typed, always from where the cursor was: from the top if it was following the end. */
static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct log *log = state;
    (void)request;
    if (typing == TYPING_ACCEPTED)
        return;
    log->position = log->before_search;
    log->left = 0;
    settle(log, data->run);
    uint32_t from = log->position.held && log->position.row ? log->position.row - 1 : 0;
    log_search_set(&log->search, typing == TYPING_CANCELLED ? "" : text);
    log_search_start(&log->search, data->session, from, 1);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct log *log = state;
    (void)data;
    if (!rect_holds(log->rows, x, y))
        return;
    uint32_t *row = &log->position.row;
    uint32_t line = log->top + (uint32_t)(y - log->rows.y), extra = (uint32_t)log->wrapped - 1;
    *row = line > *row ? line - MIN_OF(line - *row, extra) : line;
    log->position.held = true;
}

static const struct hint hints[] = {
    {ACTION_FILTER, ACTION_NONE, "search"},
    {ACTION_NEXT_MATCH, ACTION_PREVIOUS_MATCH},
    {ACTION_PREVIOUS_PASS, ACTION_NEXT_PASS, "phase"},
    {ACTION_FOLLOW},
    {ACTION_LEFT, ACTION_RIGHT, "pan"},
    {0},
};

const struct view log_view = {"Log", hints, create, destroy, NULL, draw, act, typed, click};
