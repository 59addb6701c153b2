/* One NEFF's page: its hot lines, causes, time, engines, roofline and shapes. Opening it fetches the NEFF's files. */
#include "report/neff_detail.h"
#include "tui/views/neff_study.h"
#include "tui/views/neffs_panel.h"
#include "tui/views/views.h"

#define WIDE_PAGE 150
#define WIDE_COLUMN 50

struct neff_page {
    struct neff_study study;
    char *id;
    bool fetch_tried;
    int top;
};

static void *create(const struct view_host *host)
{
    struct neff_page *page = mem_alloc(sizeof *page);
    page->study.host = host;
    return page;
}

static void destroy(void *state)
{
    struct neff_page *page = state;
    neff_study_free(&page->study);
    free(page->id);
    free(page);
}

static void enter(void *state, const char *id)
{
    struct neff_page *page = state;
    mem_replace(&page->id, id);
    page->fetch_tried = false;
    page->top = 0;
}

static const struct ranked_neff *row_of(struct neff_page *page, const struct view_data *data)
{
    neff_study_update(&page->study, data);
    return page->id ? neff_ranking_find(&page->study.findings.ranking, page->id) : NULL;
}

/* The family that has the row, and its place there; or NULL. */
static const struct neff_family *family_of(const struct neff_page *page, const struct ranked_neff *row, size_t *place)
{
    vec_each (family, &page->study.findings.groups.families)
        for (*place = 0; *place < family->members.count; ++*place)
            if (family->members.items[*place] == row)
                return family;
    return NULL;
}

static bool lacks_trace(const struct neff_page *page, const struct view_data *data)
{
    return page->study.left_trace && !(data->run->neff_profile && data->run->neff_profile->traced);
}

static void draw_title(const struct neff_page *page, const struct ranked_neff *row, struct canvas *canvas,
                       struct rect line)
{
    size_t place;
    const struct neff_family *family = family_of(page, row, &place);
    canvas_add(canvas, &line, ROLE_TITLE, "NEFF %s", row->neff->id);
    if (row->profiled)
        canvas_add(canvas, &line, neff_class_style(row->neff->class), "  %s", ranked_neff_class(row));
    if (family && family->members.count > 1)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_DIM, " %zu of %zu in its family", place + 1,
                      family->members.count);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct neff_page *page = state;
    const struct ranked_neff *row = row_of(page, data);
    if (!row) {
        canvas_message(canvas, area, "The run has no such NEFF at this moment", "Esc goes back to the NEFFs.");
        return;
    }
    if (!row->graph && !page->fetch_tried && neff_study_can_fetch(data)) {
        page->fetch_tried = true;
        neff_study_fetch(&page->study, data, &row, 1, false);
    }
    const char *status = neff_study_fetch_status(&page->study);
    draw_title(page, row, canvas, rect_take_top(&area, 1));
    if (row->graph && status)
        canvas_text(canvas, rect_take_bottom(&area, 1), ALIGN_LEFT, ROLE_DIM, status);
    else if (lacks_trace(page, data))
        canvas_printf(canvas, rect_take_bottom(&area, 1), ALIGN_LEFT, ROLE_DIM,
                      "Counting calls takes the system trace, of %s. %s fetches it.",
                      units_bytes((double)page->study.left_trace).text, keys_name(ACTION_FOLLOW, true).text);
    struct sheet sheet = sheet_open(canvas, area, area.width >= WIDE_PAGE ? WIDE_COLUMN : NEFFS_PANEL_WIDTH - 1);
    neff_study_write(&page->study, row, status ? status : NEFF_FILE_NOT_AT_HAND, &sheet);
    sheet_show(&sheet, canvas, &page->top);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct neff_page *page = state;
    const struct ranked_neff *row = row_of(page, data);
    size_t place;
    const struct neff_family *family = row ? family_of(page, row, &place) : NULL;
    if (family && (action == ACTION_LEFT || action == ACTION_RIGHT)) {
        place += action == ACTION_RIGHT ? 1 : family->members.count - 1;
        enter(page, family->members.items[place % family->members.count]->neff->id);
        return true;
    }
    if (row && action == ACTION_FOLLOW && neff_study_can_fetch(data)) {
        neff_study_fetch(&page->study, data, &row, !row->graph, true);
        return true;
    }
    if (row && action == ACTION_SELECT) {
        request->show_line = row->neff->moment;
        return request->show_line;
    }
    return sheet_scroll(&page->top, action);
}

static const struct hint hints[] = {
    {ACTION_UP, ACTION_DOWN, "scroll"},
    {ACTION_LEFT, ACTION_RIGHT, "its family"},
    {ACTION_SELECT, ACTION_NONE, "its log line"},
    {ACTION_FOLLOW, ACTION_NONE, "fetch"},
    {0},
};

const struct view neff_page_view = {"NEFF", hints, create, destroy, .draw = draw, .act = act, .enter = enter};
