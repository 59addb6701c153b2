#include "tui/dialogs/pull_form.h"

#include "action/pull/describe.h"
#include "base/redact.h"
#include "base/units.h"

enum { FOCUS_LIST, FOCUS_DESTINATION, FOCUS_PULL, FOCUS_OTHER_RUN, FOCUS_CANCEL, FOCUS_COUNT };
enum { FIXED_ROWS = 6, LEAST_LIST_ROWS = 5, MOST_LIST_ROWS = 28, SIZE_CELLS = 11, COUNT_CELLS = 18 };

struct tally {
    size_t wanted;
    double bytes, wanted_bytes;
};

static struct tally tally_of(const struct pull *pull, struct pull_row row)
{
    struct tally tally = {0};
    for (size_t at = row.first; at < row.first + row.count; at++) {
        const struct pull_file *file = &pull->files.items[at];
        tally.wanted += file->wanted;
        tally.bytes += (double)file->size;
        tally.wanted_bytes += file->wanted ? (double)file->size : 0;
    }
    return tally;
}

static struct pull_row everything(const struct pull *pull)
{
    return (struct pull_row){0, pull->files.count};
}

void pull_form_reset(struct pull_form *form, const struct pull *pull)
{
    pull_form_free(form);
    for (size_t at = 0; at < pull->files.count; at++) {
        const char *path = pull->files.items[at].path, *slash = strchr(path, '/');
        struct pull_row *last = vec_last(&form->rows);
        if (last && last->name_length && strncmp(path, pull->files.items[last->first].path, last->name_length) == 0)
            last->count++;
        else
            vec_push(&form->rows, (struct pull_row){at, 1, slash ? (size_t)(slash - path) + 1 : 0});
    }
    char *destination = pull->run_dir ? pull_default_destination(pull) : NULL;
    field_set(&form->destination, destination);
    free(destination);
}

void pull_form_free(struct pull_form *form)
{
    vec_free(&form->rows);
    field_free(&form->destination);
    *form = (struct pull_form){0};
}

/* ---- Drawing ---- */

void pull_form_text(struct canvas *canvas, struct rect *rest, unsigned style, const char *text)
{
    struct buf safe = {0};
    redact_add_safe(&safe, slice_trim(slice_of(text)));
    rect_take_top(rest, canvas_wrap(canvas, *rest, style, buf_text(&safe)));
    buf_free(&safe);
}

static void draw_name(struct canvas *canvas, struct rect line, unsigned style, struct slice name)
{
    struct buf plain = {0}, masked = {0};
    text_add_safe(&plain, name.data, name.length);
    redact_add_safe(&masked, slice_of(buf_text(&plain)));
    canvas_text(canvas, line, ALIGN_LEFT, style, buf_text(&masked));
    buf_free(&plain);
    buf_free(&masked);
}

static void draw_file_row(struct canvas *canvas, struct rect line, const struct pull *pull, struct pull_row row)
{
    struct tally tally = tally_of(pull, row);
    struct slice name = slice_of(pull->files.items[row.first].path);
    const char *slash = strchr(name.data, '/');
    unsigned style = tally.wanted ? ROLE_TEXT : ROLE_DIM;
    if (!row.name_length && slash) {
        rect_take_left(&line, 4);
        name = slice_of(slash + 1);
    }
    canvas_add(canvas, &line, style, "[%c] ", tally.wanted == row.count ? 'x' : tally.wanted ? '-' : ' ');
    canvas_text(canvas, rect_take_right(&line, SIZE_CELLS), ALIGN_RIGHT, style, units_bytes(tally.bytes).text);
    if (row.name_length) {
        canvas_printf(canvas, rect_take_right(&line, COUNT_CELLS), ALIGN_RIGHT, ROLE_DIM, "%zu file%s", row.count,
                      row.count == 1 ? "" : "s");
        name.length = row.name_length;
    }
    draw_name(canvas, line, row.name_length ? style | STYLE_BOLD : style, name);
}

static void draw_run_row(struct canvas *canvas, struct rect line, const struct pull *pull, const struct pull_run *run)
{
    canvas_add(canvas, &line, ROLE_TEXT, "%s  ", pull_describe_date(run->date).text);
    if (text_equal(run->path, pull->named))
        canvas_text(canvas, rect_take_right(&line, (int)strlen(" this run")), ALIGN_RIGHT, ROLE_ACCENT, "this run");
    draw_name(canvas, line, ROLE_TEXT, slice_after(slice_of(run->path), strlen(pull->origin.mount_path) + 1));
}

