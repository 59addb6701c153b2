#include "tui/dialogs/dialog.h"

#define FIELD_MAX_BYTES 4096

struct rect dialog_box(struct canvas *canvas, struct rect area, const char *title, int width, int height)
{
    struct rect box = rect_centre(area, width + 4, height + 2);
    struct rect margin = rect_centre(area, box.width + 2, box.height);
    canvas_fill(canvas, margin, ROLE_TEXT, ' ');
    return rect_inset(canvas_box(canvas, box, title), 1, 0);
}

bool dialog_move_focus(int *focus, int count, int key)
{
    int step = key == PRESS_TAB || key == PRESS_DOWN ? 1 : key == PRESS_BACK_TAB || key == PRESS_UP ? -1 : 0;
    if (step && count > 0)
        *focus = (*focus + step + count) % count;
    return step != 0;
}

void dialog_checkbox(struct canvas *canvas, struct rect line, const char *label, bool ticked, bool focused)
{
    canvas_printf(canvas, line, ALIGN_LEFT, focused ? ROLE_SELECTION : ROLE_TEXT, "[%c] %s", ticked ? 'x' : ' ', label);
}

void dialog_button(struct canvas *canvas, struct rect *line, const char *label, bool focused)
{
    canvas_add(canvas, line, focused ? ROLE_SELECTION | STYLE_BOLD : ROLE_TEXT, focused ? "[>%s<]" : "[ %s ]", label);
    rect_take_left(line, 2);
}

void field_set(struct field *field, const char *text)
{
    buf_truncate(&field->text, 0);
    buf_add_text(&field->text, text ? text : "");
    field->cursor = field->text.length;
}

static bool continues(const struct field *field, size_t at)
{
    return (buf_text(&field->text)[at] & 0xc0) == 0x80;
}

static size_t before(const struct field *field, size_t at)
{
    while (at > 0 && continues(field, --at))
        continue;
    return at;
}

static size_t after(const struct field *field, size_t at)
{
    while (at < field->text.length && continues(field, ++at))
        continue;
    return at;
}

static size_t word_start(const struct field *field)
{
    size_t at = field->cursor;
    while (at > 0 && field->text.data[at - 1] == ' ')
        at--;
    while (at > 0 && field->text.data[at - 1] != ' ')
        at--;
    return at;
}

/* Puts the character, or nothing for 0, in place of a range. */
static void replace(struct field *field, size_t from, size_t to, uint32_t character)
{
    struct buf text = {0};
    buf_add(&text, buf_text(&field->text), from);
    if (character)
        utf8_encode(&text, character);
    field->cursor = text.length;
    buf_add_text(&text, buf_text(&field->text) + to);
    buf_free(&field->text);
    field->text = text;
}

bool field_key(struct field *field, int key)
{
    size_t at = field->cursor;
    if (key == PRESS_LEFT || key == PRESS_CONTROL('b'))
        field->cursor = before(field, at);
    else if (key == PRESS_RIGHT || key == PRESS_CONTROL('f'))
        field->cursor = after(field, at);
    else if (key == PRESS_HOME || key == PRESS_CONTROL('a'))
        field->cursor = 0;
    else if (key == PRESS_END || key == PRESS_CONTROL('e'))
        field->cursor = field->text.length;
    else if (key == PRESS_BACKSPACE)
        replace(field, before(field, at), at, 0);
    else if (key == PRESS_DELETE || key == PRESS_CONTROL('d'))
        replace(field, at, after(field, at), 0);
    else if (key == PRESS_CONTROL('u'))
        replace(field, 0, at, 0);
    else if (key == PRESS_CONTROL('k'))
        replace(field, at, field->text.length, 0);
    else if (key == PRESS_CONTROL('w'))
        replace(field, word_start(field), at, 0);
    else if (key < ' ' || key >= PRESS_UP)
        return false;
    else if (field->text.length < FIELD_MAX_BYTES)
        replace(field, at, at, (uint32_t)key);
    return true;
}

void field_draw(const struct field *field, struct canvas *canvas, struct rect line, bool focused)
{
    const char *text = buf_text(&field->text);
    line = rect_row(line, 0);
    char *head = mem_strndup(text, field->cursor);
    size_t start = 0;
    /* Leaves a cell for the cursor, and one for an ellipsis after it. */
    while (focused && start < field->cursor && canvas_measure(canvas, head + start) > line.width - 2)
        start = after(field, start);
    canvas_fill(canvas, line, ROLE_TEXT | STYLE_UNDERLINE, ' ');
    canvas_text(canvas, line, ALIGN_LEFT, ROLE_TEXT | STYLE_UNDERLINE, text + start);
    rect_take_left(&line, canvas_measure(canvas, head + start));
    if (focused)
        canvas_mark(canvas, rect_take_left(&line, 1), STYLE_SELECTED);
    free(head);
}

void field_free(struct field *field)
{
    buf_free(&field->text);
    field->cursor = 0;
}
