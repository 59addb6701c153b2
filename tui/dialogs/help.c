#include "tui/dialogs/help.h"

#include "tui/widgets/sheet.h"

#define COLUMN_WIDTH 36
#define COLUMN_GAP 3
#define KEYS_WIDTH 11
#define ROWS 20

struct help {
    struct dialog dialog;
    struct dialog_host *host;
    int top;
};

static const struct {
    const char *heading;
    enum action first, end;
} sections[] = {
    {"In a view", ACTION_NONE + 1, ACTION_FIRST_OF_TIME},
    {"Time travel", ACTION_FIRST_OF_TIME, ACTION_FIRST_OF_APP},
    {"Everywhere", ACTION_FIRST_OF_APP, ACTION_COUNT},
};

/* The keys of an action and of its partner; then their second keys, if there is room. */
static void draw_keys(enum action action, struct canvas *canvas, struct rect place)
{
    bool paired = action + 1 < ACTION_COUNT && !bindings[action + 1].help, ascii = canvas->glyphs == GLYPHS_ASCII;
    for (size_t nth = 0; nth < 2; nth++) {
        char *names = mem_printf("%s %s%s", keys_nth_name(action, nth, ascii).text,
                                 paired ? keys_nth_name(action + 1, nth, ascii).text : "", paired ? " " : "");
        if (canvas_measure(canvas, names) <= place.width)
            canvas_add(canvas, &place, nth ? ROLE_DIM : ROLE_KEY, "%s", names);
        free(names);
    }
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    struct help *help = (struct help *)dialog;
    int two_columns = 2 * COLUMN_WIDTH + COLUMN_GAP + 1;
    bool wide = area.width >= two_columns + 4;
    struct rect inside =
        dialog_box(canvas, area, "Keys", wide ? two_columns : COLUMN_WIDTH, wide ? ROWS : 2 * ROWS + 1);
    struct sheet sheet = sheet_open(canvas, inside, COLUMN_WIDTH);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        sheet_heading(&sheet, "%s", sections[i].heading);
        for (enum action action = sections[i].first; action < sections[i].end; action++) {
            if (!bindings[action].help)
                continue;
            struct rect row = sheet_row(&sheet);
            draw_keys(action, &sheet.page, rect_take_left(&row, KEYS_WIDTH));
            canvas_text(&sheet.page, row, ALIGN_LEFT, ROLE_TEXT, bindings[action].help);
        }
    }
    sheet_show(&sheet, canvas, &help->top);
}

static void key(struct dialog *dialog, int pressed)
{
    struct help *help = (struct help *)dialog;
    if (!sheet_scroll(&help->top, pressed == ' ' ? ACTION_PAGE_DOWN : keys_action(pressed)))
        host_close_dialog(help->host, dialog);
}

static void closed(struct dialog *dialog)
{
    free(dialog);
}

void help_dialog_open(struct dialog_host *host)
{
    struct help *help = mem_alloc(sizeof *help);
    *help = (struct help){{draw, key, closed, "↑↓ scroll  Esc close"}, host};
    host_show_dialog(host, &help->dialog);
}
