#include "tui/dialogs/quit.h"

enum { BUTTON_STAY, BUTTON_QUIT, BUTTONS };

struct question {
    struct dialog dialog;
    struct dialog_host *host;
    int focus;
};

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    const struct question *question = (struct question *)dialog;
    struct task *const *task = vec_last(&question->host->tasks);
    struct rect inside = dialog_box(canvas, area, "Quit?", 52, 3), buttons = rect_row(inside, 2);
    if (task)
        canvas_printf(canvas, inside, ALIGN_LEFT, ROLE_TEXT, "The %s is not finished. Quitting stops it.",
                      (*task)->name);
    else
        canvas_text(canvas, inside, ALIGN_LEFT, ROLE_TEXT, "Nothing is under way any more.");
    dialog_button(canvas, &buttons, "Stay", question->focus == BUTTON_STAY);
    dialog_button(canvas, &buttons, "Quit", question->focus == BUTTON_QUIT);
}

static void key(struct dialog *dialog, int pressed)
{
    struct question *question = (struct question *)dialog;
    if (pressed == 'y' || (pressed == PRESS_ENTER && question->focus == BUTTON_QUIT))
        host_quit(question->host);
    else if (pressed == 'n' || pressed == PRESS_ENTER || pressed == PRESS_ESCAPE)
        host_close_dialog(question->host, dialog);
    else
        dialog_move_focus(&question->focus, BUTTONS,
                          pressed == PRESS_LEFT || pressed == PRESS_RIGHT ? PRESS_TAB : pressed);
}

static void closed(struct dialog *dialog)
{
    free(dialog);
}

void quit_dialog_open(struct dialog_host *host)
{
    struct question *question = mem_alloc(sizeof *question);
    *question = (struct question){{draw, key, closed, "y quit  Tab next  Enter choose  Esc stay"}, host};
    host_show_dialog(host, &question->dialog);
}
