#include "tui/app/tab_bar.h"

#define WHOLE_NAME 32
#define LEAST_LETTERS 3
#define LEAST_TITLE 12

typedef VEC(struct tab *) tabs;

struct fit {
    int letters; /* of each name but the open view's */
    bool padded;
};

static void add_tab(tabs *all, const struct view_set *set, const struct registered_view *entry)
{
    vec_each (tab, &set->tabs)
        if (tab->entry == entry && tab->available)
            vec_push(all, tab);
}

static int width_of(const tabs *all, const struct tab *open, struct fit fit)
{
    int width = 0;
    vec_each (tab, all) {
        int name = (int)strlen((*tab)->entry->view->name);
        width += *tab == open ? name + 4 : 2 + (fit.letters ? 1 + MIN_OF(name, fit.letters) : 0) + fit.padded;
    }
    return width;
}

static struct fit find_fit(const tabs *all, const struct tab *open, int width)
{
    struct fit fit = {WHOLE_NAME, true};
    if (width_of(all, open, fit) <= width)
        return fit;
    for (fit.padded = false; fit.letters >= LEAST_LETTERS; fit.letters--)
        if (width_of(all, open, fit) <= width)
            return fit;
    return (struct fit){0, width_of(all, open, (struct fit){0, true}) <= width};
}

struct rect tab_bar_draw(const struct view_set *of_app, const struct view_set *of_run, struct page showing,
                         struct canvas *canvas, struct rect line)
{
    tabs all = {0};
    for (const struct registered_view *entry = view_registry; entry->view; entry++)
        add_tab(&all, entry->scope == VIEW_OF_APP ? of_app : of_run, entry);
    int title = showing.title ? MIN_OF(canvas_measure(canvas, showing.title), MAX_OF(line.width / 4, LEAST_TITLE)) : 0;
    struct fit fit = find_fit(&all, showing.tab, line.width - (title ? title + 3 : 0));
    vec_each (each, &all) {
        struct tab *tab = *each;
        const struct registered_view *entry = tab->entry;
        tab->place = line;
        if (tab == showing.tab) {
            canvas_add(canvas, &line, ROLE_TAB, " %c %s %s", entry->key, entry->view->name, title ? "» " : "");
            canvas_text(canvas, rect_take_left(&line, title), ALIGN_LEFT, ROLE_TAB, title ? showing.title : "");
            canvas_add(canvas, &line, ROLE_TAB, "%s", title ? " " : "");
        } else {
            canvas_add(canvas, &line, ROLE_KEY, " %c", entry->key);
            canvas_add(canvas, &line, ROLE_TEXT, "%s%.*s%s", fit.letters ? " " : "", fit.letters, entry->view->name,
                       fit.padded ? " " : "");
        }
        tab->place.width = line.x - tab->place.x;
    }
    vec_free(&all);
    return line;
}
