/* The two choices in a pull's dialog: which run directory, and which of its files go where. */
#ifndef RFTOP_TUI_DIALOGS_PULL_FORM_H
#define RFTOP_TUI_DIALOGS_PULL_FORM_H

#include "action/pull/pull.h"
#include "tui/dialogs/dialog.h"

#define PULL_DIALOG_WIDTH 96

/* A file, or a top-level directory with the files in it, which are neighbours in the pull's list. */
struct pull_row {
    size_t first, count;
    size_t name_length; /* of the directory, with its slash; 0 for a file */
    bool open;
};

/* Zero it first. */
struct pull_form {
    VEC(struct pull_row) rows;
    size_t cursor, top;
    int page, focus;
    struct field destination;
    struct error refusal; /* of the last try at starting */
};

enum pull_form_result { PULL_FORM_STAYS, PULL_FORM_CANCELLED };

/* Call when the pull has become PULL_PICKING or PULL_CHOOSING. */
void pull_form_reset(struct pull_form *form, const struct pull *pull);
void pull_form_free(struct pull_form *form);
void pull_form_draw(struct pull_form *form, const struct pull *pull, struct canvas *canvas, struct rect area);
/* Moves the pull on once the choice is made. */
enum pull_form_result pull_form_key(struct pull_form *form, struct pull *pull, int key);
const char *pull_form_keys(const struct pull_form *form, const struct pull *pull);

/* Draws untrusted text, masked and wrapped, at the top of `rest`, and removes the rows that it took. */
void pull_form_text(struct canvas *canvas, struct rect *rest, unsigned style, const char *text);

#endif
