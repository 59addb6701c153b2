#include "tui/views/roster.h"

#include <math.h>

#include "tui/views/layout.h"

#define GRID_LABEL 6
#define GRID_LEAST_CELL 12
#define GRID_FULL_CELL 18
#define GRID_MOST_CELL 22
#define UNGROUPED 4 /* ranks in a row or a cluster when the groups are unknown */
#define LONGEST_LIST 16
#define SILENT_HINT " (--instrument times them)"

const struct condition_look condition_looks[CONDITIONS] = {
    [CONDITION_UNKNOWN] = {"·", "unknown", ROLE_DIM},
    [CONDITION_INFERRED] = {"○", "inferred", ROLE_DIM},
    [CONDITION_PRINTING] = {"●", "printing", ROLE_GOOD},
    [CONDITION_ENDED] = {"✓", "ended", ROLE_GOOD},
    [CONDITION_RUNNING] = {"▶", "running", ROLE_TEXT},
    [CONDITION_WORKING] = {"●", "working", ROLE_GOOD},
    [CONDITION_IDLE] = {"=", "idle", ROLE_WARN},
    [CONDITION_WAITING] = {"…", "waiting", ROLE_WARN},
    [CONDITION_STUCK] = {"▼", "stuck", ROLE_BAD | STYLE_BOLD},
    [CONDITION_STRAGGLER] = {"▲", "straggler", ROLE_WARN | STYLE_BOLD},
    [CONDITION_STOPPED] = {"■", "stopped", ROLE_BAD},
    [CONDITION_EXITED] = {"×", "exited", ROLE_BAD},
    [CONDITION_FAILED] = {"!", "failed", ROLE_BAD | STYLE_BOLD},
};

static enum condition measured_state(const struct view_data *data, const struct probe_rank *probe)
{
    static const enum condition conditions[] = {
        [RANK_PRESENT] = CONDITION_RUNNING, [RANK_WORKING] = CONDITION_WORKING, [RANK_IDLE] = CONDITION_IDLE,
        [RANK_STOPPED] = CONDITION_STOPPED, [RANK_EXITED] = CONDITION_EXITED,
    };
    const struct pass *newest = vec_last(&data->run->passes);
    bool expected =
        newest && !pass_is_open(data->run, newest) && !pass_crashed(data->run, (int)data->run->passes.count - 1);
    return probe->state == RANK_EXITED && expected ? CONDITION_ENDED : conditions[probe->state];
}

/* `own` is the state of a rank that speaks for itself. */
static enum condition logged_state(const struct member *member, int rank, enum condition own)
{
    if (member->position.inferred)
        return CONDITION_INFERRED;
    return rank == 0 || member->position.newest || member->position.prompt >= 0 ? own : CONDITION_UNKNOWN;
}

static enum condition pass_condition(const struct view_data *data, const struct pass_figures *figures,
                                     const struct pass *pass)
{
    if (!pass || pass_crashed(data->run, figures->pass))
        return CONDITION_UNKNOWN;
    if (pass_is_open(data->run, pass))
        return CONDITION_PRINTING;
    return pass->info.ended || pass->info.summarized || data->run->info.done ? CONDITION_ENDED : CONDITION_UNKNOWN;
}

/* In a hang, the odd stack tells who is stuck and who only waits. */
static void add_stacks(struct roster *roster, const struct view_data *data, int pass)
{
    struct stack_groups groups = run_stack_groups(data->run);
    const struct stack_group *odd = data->summary->silence == SILENCE_HUNG ? stack_groups_odd(&groups) : NULL;
    vec_each (group, &groups.list)
        vec_each (rank, &group->ranks) {
            if (*rank >= roster->count || (group->stack->pass != pass && !(odd && roster->figures->newest)))
                continue;
            struct member *member = &roster->members[*rank];
            member->stack = group->stack;
            roster->has_stacks |= group->stack->frames.count > 0;
            if (odd)
                member->shown = group == odd ? CONDITION_STUCK : CONDITION_WAITING;
            if (odd && data->live && member->state > CONDITION_STUCK)
                member->shown = member->state;
        }
    stack_groups_free(&groups);
}

