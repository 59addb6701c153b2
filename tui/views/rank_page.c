/* One rank's page, reached from the Ranks view: whether it holds the others up, its stack, the lines at which it spends
 * its time beside its peers' share of them, and the last lines that it wrote. */
#include <math.h>

#include "parse/prefix.h"
#include "tui/views/pass_figures.h"
#include "tui/views/ranks_time.h"
#include "tui/views/stack_sheet.h"
#include "tui/views/views.h"
#include "tui/widgets/bar.h"

#define COLUMN_WIDTH 70
#define LEAST_SHEET_ROWS 28
#define HOTTEST 8
#define LAST_LINES 16
#define LINES_SEARCHED 1500 /* at the end of each stream */
#define MOST_STREAMS 8      /* the newest */
#define BAR_WIDTH 10

struct own_line {
    moment moment;
    char *text;
};

struct rank_page {
    int rank, top;
    bool whole;
    struct pass_figures figures;
    VEC(struct own_line) lines; /* the newest first */
    unsigned long lines_revision;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct rank_page));
}

static void keep_lines(struct rank_page *page, size_t count)
{
    while (page->lines.count > count)
        free(page->lines.items[--page->lines.count].text);
}

static void destroy(void *state)
{
    struct rank_page *page = state;
    keep_lines(page, 0);
    vec_free(&page->lines);
    pass_figures_clear(&page->figures);
    free(page);
}

static void enter(void *state, const char *argument)
{
    ((struct rank_page *)state)->rank = (int)strtol(argument ? argument : "0", NULL, 10);
}

/* ---- Its last lines ---- */

static int newest_first(const void *a, const void *b)
{
    moment first = ((const struct own_line *)a)->moment, second = ((const struct own_line *)b)->moment;
    return (first < second) - (first > second);
}

/* Rank 0 of the first pod is the one that prints without a label. */
static bool wrote(int rank, const struct stream_identity *identity, const struct buf *line)
{
    int label = NO_RANK;
    if (prefix_rank((struct slice){buf_text(line), line->length}, &label))
        return label == rank;
    return rank == 0 && !identity->index && line->length && !text_starts(buf_text(line), "[rftop]");
}

/* A pass file and the log may both have the line. */
static void add_line(struct rank_page *page, moment when, const char *text)
{
    vec_each (line, &page->lines)
        if (text_equal(line->text, text))
            return;
    vec_push(&page->lines, (struct own_line){when, mem_strdup(text)});
    vec_sort(&page->lines, newest_first);
    keep_lines(page, LAST_LINES);
}

static void find_lines(struct rank_page *page, const struct view_data *data)
{
    const struct run *run = data->run;
    struct buf text = {0};
    keep_lines(page, 0);
    for (size_t stream = run_stream_count(run), searched = 0; stream-- && searched < MOST_STREAMS;) {
        const struct stream_identity *identity = &run_stream(run, stream)->identity;
        if (identity->role == STREAM_TELEMETRY || identity->container_role != CONTAINER_BENCHMARK)
            continue;
        uint32_t last = run_line_at(run, stream, run->now);
        searched++;
        for (struct place place = {stream, last > LINES_SEARCHED ? last - LINES_SEARCHED : 1}; place.line <= last;
             place.line++)
            if (session_line(data->session, place, &text, NULL) && wrote(page->rank, identity, &text))
                add_line(page, run_moment_of(run, place), buf_text(&text));
    }
    buf_free(&text);
}

static void write_lines(struct rank_page *page, const struct view_data *data, struct sheet *sheet)
{
    if (data->session && page->lines_revision != data->revision)
        find_lines(page, data);
    page->lines_revision = data->revision;
    sheet_heading(sheet, "Last lines, newest first");
    for (size_t at = 0; at < page->lines.count; at++)
        canvas_text(&sheet->page, sheet_row(sheet), ALIGN_LEFT, ROLE_TEXT, page->lines.items[at].text);
    if (!page->lines.count)
        sheet_paragraph(sheet, "", ROLE_DIM, "None of the newest lines is marked as this rank's.");
}

/* ---- Its samples and its stack ---- */

