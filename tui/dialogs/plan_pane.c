#include "tui/dialogs/plan_pane.h"

void pane_add(struct pane *pane, int indent, unsigned style, const char *mark, const char *text)
{
    struct canvas whole = {0};
    int hang = indent + canvas_measure(pane->canvas, mark), width = MAX_OF(pane->area.width - hang, 1);
    int rows = canvas_wrap(pane->canvas, (struct rect){0, 0, width, 0}, style, text);
    if (!pane->measuring && pane->row + rows > 0 && pane->row < pane->area.height) {
        canvas_reset(&whole, hang + width, rows, pane->canvas->glyphs);
        canvas_text(&whole, (struct rect){indent, 0, hang, 1}, ALIGN_LEFT, style, mark);
        canvas_wrap(&whole, (struct rect){hang, 0, width, rows}, style, text);
    }
    for (int y = MAX_OF(-pane->row, 0); y < whole.height && pane->row + y < pane->area.height; y++) {
        for (int x = 0; x < pane->area.width; x++) {
            struct cell cell = canvas_at(&whole, x, y);
            if (cell.character)
                canvas_put(pane->canvas, pane->area.x + x, pane->area.y + pane->row + y, cell.style, cell.character);
        }
    }
    canvas_free(&whole);
    pane->row += rows;
}

void pane_add_plan_line(struct pane *pane, const struct plan_line *line)
{
    if (line->kind <= PLAN_DANGER)
        pane_add(pane, 0, (line->kind == PLAN_TARGET ? ROLE_VALUE : ROLE_BAD) | STYLE_BOLD, "", line->text);
    else if (line->kind == PLAN_UNMET)
        pane_add(pane, 0, ROLE_BAD, "", line->text);
    else if (line->kind == PLAN_NOTE)
        pane_add(pane, 0, ROLE_WARN, "Note: ", line->text);
    else if (line->kind == PLAN_CHANGE)
        pane_add(pane, 0, ROLE_ACCENT, *line->text == ' ' ? "  " : "· ", line->text);
    else
        pane_add(pane, 0, ROLE_TEXT, "", line->text);
}

int pane_draw(struct canvas *canvas, struct rect area, int *scroll,
              void (*fill)(struct pane *pane, const void *context), const void *context)
{
    struct pane pane = {canvas, area, 0, true};
    fill(&pane, context);
    int beyond = MAX_OF(pane.row - area.height, 0);
    *scroll = MAX_OF(MIN_OF(*scroll, beyond), 0);
    fill(&(struct pane){canvas, area, -*scroll, false}, context);
    return beyond - *scroll;
}

struct rect field_draw_label(struct canvas *canvas, struct rect line, int width, const char *label, bool focused)
{
    canvas_text(canvas, rect_take_left(&line, width), ALIGN_LEFT, focused ? ROLE_SELECTION : ROLE_DIM, label);
    rect_take_left(&line, 2);
    return line;
}

void field_draw_masked(const struct field *field, size_t clear, struct canvas *canvas, struct rect line, bool focused)
{
    struct field masked = {.cursor = field->cursor};
    buf_add(&masked.text, buf_text(&field->text), MIN_OF(clear, field->text.length));
    while (masked.text.length < field->text.length)
        buf_add_char(&masked.text, '*');
    field_draw(&masked, canvas, line, focused);
    field_free(&masked);
}
