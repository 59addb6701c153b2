#include "tui/dialogs/help.h"

#include "base/regex.h"
#include "tui/views/registry.h"
#include "tui/widgets/sheet.h"

#define COLUMN_WIDTH 36
#define COLUMN_GAP 3
#define KEYS_WIDTH 11
#define ROWS 15

struct help {
    struct dialog dialog;
    struct dialog_host *host;
    const struct view *view;
    int top;
    bool searching;
    struct field sought;
};

/* What is shown before any search. These lists stay short: a new key is found through its view's hints, or sought. */
static const enum action of_time[] = {ACTION_PAUSE, ACTION_PREVIOUS_BLOCK, ACTION_START};
static const enum action of_app[] = {ACTION_VIEW, ACTION_NEXT_VIEW, ACTION_BACK, ACTION_STACKS, ACTION_EXPORT,
                                     ACTION_PULL, ACTION_RELAUNCH,  ACTION_STOP, ACTION_THEME,  ACTION_QUIT};

/* The keys of an action and of its partner; then their second keys, if there is room. */
static void draw_keys(enum action action, enum action partner, struct canvas *canvas, struct rect place)
{
    bool ascii = canvas->glyphs == GLYPHS_ASCII;
    for (size_t nth = 0; nth < 2; nth++) {
        char *names = mem_printf("%s %s%s", keys_nth_name(action, nth, ascii).text,
                                 partner ? keys_nth_name(partner, nth, ascii).text : "", partner ? " " : "");
        if (canvas_measure(canvas, names) <= place.width)
            canvas_add(canvas, &place, nth ? ROLE_DIM : ROLE_KEY, "%s", names);
        free(names);
    }
}

static enum action partner_of(enum action action)
{
    return action + 1 < ACTION_COUNT && !bindings[action + 1].help ? action + 1 : ACTION_NONE;
}

/* A hint with a label of its own says what the key does in that view. */
static void add_hint(struct sheet *sheet, struct hint hint)
{
    struct rect row = sheet_row(sheet);
    enum action action = hint.label || bindings[hint.action].help ? hint.action : hint.action - 1;
    draw_keys(action, hint.label ? hint.partner : partner_of(action), &sheet->page, rect_take_left(&row, KEYS_WIDTH));
    canvas_text(&sheet->page, row, ALIGN_LEFT, ROLE_TEXT, hint.label ? hint.label : bindings[action].help);
}

static void add_section(struct sheet *sheet, const char *heading, const enum action *actions, size_t count)
{
    sheet_heading(sheet, "%s", heading);
    for (size_t at = 0; at < count; at++)
        add_hint(sheet, (struct hint){actions[at]});
}

static void add_usual(struct sheet *sheet, const struct view *view)
{
    sheet_heading(sheet, "In a view: %s", view->name);
    for (const struct hint *hint = view->hints; hint && hint->action; hint++)
        if (hint->action != ACTION_REVERSE) /* which is told with sorting */
            add_hint(sheet, *hint);
    add_section(sheet, "Time travel", of_time, COUNT_OF(of_time));
    add_section(sheet, "Everywhere", of_app, COUNT_OF(of_app));
}

static bool has(struct regex *sought, const char *text)
{
    return text && regex_search(sought, slice_of(text), 0) == REGEX_MATCH;
}

static void add_found(struct sheet *sheet, const char *text)
{
    struct regex *sought = regex_compile(text, REGEX_CASELESS | REGEX_LITERAL, &(struct error){0});
    if (!sought)
        return;
    for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        if (bindings[action].help && (has(sought, bindings[action].help) || has(sought, bindings[action].label) ||
                                      text_equal(text, keys_name(action, true).text) ||
                                      text_equal(text, keys_name(partner_of(action), true).text)))
            add_hint(sheet, (struct hint){action});
    for (const struct registered_view *entry = view_registry; entry->view; entry++) {
        if (entry->scope == VIEW_PUSHED || !has(sought, entry->view->name))
            continue;
        struct rect row = sheet_row(sheet);
        canvas_printf(&sheet->page, rect_take_left(&row, KEYS_WIDTH), ALIGN_LEFT, ROLE_KEY, "%c", entry->key);
        canvas_printf(&sheet->page, row, ALIGN_LEFT, ROLE_TEXT, "the %s view", entry->view->name);
    }
    if (!sheet->rows)
        sheet_paragraph(sheet, "", ROLE_DIM, "No key is described so.");
    regex_free(sought);
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    struct help *help = (struct help *)dialog;
    int two_columns = 2 * COLUMN_WIDTH + COLUMN_GAP + 1;
    bool wide = area.width >= two_columns + 4;
    struct rect inside = dialog_box(canvas, area, "Keys", wide ? two_columns : COLUMN_WIDTH, (wide ? 1 : 2) * ROWS + 2);
    struct rect line = rect_row(rect_take_bottom(&inside, 2), 1);
    struct sheet sheet = sheet_open(canvas, inside, COLUMN_WIDTH);
    canvas_add(canvas, &line, ROLE_KEY, "/ ");
    if (help->searching) {
        field_draw(&help->sought, canvas, line, true);
        add_found(&sheet, buf_text(&help->sought.text));
    } else {
        canvas_text(canvas, line, ALIGN_LEFT, ROLE_DIM, "lists every key, and searches them");
        add_usual(&sheet, help->view);
    }
    sheet_show(&sheet, canvas, &help->top);
}

static void key(struct dialog *dialog, int pressed)
{
    struct help *help = (struct help *)dialog;
    if (help->searching && field_key(&help->sought, pressed)) {
        help->top = 0;
    } else if (keys_action(pressed) == ACTION_FILTER) {
        help->searching = true;
        help->top = 0;
    } else if (!sheet_scroll(&help->top, pressed == ' ' ? ACTION_PAGE_DOWN : keys_action(pressed))) {
        host_close_dialog(help->host, dialog);
    }
}

static void closed(struct dialog *dialog)
{
    field_free(&((struct help *)dialog)->sought);
    free(dialog);
}

void help_dialog_open(struct dialog_host *host, const struct view *view)
{
    struct help *help = mem_alloc(sizeof *help);
    *help = (struct help){{draw, key, closed, "/ search  ↑↓ scroll  Esc close"}, host, view};
    host_show_dialog(host, &help->dialog);
}