static size_t row_count(const struct pull_form *form, const struct pull *pull)
{
    return pull->state == PULL_PICKING ? pull->runs.count : form->rows.count;
}

static void draw_list(struct pull_form *form, const struct pull *pull, struct canvas *canvas, struct rect area)
{
    size_t count = row_count(form, pull);
    struct rect rule = rect_take_bottom(&area, 1);
    size_t height = (size_t)(form->page = MAX_OF(area.height, 1));
    form->top = MIN_OF(MIN_OF(form->top, form->cursor), count > height ? count - height : 0);
    form->top = MAX_OF(form->top + height, form->cursor + 1) - height;
    for (size_t at = form->top; at < MIN_OF(count, form->top + height); at++) {
        struct rect line = rect_row(area, (int)(at - form->top));
        canvas_text(canvas, rect_take_left(&line, 2), ALIGN_LEFT, ROLE_ACCENT,
                    at == form->cursor && form->focus == FOCUS_LIST ? ">" : "");
        if (pull->state == PULL_PICKING)
            draw_run_row(canvas, line, pull, &pull->runs.items[at]);
        else
            draw_file_row(canvas, line, pull, form->rows.items[at]);
        if (at == form->cursor && form->focus == FOCUS_LIST)
            canvas_mark(canvas, line, STYLE_SELECTED);
    }
    if (count > height)
        canvas_printf(canvas, rule, ALIGN_RIGHT, ROLE_DIM, "row %zu of %zu", form->cursor + 1, count);
}

static void draw_controls(const struct pull_form *form, const struct pull *pull, struct canvas *canvas,
                          struct rect *rest)
{
    struct tally tally = tally_of(pull, everything(pull));
    struct rect buttons = rect_take_bottom(rest, 1), into = rect_take_bottom(rest, 1);
    dialog_button(canvas, &buttons, "Pull", form->focus == FOCUS_PULL);
    dialog_button(canvas, &buttons, "Other run", form->focus == FOCUS_OTHER_RUN);
    dialog_button(canvas, &buttons, "Cancel", form->focus == FOCUS_CANCEL);
    canvas_printf(canvas, buttons, ALIGN_RIGHT, ROLE_VALUE, "%zu of %zu files, %s", tally.wanted, pull->files.count,
                  units_bytes(tally.wanted_bytes).text);
    canvas_add(canvas, &into, ROLE_DIM, "Into ");
    field_draw(&form->destination, canvas, into, form->focus == FOCUS_DESTINATION);
}

static void draw_heading(const struct pull_form *form, const struct pull *pull, struct canvas *canvas,
                         struct rect *rest)
{
    struct buf route = {0};
    if (pull->run_dir)
        draw_name(canvas, rect_take_top(rest, 1), ROLE_VALUE, slice_of(pull->run_dir));
    pull_describe_route(pull, &route);
    for (const char *line = route.data; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        draw_name(canvas, rect_take_top(rest, 1), ROLE_DIM, (struct slice){line, length});
        line += length;
    }
    buf_free(&route);
    if (form->refusal.status)
        pull_form_text(canvas, rest, ROLE_BAD, form->refusal.message);
    else if (!pull->named && !pull->run_dir)
        pull_form_text(canvas, rest, ROLE_WARN, pull_describe_unnamed(pull));
    else if (pull->run_going && text_equal(pull->run_dir, pull->named))
        pull_form_text(canvas, rest, ROLE_WARN, PULL_STILL_GOING);
    rect_take_top(rest, 1);
}

void pull_form_draw(struct pull_form *form, const struct pull *pull, struct canvas *canvas, struct rect area)
{
    bool picking = pull->state == PULL_PICKING;
    size_t rows = MIN_OF(MAX_OF(row_count(form, pull), (size_t)LEAST_LIST_ROWS), (size_t)MOST_LIST_ROWS);
    for (enum pull_via via = PULL_MOUNT; via < pull->via; via++)
        rows += pull->passed_over[via].status != STATUS_OK;
    rows += form->refusal.status ? 2 : !pull->named || pull->run_going;
    struct rect rest = dialog_box(canvas, area, picking ? "Pull: pick a run directory" : "Pull: tick the files",
                                  PULL_DIALOG_WIDTH, (int)rows + FIXED_ROWS - (picking ? 3 : 0));
    if (!picking)
        draw_controls(form, pull, canvas, &rest);
    draw_heading(form, pull, canvas, &rest);
    draw_list(form, pull, canvas, rest);
}

