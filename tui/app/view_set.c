#include "tui/app/view_set.h"

#include "base/redact.h"

void view_set_open(struct view_set *set, const struct view_host *host, enum view_scope scope)
{
    *set = (struct view_set){host};
    for (const struct registered_view *entry = view_registry; entry->view; entry++)
        if (entry->scope == scope)
            vec_push(&set->tabs, (struct tab){entry, entry->view->create(host), !entry->view->available});
}

static void cut_stack(struct view_set *set, size_t height)
{
    while (set->stack.count > height) {
        const struct page *page = &set->stack.items[--set->stack.count];
        if (page->title)
            page->view->destroy(page->state);
        free(page->title);
    }
}

void view_set_close(struct view_set *set)
{
    cut_stack(set, 0);
    vec_each (tab, &set->tabs)
        tab->entry->view->destroy(tab->state);
    vec_free(&set->stack);
    vec_free(&set->tabs);
}

void view_set_update(struct view_set *set, const struct view_data *data)
{
    vec_each (tab, &set->tabs)
        tab->available = !tab->entry->view->available || tab->entry->view->available(data);
    for (size_t at = 0; at < set->stack.count; at++)
        if (!set->stack.items[at].tab->available)
            cut_stack(set, at);
}

struct tab *view_set_find(const struct view_set *set, const char *name)
{
    vec_each (tab, &set->tabs)
        if (tab->available && text_equal(tab->entry->view->name, name))
            return tab;
    return NULL;
}

static struct page page_of(struct tab *tab)
{
    return (struct page){tab, tab->entry->view, tab->state};
}

struct page view_set_page(const struct view_set *set, size_t depth)
{
    if (depth < set->stack.count)
        return set->stack.items[set->stack.count - 1 - depth];
    vec_each (tab, &set->tabs)
        if (tab->available)
            return page_of(tab);
    return (struct page){0};
}

void view_set_choose(struct view_set *set, struct tab *tab)
{
    cut_stack(set, 0);
    if (tab)
        vec_push(&set->stack, page_of(tab));
}

/* Returns the top, which is then on the stack, to be come back to. */
static struct page keep_top(struct view_set *set)
{
    struct page top = view_set_page(set, 0);
    if (!set->stack.count)
        vec_push(&set->stack, top);
    return top;
}

void view_set_jump(struct view_set *set, struct tab *tab)
{
    if (keep_top(set).state != tab->state)
        vec_push(&set->stack, page_of(tab));
}

void view_set_push(struct view_set *set, const struct view *view, const char *argument, const char *title)
{
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(title && *title ? title : view->name));
    struct page page = {keep_top(set).tab, view, view->create(set->host), buf_take(&safe)};
    if (view->enter)
        view->enter(page.state, argument);
    vec_push(&set->stack, page);
}

bool view_set_back(struct view_set *set)
{
    if (set->stack.count < 2)
        return false;
    cut_stack(set, set->stack.count - 1);
    return true;
}
