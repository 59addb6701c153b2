/* The views of one scope with their state, and the stack of those that the user has gone into. Choosing a tab starts
 * the stack afresh; going into a row, or on to another tab's line, adds to it; Esc takes the top off. */
#ifndef RFTOP_TUI_APP_VIEW_SET_H
#define RFTOP_TUI_APP_VIEW_SET_H

#include "tui/views/registry.h"

struct tab {
    const struct registered_view *entry;
    void *state;
    bool available;    /* it has something to show */
    struct rect place; /* where it was last drawn */
};

struct page {
    struct tab *tab; /* that it is, or was pushed from */
    const struct view *view;
    void *state;
    char *title; /* NULL unless it was pushed, and so owns its state */
};

/* A zeroed one is empty. */
struct view_set {
    const struct view_host *host;
    VEC(struct tab) tabs; /* they stay where they are */
    VEC(struct page) stack;
};

void view_set_open(struct view_set *set, const struct view_host *host, enum view_scope scope);
void view_set_close(struct view_set *set);
/* Asks the views which have something to show, and leaves any that no longer has. */
void view_set_update(struct view_set *set, const struct view_data *data);

/* The first tab of this name that has something to show, or NULL. */
struct tab *view_set_find(const struct view_set *set, const char *name);
/* The page at this depth below the top. Below the stack lies the first tab that has something to show; with no such
 * tab the page is zeroed. */
struct page view_set_page(const struct view_set *set, size_t depth);

/* NULL empties the stack. */
void view_set_choose(struct view_set *set, struct tab *tab);
void view_set_jump(struct view_set *set, struct tab *tab);
void view_set_push(struct view_set *set, const struct view *view, const char *argument, const char *title);
/* Returns false if there is nothing to go back to. */
bool view_set_back(struct view_set *set);

#endif