/* ---- Keys ---- */

static bool move_cursor(struct pull_form *form, size_t count, int key)
{
    size_t step = key == PRESS_HOME || key == PRESS_END            ? count
                  : key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN ? (size_t)form->page
                                                                   : 1;
    if (key == PRESS_UP || key == 'k' || key == PRESS_PAGE_UP || key == PRESS_HOME)
        form->cursor -= MIN_OF(step, form->cursor);
    else if (key == PRESS_DOWN || key == 'j' || key == PRESS_PAGE_DOWN || key == PRESS_END)
        form->cursor = MIN_OF(form->cursor + step, count - 1);
    else
        return false;
    return true;
}

static void tick(struct pull *pull, struct pull_row row)
{
    bool wanted = tally_of(pull, row).wanted < row.count;
    for (size_t at = row.first; at < row.first + row.count; at++)
        pull->files.items[at].wanted = wanted;
}

/* Opens or closes the directory that the cursor is on or in. */
static void set_open(struct pull_form *form, bool open)
{
    size_t file = form->rows.items[form->cursor].first;
    struct pull_form old = *form;
    form->rows.items = NULL;
    form->rows.count = form->rows.capacity = 0;
    for (size_t at = 0; at < old.rows.count; at++) {
        struct pull_row row = old.rows.items[at];
        at += row.open ? row.count : 0;
        if (row.name_length && row.open != open && file >= row.first && file < row.first + row.count) {
            row.open = open;
            form->cursor = form->rows.count;
        }
        vec_push(&form->rows, row);
        for (size_t inside = 0; row.open && inside < row.count; inside++)
            vec_push(&form->rows, (struct pull_row){row.first + inside, 1});
    }
    vec_free(&old.rows);
}

static bool list_key(struct pull_form *form, struct pull *pull, int key)
{
    if (key == ' ')
        tick(pull, form->rows.items[form->cursor]);
    else if (key == 'a')
        tick(pull, everything(pull));
    else if (key == PRESS_RIGHT || key == 'l' || key == PRESS_LEFT || key == 'h')
        set_open(form, key == PRESS_RIGHT || key == 'l');
    else
        return move_cursor(form, form->rows.count, key);
    return true;
}

enum pull_form_result pull_form_key(struct pull_form *form, struct pull *pull, int key)
{
    bool on_button = form->focus >= FOCUS_PULL, pressed = key == PRESS_ENTER || (key == ' ' && on_button);
    form->refusal.status = STATUS_OK;
    if (key == PRESS_ESCAPE || (pressed && form->focus == FOCUS_CANCEL))
        return PULL_FORM_CANCELLED;
    if (pull->state == PULL_PICKING && pressed)
        pull_list_files(pull, pull->runs.items[form->cursor].path);
    else if (pull->state == PULL_PICKING)
        move_cursor(form, pull->runs.count, key);
    else if (pressed && form->focus == FOCUS_OTHER_RUN)
        pull_list_runs(pull);
    else if (pressed)
        pull_copy(pull, buf_text(&form->destination.text), &form->refusal);
    else if (on_button && (key == PRESS_LEFT || key == PRESS_RIGHT))
        form->focus = key == PRESS_LEFT ? MAX_OF(form->focus - 1, FOCUS_PULL) : MIN_OF(form->focus + 1, FOCUS_CANCEL);
    else if (!(form->focus == FOCUS_LIST && list_key(form, pull, key)) &&
             !(form->focus == FOCUS_DESTINATION && field_key(&form->destination, key)))
        dialog_move_focus(&form->focus, FOCUS_COUNT, key);
    return PULL_FORM_STAYS;
}

const char *pull_form_keys(const struct pull_form *form, const struct pull *pull)
{
    if (pull->state == PULL_PICKING)
        return "Enter open  Esc cancel";
    if (form->focus == FOCUS_LIST)
        return "Space tick  a all  → open  ← close  Tab next  Enter pull  Esc cancel";
    return form->focus == FOCUS_DESTINATION ? "Tab next  Enter pull  Esc cancel" : "Tab next  Enter press  Esc cancel";
}