static void write_hottest(const rank_table *ranks, const struct rank_waiting *waiting, struct sheet *sheet)
{
    const struct rank_samples *samples = waiting->samples;
    stack_frames frames = samples_hottest(samples);
    canvas_printf(&sheet->page, sheet_heading(sheet, "Hottest frames"), ALIGN_RIGHT, ROLE_DIM, " of %d samples",
                  samples->count);
    canvas_printf(&sheet->page, sheet_row(sheet), ALIGN_LEFT, ROLE_DIM, "time %*s peers", BAR_WIDTH, "");
    for (size_t place = 0; place < MIN_OF(frames.count, HOTTEST); place++) {
        const struct stack_frame *frame = &frames.items[place];
        double peers = 0, share = 100.0 * frame->own / samples->count;
        size_t count = 0;
        vec_each (other, ranks)
            if (other->waiting.samples && other->waiting.samples != samples && other->waiting.role == waiting->role) {
                peers += samples_own_percent(other->waiting.samples, frame);
                count++;
            }
        bool differs = false;
        for (size_t at = 0; at < WAITING_DIFFERENCES && waiting->differences[at].frame; at++)
            differs |= stack_frame_equal(waiting->differences[at].frame, frame);
        struct rect row = sheet_row(sheet);
        canvas_add(&sheet->page, &row, differs ? ROLE_WARN | STYLE_BOLD : ROLE_VALUE, "%3.0f%% ", share);
        bar_draw(&sheet->page, rect_take_left(&row, BAR_WIDTH), differs ? ROLE_WARN : ROLE_ACCENT, share / 100);
        canvas_add(&sheet->page, &row, ROLE_DIM, " %4s%c  ", units_number(count ? peers / (double)count : NAN, 0).text,
                   count ? '%' : ' ');
        stack_sheet_frame(sheet, row, frame);
    }
    vec_free(&frames);
}

static const struct rank_stats *stats_of(const struct rank_page *page)
{
    vec_each (stats, &page->figures.ranks)
        if (stats->rank == page->rank)
            return stats;
    return NULL;
}

static void write_verdict(const struct rank_stats *stats, struct sheet *sheet)
{
    struct buf text = {0};
    if (!stats || !stats->straggler)
        return;
    buf_printf(&text, "Rank %d is a straggler: ", stats->rank);
    straggler_describe(stats, &text);
    sheet_paragraph(sheet, "▲ ", ROLE_WARN, buf_text(&text));
    buf_free(&text);
}

static void write_stack(const struct rank_page *page, const struct view_data *data, struct sheet *sheet)
{
    struct stack_groups groups = run_stack_groups(data->run);
    const struct stack_group *group = stack_group_of(&groups, page->rank);
    struct buf title = {0};
    buf_add_text(&title, "Stack");
    if (group && group->ranks.count > 1) {
        buf_add_text(&title, ", the same in ");
        rank_list_describe(&group->ranks, &title);
    }
    if (group) {
        stack_sheet_write(sheet, data, buf_text(&title), group->stack, page->whole);
    } else {
        sheet_heading(sheet, "Stack");
        sheet_paragraph(sheet, "", ROLE_DIM, stack_sheet_excuse(data, false));
    }
    buf_free(&title);
    stack_groups_free(&groups);
}

/* Takes rows from the bottom of a large screen. */
static void draw_peers(const struct rank_page *page, const struct view_data *data, struct canvas *canvas,
                       struct rect *area)
{
    struct roster roster = roster_open(data, &page->figures);
    int rows = MIN_OF(roster.count + 2, area->height - LEAST_SHEET_ROWS);
    if (roster.has_waiting && page->rank < roster.count && area->width > 2 * COLUMN_WIDTH &&
        rows >= MIN_OF(roster.count, 8) + 2)
        ranks_time_draw(&roster, page->rank, canvas, rect_take_bottom(area, rows));
    roster_close(&roster);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct rank_page *page = state;
    pass_figures_update(&page->figures, data, CHOOSE_CURRENT);
    draw_peers(page, data, canvas, &area);
    struct sheet sheet = sheet_open(canvas, area, COLUMN_WIDTH);
    const struct rank_stats *stats = stats_of(page);
    write_verdict(stats, &sheet);
    write_stack(page, data, &sheet);
    if (stats && stats->waiting.samples) {
        write_hottest(&page->figures.ranks, &stats->waiting, &sheet);
    } else {
        sheet_heading(&sheet, "Hottest frames");
        sheet_paragraph(&sheet, "", ROLE_DIM, "It has no samples in this pass. They come from --instrument.");
    }
    sheet_break(&sheet);
    write_lines(page, data, &sheet);
    sheet_show(&sheet, canvas, &page->top);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct rank_page *page = state;
    pass_figures_update(&page->figures, data, CHOOSE_CURRENT);
    if (action == ACTION_VARIANT) {
        page->whole = !page->whole;
    } else if (action == ACTION_SELECT && stats_of(page) && stats_of(page)->blocks) {
        data->focus->rank = page->rank;
        request->show = live_view.name;
    } else if (action == ACTION_SELECT) {
        request->notice = "That rank prints no timings. Relaunch with --instrument to time them all.";
    } else {
        return pass_figures_switch_pass(&page->figures, data, action, request) || sheet_scroll(&page->top, action);
    }
    return true;
}

static const struct hint hints[] = {
    {ACTION_SELECT, ACTION_NONE, "plot"},
    {ACTION_STACKS},
    {ACTION_VARIANT, ACTION_NONE, "every frame"},
    {ACTION_UP, ACTION_DOWN, "scroll"},
    {0},
};

const struct view rank_page_view = {"Rank", hints, create, destroy, NULL, draw, act, .enter = enter};