struct roster roster_open(const struct view_data *data, const struct pass_figures *figures)
{
    const struct pass *pass = figures->pass == NO_PASS ? NULL : &data->run->passes.items[figures->pass];
    const struct probe *probe = figures->newest && data->probe && data->probe->ranks.count ? data->probe : NULL;
    int failed = data->summary->failed && data->summary->diagnosis.pass == figures->pass ? data->summary->diagnosis.rank
                                                                                         : NO_RANK;
    int count = pass ? MAX_OF(pass_rank_count(data->run, pass), pass->series.count > 0) : data->run->info.spec_ranks;
    count = MAX_OF(count, MAX_OF(failed + 1, probe ? vec_last(&probe->ranks)->rank + 1 : 0));
    count = MAX_OF(count, figures->ranks.count ? vec_last(&figures->ranks)->rank + 1 : 0);
    struct roster roster = {pass, MIN_OF(count, RUN_MAX_RANKS), .measured = probe, .figures = figures};
    roster.members = mem_array((size_t)roster.count + 1, sizeof *roster.members);
    roster.group = pass && rank_tp_index(pass, 0) >= 0 ? pass->info.tp : 0;
    vec_each (stats, &figures->ranks)
        if (stats->rank < roster.count)
            roster.members[stats->rank].stats = stats;

    enum condition own = pass_condition(data, figures, pass);
    for (int rank = 0; rank < roster.count; rank++) {
        struct member *member = &roster.members[rank];
        member->position = pass ? rank_position(pass, rank) : (struct rank_position){-1, -1};
        member->probe = probe_rank(probe, rank);
        member->state = rank == failed  ? CONDITION_FAILED
                        : member->probe ? measured_state(data, member->probe)
                                        : logged_state(member, rank, own);
        member->shown =
            member->stats && member->stats->straggler ? MAX_OF(member->state, CONDITION_STRAGGLER) : member->state;
        roster.has_waiting |=
            member->stats && member->stats->waiting.compared && isfinite(member->stats->waiting.percent);
    }
    add_stacks(&roster, data, figures->pass);
    return roster;
}

void roster_close(struct roster *roster)
{
    free(roster->members);
}

int roster_list(const struct roster *roster, enum condition condition, struct buf *out)
{
    int count = 0;
    for (int rank = 0; rank < roster->count; rank++) {
        int first = rank;
        while (rank < roster->count && roster->members[rank].shown == condition)
            rank++;
        if (rank > first)
            buf_printf(out, "%s%d", count ? ", " : "", first);
        if (rank > first + 1)
            buf_printf(out, "-%d", rank - 1);
        count += rank - first;
    }
    return count;
}

static void draw_cell(const struct roster *roster, int rank, int chosen, struct canvas *canvas, struct rect cell)
{
    const struct member *member = &roster->members[rank];
    const struct condition_look *look = &condition_looks[member->shown];
    struct rect whole = cell;
    int digits = roster->count > 10 ? 2 : 1;
    bool tight = cell.width < LAYOUT_RANK_CELL + digits; /* and the space is better spent between cells */
    bool grave = member->shown >= CONDITION_STRAGGLER;
    canvas_add(canvas, &cell, grave ? look->style : ROLE_DIM, "r%-*d%s", digits, rank, tight ? "" : " ");
    if (!tight) /* or the legend has the marks */
        canvas_add(canvas, &cell, look->style, "%s", look->mark);
    double ms = member->stats ? member->stats->median_dit_ms : NAN;
    double skew = member->stats ? member->stats->skew_percent : NAN;
    double waiting = member->stats && member->stats->waiting.samples ? member->stats->waiting.percent : NAN;
    if (roster->has_waiting)
        canvas_add(canvas, &cell, grave ? look->style : ROLE_TEXT, isnan(waiting) ? " -" : " %.0f%%", waiting);
    else if (isfinite(ms))
        canvas_add(canvas, &cell, grave ? look->style : ROLE_TEXT, ms < 9999.5 ? " %4.0f" : " %3.0fs",
                   ms < 9999.5 ? ms : ms / 1000);
    else if (!tight)
        canvas_add(canvas, &cell, grave ? look->style : ROLE_DIM, " %s", look->word);
    if (whole.width >= GRID_FULL_CELL - 1 && isfinite(skew) && !roster->has_waiting)
        canvas_add(canvas, &cell, grave ? look->style : ROLE_DIM, fabs(skew) < 9.95 ? " %+.1f%%" : " %+.0f%%",
                   fabs(skew) < 0.05 ? 0 : skew);
    whole.width -= cell.width;
    canvas_mark(canvas, whole, rank == chosen ? STYLE_SELECTED : 0);
}

