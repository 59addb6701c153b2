/* A modal box over the monitor, and the controls that go in one. Each control takes `focused` and draws itself so. */
#ifndef RFTOP_TUI_DIALOGS_DIALOG_H
#define RFTOP_TUI_DIALOGS_DIALOG_H

#include "tui/core/canvas.h"
#include "tui/core/keys.h"

/* Lives in its owner, usually as the first member. */
struct dialog {
    /* `area` is all that it may cover: start with dialog_box. */
    void (*draw)(struct dialog *dialog, struct canvas *canvas, struct rect area);
    /* Gets every key (keys.h) but Ctrl-L and Ctrl-Z; Ctrl-C comes as PRESS_ESCAPE. It may close the dialog. */
    void (*key)(struct dialog *dialog, int key);
    /* It has left the screen, by host_close_dialog, another dialog or quitting: free it unless a task still needs it.
     */
    void (*closed)(struct dialog *dialog);
    const char *keys; /* for the footer, as key and label parted by one space, entries by two: "Tab next  Esc cancel" */
};

/* Draws a box in the middle with room for that much inside, or as much as fits, and returns the inside. */
struct rect dialog_box(struct canvas *canvas, struct rect area, const char *title, int width, int height);
/* Moves `focus` among `count` controls on Tab, Shift-Tab, Up and Down. Returns whether the key was one of those. */
bool dialog_move_focus(int *focus, int count, int key);
void dialog_checkbox(struct canvas *canvas, struct rect line, const char *label, bool ticked, bool focused);
/* Draws at the left of `line` and removes what it took, with a gap. */
void dialog_button(struct canvas *canvas, struct rect *line, const char *label, bool focused);

/* One line of editable text, with the usual Emacs keys. A zeroed one is empty; the holder calls field_free. */
struct field {
    struct buf text;
    size_t cursor; /* in bytes */
};
void field_set(struct field *field, const char *text);
/* Returns whether the key was an editing key. */
bool field_key(struct field *field, int key);
void field_draw(const struct field *field, struct canvas *canvas, struct rect line, bool focused);
void field_free(struct field *field);

#endif
