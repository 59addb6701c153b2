#include "tui/views/stack_sheet.h"

#include "base/file.h"
#include "base/units.h"

#define FUNCTION_WIDTH 26

void stack_sheet_frame(struct sheet *sheet, struct rect row, const struct stack_frame *frame)
{
    bool library = stack_frame_is_library(frame);
    char *place = mem_printf("%s:%d", file_base_name(frame->file), frame->line);
    int room = row.width - canvas_measure(&sheet->page, place), start = row.x;
    canvas_add(&sheet->page, &row, library ? ROLE_DIM : ROLE_VALUE, "%s  ", frame->function);
    rect_take_left(&row, MAX_OF(MIN_OF(FUNCTION_WIDTH, room) - (row.x - start), 0));
    canvas_text(&sheet->page, row, ALIGN_LEFT, library ? ROLE_DIM : ROLE_ACCENT, place);
    free(place);
}

/* How many frames from this one on are the library's. */
static size_t library_run(const stack_frames *frames, size_t from)
{
    size_t end = from;
    while (end < frames->count && stack_frame_is_library(&frames->items[end]))
        end++;
    return end - from;
}

void stack_sheet_write(struct sheet *sheet, const struct view_data *data, const char *title,
                       const struct rank_stack *stack, bool whole)
{
    struct rect rest = sheet_heading(sheet, "%s", title);
    double age = (double)(data->time - stack->time) / (double)SECOND;
    if (data->live && age >= 1)
        canvas_printf(&sheet->page, rest, ALIGN_RIGHT, ROLE_DIM, " %s ago", units_duration((double)(long)age).text);
    else if (!data->live)
        canvas_printf(&sheet->page, rest, ALIGN_RIGHT, ROLE_DIM, " at %.8sZ", timestamp_format(stack->time).text + 11);
    if (!stack->frames.count)
        sheet_paragraph(sheet, "", ROLE_TEXT, stack->state ? stack->state : "Nothing is known of it.");
    for (size_t at = 0; at < stack->frames.count;) {
        size_t folded = whole || !at ? 0 : library_run(&stack->frames, at);
        if (folded > 2)
            canvas_printf(&sheet->page, sheet_row(sheet), ALIGN_LEFT, ROLE_DIM, "… %zu library frames", folded);
        else
            stack_sheet_frame(sheet, sheet_row(sheet), &stack->frames.items[at]);
        at += folded > 2 ? folded : 1;
    }
}

const char *stack_sheet_excuse(const struct view_data *data, bool has_stack)
{
    const struct session_status *status = data->session ? &data->session->status : NULL;
    if (status && data->live && status->taking_stacks)
        return "Taking the stacks…";
    if (status && data->live && status->stacks_note)
        return status->stacks_note;
    if (has_stack)
        return NULL;
    return "None was taken. Stacks come from a running Job: at a hang, when you ask, and all along with --instrument.";
}