/* A new pass takes a while to show a straggler, and until it could, the last one's stays in sight. */
static void draw_earlier_straggler(const struct pass_figures *figures, struct canvas *canvas, struct rect *line)
{
    const struct condition_look *look = &condition_looks[CONDITION_STRAGGLER];
    if (*figures->earlier_pass.text)
        canvas_add(canvas, line, look->style, "%s %s: rank %d in %s   ", look->mark, look->word,
                   figures->earlier_straggler, figures->earlier_pass.text);
}

/* The line at which the first rank in that condition is stuck, or spends more of its time than its peers. */
static void add_place(const struct roster *roster, enum condition condition, struct buf *out)
{
    const struct member *member = roster->members;
    while (member->shown != condition)
        member++;
    const struct stack_frame *frame = NULL;
    if (condition == CONDITION_STRAGGLER && member->stats)
        frame = member->stats->waiting.differences[0].frame;
    else if (condition == CONDITION_STUCK && member->stack && member->stack->frames.count)
        frame = stack_telling_frame(member->stack);
    if (frame) {
        buf_add_text(out, " in ");
        stack_frame_describe(frame, out);
    }
}

/* Says nothing if no rank is in that condition. */
static void describe_condition(const struct roster *roster, enum condition condition, struct buf *out)
{
    struct buf ranks = {0};
    int count = roster_list(roster, condition, &ranks);
    const char *word = condition == CONDITION_INFERRED ? "silent" : condition_looks[condition].word;
    const char *plural = count > 1 ? "s" : "";
    if (count == roster->count && count > 1)
        buf_printf(out, "all %d ranks %s", count, word);
    else if (ranks.length > LONGEST_LIST)
        buf_printf(out, "%d ranks %s", count, word);
    else if (count && condition >= CONDITION_WAITING)
        buf_printf(out, "%s: rank%s %s", word, plural, ranks.data);
    else if (count)
        buf_printf(out, "rank%s %s %s", plural, ranks.data, word);
    if (count == 1)
        add_place(roster, condition, out);
    buf_free(&ranks);
}

/* The gravest comes first, and what does not fit after it is left out. */
static void draw_legend(const struct roster *roster, struct canvas *canvas, struct rect line)
{
    int start = line.x;
    draw_earlier_straggler(roster->figures, canvas, &line);
    for (int condition = CONDITIONS; condition--;) {
        struct buf text = {0};
        const struct condition_look *look = &condition_looks[condition];
        describe_condition(roster, (enum condition)condition, &text);
        if (text.length && (line.x == start || canvas_measure(canvas, text.data) + 2 <= line.width)) {
            canvas_add(canvas, &line, look->style, "%s ", look->mark);
            canvas_add(canvas, &line, condition >= CONDITION_WAITING ? look->style : ROLE_DIM, "%s", text.data);
            if (condition == CONDITION_INFERRED && line.width >= (int)strlen(SILENT_HINT))
                canvas_add(canvas, &line, ROLE_DIM, SILENT_HINT);
            rect_take_left(&line, 3);
        }
        buf_free(&text);
    }
}

