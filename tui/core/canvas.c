#include "tui/core/canvas.h"

#include <math.h>

#include "tui/core/glyph.h"
#include "video/graphics.h"

#define MESSAGE_WIDTH 64

static const struct cell blank = {' ', ROLE_TEXT};

void canvas_reset(struct canvas *canvas, int width, int height, enum glyphs glyphs)
{
    size_t count = (size_t)MAX_OF(width, 0) * (size_t)MAX_OF(height, 0);
    vec_free(&canvas->images);
    *canvas = (struct canvas){MAX_OF(width, 0), MAX_OF(height, 0), glyphs,
                              mem_resize(canvas->cells, count + 1, sizeof *canvas->cells)};
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    vec_free(&canvas->images);
    *canvas = (struct canvas){0};
}

struct rect canvas_area(const struct canvas *canvas)
{
    return (struct rect){0, 0, canvas->width, canvas->height};
}

static struct cell *find(const struct canvas *canvas, int x, int y)
{
    return rect_holds(canvas_area(canvas), x, y) ? &canvas->cells[y * canvas->width + x] : NULL;
}

struct cell canvas_at(const struct canvas *canvas, int x, int y)
{
    const struct cell *cell = find(canvas, x, y);
    return cell ? *cell : blank;
}

void canvas_dump(const struct canvas *canvas, struct buf *out)
{
    for (int y = 0; y < canvas->height; y++) {
        int end = canvas->width;
        while (end > 0 && canvas_at(canvas, end - 1, y).character == ' ')
            end--;
        for (int x = 0; x < end; x++)
            if (canvas_at(canvas, x, y).character)
                utf8_encode(out, canvas_at(canvas, x, y).character);
        buf_add_char(out, '\n');
    }
}

/* Replaces the character with the one that will be shown, and returns its width. */
static int resolve(const struct canvas *canvas, uint32_t *character)
{
    int width = glyph_width(*character);
    if (width == 0 || (width > 0 && canvas->glyphs != GLYPHS_ASCII))
        return width;
    *character = glyph_ascii(*character);
    return 1;
}

/* Half of a wide character cannot be shown, so overwriting one half blanks the other. */
static void overwrite(struct canvas *canvas, int x, int y, struct cell with)
{
    struct cell *cell = find(canvas, x, y);
    if (!cell)
        return;
    if (!cell->character && x > 0)
        cell[-1].character = ' ';
    if (x + 1 < canvas->width && !cell[1].character)
        cell[1].character = ' ';
    *cell = with;
}

int canvas_put(struct canvas *canvas, int x, int y, unsigned style, uint32_t character)
{
    int width = resolve(canvas, &character);
    if (width == 2 && (x < 0 || x + 1 >= canvas->width))
        character = ' ';
    if (width > 0)
        overwrite(canvas, x, y, (struct cell){character, style});
    if (width == 2)
        overwrite(canvas, x + 1, y, (struct cell){character == ' ' ? ' ' : 0, style});
    return width;
}

void canvas_fill(struct canvas *canvas, struct rect area, unsigned style, uint32_t character)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_put(canvas, x, y, style, character);
}

void canvas_mark(struct canvas *canvas, struct rect area, unsigned flags)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++) {
            struct cell *cell = find(canvas, x, y);
            if (cell)
                cell->style |= flags;
        }
}

struct rect canvas_box(struct canvas *canvas, struct rect area, const char *title)
{
    struct rect inside = rect_inset(area, 1, 1);
    int right = area.x + area.width - 1, bottom = area.y + area.height - 1;
    canvas_fill(canvas, area, ROLE_TEXT, ' ');
    if (area.width < 2 || area.height < 2)
        return inside;
    canvas_fill(canvas, rect_row(area, 0), ROLE_BORDER, L'─');
    canvas_fill(canvas, rect_row(area, area.height - 1), ROLE_BORDER, L'─');
    canvas_fill(canvas, (struct rect){area.x, inside.y, 1, inside.height}, ROLE_BORDER, L'│');
    canvas_fill(canvas, (struct rect){right, inside.y, 1, inside.height}, ROLE_BORDER, L'│');
    canvas_put(canvas, area.x, area.y, ROLE_BORDER, L'┌');
    canvas_put(canvas, right, area.y, ROLE_BORDER, L'┐');
    canvas_put(canvas, area.x, bottom, ROLE_BORDER, L'└');
    canvas_put(canvas, right, bottom, ROLE_BORDER, L'┘');
    if (title)
        canvas_printf(canvas, rect_inset(area, 1, 0), ALIGN_LEFT, ROLE_TITLE, " %s ", title);
    return inside;
}

/* Removes the first character and returns its width. */
static int next_character(const struct canvas *canvas, struct slice *text, uint32_t *character)
{
    *text = slice_after(*text, utf8_decode(text->data, text->length, character));
    return resolve(canvas, character);
}

static int measure(const struct canvas *canvas, struct slice text)
{
    int width = 0;
    for (uint32_t character; text.length;)
        width += next_character(canvas, &text, &character);
    return width;
}

