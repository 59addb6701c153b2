/* The Stacks view: where every rank is, with ranks that are in the same place together. */
#include "base/redact.h"
#include "tui/views/stack_sheet.h"
#include "tui/views/views.h"

#define COLUMN_WIDTH 60

struct stacks {
    int top;
    bool whole;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct stacks));
}

/* Wraps the text at the top of the area, and takes those rows and one more from it. */
static void lead_with(struct canvas *canvas, struct rect *area, unsigned style, const char *text)
{
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(text));
    int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, style, buf_text(&safe));
    canvas_wrap(canvas, rect_take_top(area, MIN_OF(rows, area->height / 3)), style, buf_text(&safe));
    rect_take_top(area, area->height > 8);
    buf_free(&safe);
}

static void draw_groups(struct stacks *stacks, const struct view_data *data, const struct stack_groups *groups,
                        struct canvas *canvas, struct rect area)
{
    struct sheet sheet = sheet_open(canvas, area, COLUMN_WIDTH);
    vec_each (group, &groups->list) {
        struct buf ranks = {0};
        rank_list_describe(&group->ranks, &ranks);
        stack_sheet_write(&sheet, data, buf_text(&ranks), group->stack, stacks->whole);
        if (group == groups->list.items && groups->list.count > 1) /* the odd one out, beside the rest */
            sheet_break(&sheet);
        buf_free(&ranks);
    }
    if (groups->without_frames) {
        sheet_row(&sheet);
        sheet_paragraph(&sheet, "", ROLE_DIM, STACKS_WITHOUT_HOOK);
    }
    sheet_show(&sheet, canvas, &stacks->top);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct stack_groups groups = run_stack_groups(data->run);
    const char *excuse = stack_sheet_excuse(data, groups.list.count);
    struct buf text = {0};
    if (groups.list.count) {
        stack_groups_describe(&groups, &text);
        if (data->summary->silence != SILENCE_HUNG) /* or the header says it */
            lead_with(canvas, &area, ROLE_VALUE, buf_text(&text));
        if (excuse)
            lead_with(canvas, &area, ROLE_WARN, excuse);
        draw_groups(state, data, &groups, canvas, area);
    } else {
        redact_add_safe(&text, slice_of(excuse));
        canvas_message(canvas, area, "No stacks", buf_text(&text));
    }
    buf_free(&text);
    stack_groups_free(&groups);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct stacks *stacks = state;
    (void)data;
    (void)request;
    stacks->whole ^= action == ACTION_VARIANT;
    return action == ACTION_VARIANT || sheet_scroll(&stacks->top, action);
}

static const struct hint hints[] = {
    {ACTION_STACKS, ACTION_NONE, "take again"},
    {ACTION_VARIANT, ACTION_NONE, "every frame"},
    {ACTION_UP, ACTION_DOWN, "scroll"},
    {0},
};

const struct view stacks_view = {"Stacks", hints, create, free, NULL, draw, act};