static void draw_marks(const struct roster *roster, int chosen, struct canvas *canvas, struct rect *line)
{
    int group = roster->group > 1 ? roster->group : UNGROUPED;
    bool spaced = roster->count + roster->count / group <= line->width + 1;
    for (int rank = 0; rank < roster->count; rank++) {
        const struct condition_look *look = &condition_looks[roster->members[rank].shown];
        rect_take_left(line, spaced && rank && rank % group == 0);
        if (line->width == 1 && rank + 1 < roster->count)
            canvas_add(canvas, line, ROLE_DIM, "…");
        canvas_add(canvas, line, look->style | (rank == chosen ? STYLE_SELECTED : 0), "%s", look->mark);
    }
    rect_take_left(line, 3);
}

int roster_strip_cells(const struct roster *roster)
{
    bool telling = roster->has_waiting || (roster->pass && roster->pass->series.count > 1);
    return telling ? roster->count : MIN_OF(roster->count, 1);
}

void roster_draw_strip(const struct roster *roster, int chosen, struct canvas *canvas, struct rect area)
{
    int cell = LAYOUT_RANK_CELL + (roster->count > 10), across = layout_rank_cells(area.width, roster->count);
    if (rect_empty(area) || !roster->count)
        return;
    if (roster_strip_cells(roster) == 1 || area.height == 1) {
        draw_legend(roster, canvas, rect_row(area, area.height - 1));
        return;
    }
    if (roster->count > across * (area.height - 1)) {
        struct rect line = rect_row(area, 0);
        draw_marks(roster, chosen, canvas, &line);
        draw_legend(roster, canvas, rect_row(area, 1));
        return;
    }
    int rows = (roster->count + across - 1) / across;
    struct rect legend = rect_row(area, rows);
    canvas_text(canvas, rect_take_left(&area, LAYOUT_RANK_LABEL), ALIGN_LEFT, ROLE_DIM,
                roster->has_waiting ? "waiting" : "DiT ms");
    across = (roster->count + rows - 1) / rows;
    cell = MIN_OF((area.width + 1) / across, cell + 4);
    for (int rank = 0; rank < roster->count; rank++)
        draw_cell(roster, rank, chosen, canvas,
                  (struct rect){area.x + rank % across * cell, area.y + rank / across, cell - 1, 1});
    draw_legend(roster, canvas, legend);
}

static int grid_across(const struct roster *roster, int width)
{
    int across = roster->group ? roster->group : UNGROUPED;
    while (across > 1 && across * GRID_LEAST_CELL > width - GRID_LABEL)
        across = (across + 1) / 2;
    return across;
}

int roster_grid_rows(const struct roster *roster, int width)
{
    int across = grid_across(roster, width);
    return (roster->count + across - 1) / across;
}

void roster_draw_grid(const struct roster *roster, int chosen, struct canvas *canvas, struct rect area)
{
    int across = grid_across(roster, area.width), cell = MIN_OF((area.width - GRID_LABEL) / across, GRID_MOST_CELL);
    int first =
        MAX_OF(MIN_OF(chosen / across - area.height / 2, roster_grid_rows(roster, area.width) - area.height), 0);
    for (int row = 0; row < area.height; row++) {
        struct rect line = rect_row(area, row), label = rect_take_left(&line, GRID_LABEL);
        int start = (first + row) * across;
        if (roster->group && start < roster->count && start % roster->group == 0)
            canvas_printf(canvas, label, ALIGN_LEFT, ROLE_DIM, "SP %d", rank_sp_index(roster->pass, start));
        for (int rank = start; rank < MIN_OF(start + across, roster->count); rank++)
            draw_cell(roster, rank, chosen, canvas, rect_take_left(&line, cell));
    }
}