int canvas_measure(const struct canvas *canvas, const char *text)
{
    return measure(canvas, slice_of(text));
}

static int write_slice(struct canvas *canvas, struct rect area, enum align align, unsigned style, struct slice text)
{
    if (rect_empty(area))
        return 0;
    int spare = area.width - measure(canvas, text), room = spare < 0 ? area.width - 1 : area.width, used = 0;
    int x = area.x + (spare < 0 || align == ALIGN_LEFT ? 0 : align == ALIGN_RIGHT ? spare : spare / 2);
    for (uint32_t character; text.length && used + next_character(canvas, &text, &character) <= room;)
        used += canvas_put(canvas, x + used, area.y, style, character);
    return spare < 0 ? used + canvas_put(canvas, x + used, area.y, style, L'…') : used;
}

int canvas_text(struct canvas *canvas, struct rect area, enum align align, unsigned style, const char *text)
{
    return write_slice(canvas, area, align, style, slice_of(text));
}

int canvas_printf(struct canvas *canvas, struct rect area, enum align align, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    int used = canvas_text(canvas, area, align, style, text);
    free(text);
    return used;
}

void canvas_add(struct canvas *canvas, struct rect *line, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    rect_take_left(line, canvas_text(canvas, *line, ALIGN_LEFT, style, text));
    free(text);
}

/* Removes and returns as much as goes in one row, and at least one character. */
static struct slice next_row(const struct canvas *canvas, struct slice *rest, int width)
{
    struct slice row = {rest->data, 0}, scan = *rest;
    size_t last_space = 0;
    for (int used = 0; scan.length && *scan.data != '\n'; row.length = rest->length - scan.length) {
        uint32_t character;
        used += next_character(canvas, &scan, &character);
        if (character == ' ')
            last_space = row.length;
        if (used > width && row.length) {
            row.length = last_space ? last_space : row.length;
            break;
        }
    }
    *rest = slice_after(*rest, row.length);
    if (rest->length && (*rest->data == ' ' || *rest->data == '\n'))
        *rest = slice_after(*rest, 1);
    return row;
}

static int write_rows(struct canvas *canvas, struct rect area, enum align align, unsigned style, const char *text)
{
    int rows = 0;
    for (struct slice rest = slice_of(text); rest.length && area.width > 0; rows++) {
        struct slice row = next_row(canvas, &rest, area.width);
        if (rows == area.height - 1 && rest.length && rest.data[-1] != '\n')
            row.length = (size_t)(rest.data - row.data) + strcspn(rest.data, "\n"); /* ends in an ellipsis */
        write_slice(canvas, rect_row(area, rows), align, style, row);
    }
    return rows;
}

int canvas_wrap(struct canvas *canvas, struct rect area, unsigned style, const char *text)
{
    return write_rows(canvas, area, ALIGN_LEFT, style, text);
}

void canvas_message(struct canvas *canvas, struct rect area, const char *heading, const char *explanation)
{
    struct rect column = rect_centre(area, MIN_OF(area.width - 2, MESSAGE_WIDTH), 0);
    int heading_rows = canvas_wrap(canvas, column, ROLE_TEXT, heading);
    int rows = canvas_wrap(canvas, column, ROLE_TEXT, explanation);
    column = rect_centre(area, column.width, heading_rows + (rows ? rows + 1 : 0));
    write_rows(canvas, rect_take_top(&column, heading_rows), ALIGN_CENTRE, ROLE_TITLE, heading);
    rect_take_top(&column, 1);
    write_rows(canvas, column, ALIGN_CENTRE, ROLE_DIM, explanation);
}

void canvas_progress(struct canvas *canvas, struct rect area, unsigned style, double fraction)
{
    struct rect row = rect_row(area, 0);
    int filled = fraction > 0 ? (int)(fmin(fraction, 1) * row.width) : 0;
    canvas_fill(canvas, rect_take_left(&row, filled), style, L'█');
    canvas_fill(canvas, row, ROLE_BORDER, L'░');
}

void canvas_image(struct canvas *canvas, struct rect area, const struct image *image)
{
    if (rect_empty(area))
        return;
    int halves = canvas->glyphs == GLYPHS_ASCII ? 1 : 2;
    struct image small =
        image_resample(image->pixels, 3, image->width, image->height, area.width, halves * area.height);
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++) {
            const uint8_t *upper = small.pixels + 3L * (halves * y * area.width + x),
                          *lower = upper + 3L * (halves - 1) * area.width;
            unsigned colours = (unsigned)graphics_palette_colour(upper) << STYLE_UPPER_SHIFT |
                               (unsigned)graphics_palette_colour(lower) << STYLE_LOWER_SHIFT;
            canvas_put(canvas, area.x + x, area.y + y, STYLE_BLOCKS | colours, (uint32_t)graphics_shade(upper));
        }
    image_free(&small);
    vec_push(&canvas->images, (struct placed_image){area, image});
}
