#include "tui/dialogs/help.h"

#include "tui/dialog.h"
#include "tui/widgets/sheet.h"

#define COLUMN_WIDTH 44
#define KEYS_WIDTH 13
#define MOST_COLUMNS 3

struct help {
    struct dialog dialog;
    struct app *app;
    int top;
};

static const struct {
    const char *heading;
    enum action first, end;
} sections[] = {
    {"Everywhere", ACTION_FIRST_OF_APP, ACTION_COUNT},
    {"Time travel", ACTION_FIRST_OF_TIME, ACTION_FIRST_OF_APP},
    {"In a view", ACTION_NONE + 1, ACTION_FIRST_OF_TIME},
};

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    struct help *help = (struct help *)dialog;
    int columns = MAX_OF(1, MIN_OF((area.width - 4) / (COLUMN_WIDTH + 3), MOST_COLUMNS));
    int rows = (ACTION_COUNT + 2 * (int)COUNT_OF(sections)) / columns + 1;
    struct rect inside = dialog_box(canvas, area, "Keys", columns * (COLUMN_WIDTH + 3), rows);
    struct sheet sheet = sheet_open(canvas, inside, COLUMN_WIDTH);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        sheet_heading(&sheet, "%s", sections[i].heading);
        for (enum action action = sections[i].first; action < sections[i].end; action++) {
            struct rect row = sheet_row(&sheet);
            canvas_text(&sheet.page, rect_take_left(&row, KEYS_WIDTH), ALIGN_LEFT, ROLE_KEY,
                        keys_all_names(action, canvas->glyphs == GLYPHS_ASCII).text);
            canvas_text(&sheet.page, row, ALIGN_LEFT, ROLE_TEXT, bindings[action].help);
        }
    }
    sheet_show(&sheet, canvas, &help->top);
}

static void key(struct dialog *dialog, int pressed)
{
    struct help *help = (struct help *)dialog;
    if (!sheet_scroll(&help->top, pressed == ' ' ? ACTION_PAGE_DOWN : keys_action(pressed)))
        app_close_dialog(help->app, dialog);
}

static void closed(struct dialog *dialog)
{
    free(dialog);
}

void help_dialog_open(struct app *app)
{
    struct help *help = mem_alloc(sizeof *help);
    *help = (struct help){{draw, key, closed, "↑↓ scroll  space page  Esc close"}, app};
    app_show_dialog(app, &help->dialog);
}
