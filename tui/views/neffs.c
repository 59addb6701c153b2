/* The NEFFs view: what to do first, the families, the source lines, every row, and the totals. Below a table is what is
 * known of the chosen row, in as much depth as there is room for. */
#include <math.h>

#include "report/neff_detail.h"
#include "tui/views/details.h"
#include "tui/views/neff_study.h"
#include "tui/views/neff_table_styles.h"
#include "tui/views/neffs_panel.h"
#include "tui/views/phase_strip.h"
#include "tui/views/views.h"
#include "tui/widgets/table.h"

enum { TOTALS = NEFF_TABLE_ROWS + 1, MODES }; /* the others are enum neff_table_kind */
enum { LEAST_TABLE = 8, DETAIL_ROWS = 22, LEAST_DETAIL_ROWS = 14, MOST_NOTE_ROWS = 3, WIDE_COLUMN = 48 };

static const char *const mode_names[MODES] = {"To do first", "Families", "Source lines", "Rows", "Totals"};

struct neffs {
    struct neff_study study;
    struct pass_figures figures;
    int mode;
    struct table tables[TOTALS];
    struct styled_neff_table styled;
    int width, totals_top;
};

static void *create(const struct view_host *host)
{
    struct neffs *neffs = mem_alloc(sizeof *neffs);
    neffs->study.host = host;
    return neffs;
}

static void destroy(void *state)
{
    struct neffs *neffs = state;
    pass_figures_clear(&neffs->figures);
    neff_study_free(&neffs->study);
    for (int mode = 0; mode < TOTALS; mode++)
        table_free(&neffs->tables[mode]);
    free(neffs);
}

static struct table_source source_of(struct neffs *neffs)
{
    struct table_source source =
        styled_neff_source(&neffs->styled, &neffs->study.findings, (enum neff_table_kind)neffs->mode, neffs->width);
    source.revision = neffs->study.revision;
    return source;
}

/* The NEFF that stands for a row of the table: itself, or the heaviest of a family or a line. NULL for TABLE_NO_ROW. */
static const struct ranked_neff *neff_at(const struct neffs *neffs, size_t row)
{
    const struct neff_findings *findings = &neffs->study.findings;
    return row == TABLE_NO_ROW               ? NULL
           : neffs->mode == NEFF_TABLE_ROWS  ? &findings->ranking.rows.items[row]
           : neffs->mode == NEFF_TABLE_LINES ? findings->groups.lines.items[row].leader
                                             : neff_table_family(&neffs->styled.plain, row)->leader;
}

static void draw_waiting(const struct view_data *data, const struct mfu *mfu, struct canvas *canvas, struct rect area)
{
    const struct run *run = data->run;
    struct phase_progress progress =
        run->phases.count ? shown_phase_progress(data, run->phases.count - 1) : (struct phase_progress){0};
    bool over = run->info.closed || run->info.done;
    if (mfu->known) {
        struct rect top = rect_take_top(&area, MIN_OF(area.height / 2, isfinite(mfu->given_peak_tflops) ? 7 : 4));
        struct sheet sheet = sheet_open(canvas, top, NEFFS_PANEL_WIDTH);
        details_write_mfu(&sheet, mfu);
        sheet_show(&sheet, canvas, &(int){0});
    }
    if (over || !text_equal(progress.unit, "NEFF")) {
        canvas_message(canvas, area, over ? "This run has no NEFF table" : "No NEFF table yet",
                       over ? "The Job prints one after a profiled pass. If it saved one, pull the run's artifacts and "
                              "open that directory."
                            : "The Job prints it at its end, once it has captured each NEFF of the profiled pass.");
        return;
    }
    struct rect box = rect_centre(area, MIN_OF(area.width - 4, 60), 5);
    canvas_text(canvas, box, ALIGN_CENTRE, ROLE_TITLE, "Capturing each NEFF");
    if (isfinite(progress.fraction))
        canvas_progress(canvas, rect_row(box, 2), ROLE_ACCENT, progress.fraction);
    canvas_text(canvas, rect_row(box, 4), ALIGN_CENTRE, ROLE_TEXT, phase_progress_text(&progress).text);
}

static void draw_modes(const struct neffs *neffs, struct canvas *canvas, struct rect line)
{
    const struct mfu *mfu = &neffs->figures.headline_mfu;
    for (int mode = 0; mode < MODES; mode++) {
        canvas_add(canvas, &line, mode == neffs->mode ? ROLE_ACCENT | STYLE_BOLD | STYLE_UNDERLINE : ROLE_DIM, "%s",
                   mode_names[mode]);
        rect_take_left(&line, 2);
    }
    if (!mfu->known)
        return;
    bool plain = line.width < 52 || mfu->few_prompts;
    canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_TEXT, "MFU %s%% %s, %s%% %s", units_number(mfu->avg_percent, 2).text,
                  line.width < 34 ? "avg" : "as printed", units_number(mfu->steady_percent, 2).text,
                  plain ? "steady" : "without compilation");
}

static void draw_safe_share(const struct neff_groups *groups, struct canvas *canvas, struct rect line)
{
    size_t count = 0, members = 0;
    double share = 0;
    vec_each (target, &groups->targets)
        if ((*target)->safe) {
            count++;
            members += (*target)->members.count;
            share += (*target)->share_percent;
        }
    canvas_add(canvas, &line, ROLE_OVERHEAD | STYLE_BOLD, "   Safe targets: ");
    if (count)
        canvas_add(canvas, &line, ROLE_TEXT, "%s%zu, with %s and %.1f%% of the time", count > 1 ? "1 to " : "", count,
                   words_count(members, "NEFF").text, share);
    else
        canvas_add(canvas, &line, ROLE_TEXT, "none found");
}

static void draw_count(struct neffs *neffs, const struct table_source *source, struct canvas *canvas, struct rect line)
{
    const struct neff_ranking *ranking = &neffs->study.findings.ranking;
    struct table *table = &neffs->tables[neffs->mode];
    bool clustered = ranking->population != (double)ranking->rows.count;
    if (!table->filter) {
        if (clustered)
            canvas_add(canvas, &line, ROLE_TITLE, "%zu clusters of %.0f NEFFs", ranking->rows.count,
                       ranking->population);
        else
            canvas_add(canvas, &line, ROLE_TITLE, "%s", words_count(ranking->rows.count, "NEFF").text);
        if (ranking->weighted_us > 0) {
            canvas_add(canvas, &line, ROLE_DIM, " %s", neff_time_text(ranking->weighted_us).text);
            if (neffs->mode == NEFF_TABLE_TARGETS)
                draw_safe_share(&neffs->study.findings.groups, canvas, line);
            else
                neffs_draw_classes(ranking, canvas, line);
        }
        return;
    }
    const char *const nouns[TOTALS] = {"targets", "families", "lines", clustered ? "clusters" : "NEFFs"};
    const int shares[TOTALS] = {FAMILY_SHARE, FAMILY_SHARE, LINE_SHARE, NEFF_SHARE};
    struct buf text = {0};
    double share = 0;
    table_describe(table, source, nouns[neffs->mode], &text);
    vec_each (row, &table->order) {
        struct table_cell cell;
        table_read_cell(source, *row, shares[neffs->mode], TABLE_SCREEN, &cell);
        share += isnan(cell.number) ? 0 : cell.number;
    }
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    canvas_add(canvas, &line, ROLE_TEXT, ": %s%% of the time", units_number(share, 1).text);
    buf_free(&text);
}

/* Takes what rows the text needs from the bottom of the area, while the table keeps enough. */
static void draw_note(struct canvas *canvas, struct rect *area, int keep, unsigned style, const char *text)
{
    int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, style, text);
    canvas_wrap(canvas, rect_take_bottom(area, MIN_OF(MIN_OF(rows, MOST_NOTE_ROWS), MAX_OF(area->height - keep, 0))),
                style, text);
}

static void draw_advice(const struct neffs *neffs, size_t row, struct canvas *canvas, struct rect *area, int keep)
{
    const struct neff_family *family = neff_table_family(&neffs->styled.plain, row);
    struct words ceiling = neff_words_ceiling(&neffs->study.findings, family->weighted_waste_us);
    struct buf text = {0};
    if (family->fix)
        buf_printf(&text, "%s ", family->fix);
    if (*ceiling.text)
        buf_printf(&text, "Without its waste: %s.", ceiling.text);
    if (text.length)
        draw_note(canvas, area, keep, ROLE_TEXT, text.data);
    buf_free(&text);
}

static void draw_no_rows(struct neffs *neffs, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    if (neffs->mode != NEFF_TABLE_LINES)
        canvas_message(canvas, area, "These NEFFs have no times to rank them by", "v shows their lines and rows.");
    else if (neffs->study.findings.groups.graphs)
        canvas_message(canvas, area, "The NEFFs that were read have no source lines", NEFF_LINES_ARE_MISSING);
    else
        canvas_message(canvas, area, "Source lines come from the .neff files",
                       neff_study_can_fetch(data) ? "f fetches those of the heaviest NEFFs, and nothing else."
                                                  : "The Job keeps them in harmony_bundle/. Open a run directory that "
                                                    "has it, or a run whose log names its directory.");
}

static void draw_table(struct neffs *neffs, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct table_source source = source_of(neffs);
    struct table *table = &neffs->tables[neffs->mode];
    const char *status = neff_study_fetch_status(&neffs->study);
    size_t row = table_selected(table, &source);
    int needed = (int)MIN_OF(source.rows + 1, (size_t)area.height), keep = MIN_OF(needed, LEAST_TABLE);
    struct buf basis = {0};
    draw_count(neffs, &source, canvas, rect_take_top(&area, area.height > 4));
    neff_ranking_explain(&neffs->study.findings.ranking, &basis);
    if (neffs->mode == NEFF_TABLE_LINES && source.rows)
        buf_printf(&basis, " From the files of %s. " NEFF_LINES_ARE_ESTIMATES,
                   words_count(neffs->study.findings.groups.graphs, "NEFF").text);
    draw_note(canvas, &area, keep, status ? ROLE_WARN : ROLE_DIM, status ? status : basis.data);
    buf_free(&basis);
    int detail_rows = MAX_OF(area.height - needed, MIN_OF(DETAIL_ROWS, area.height * 2 / 5));
    if (row != TABLE_NO_ROW && detail_rows >= LEAST_DETAIL_ROWS) {
        struct rect below = rect_take_bottom(&area, detail_rows);
        rect_take_top(&below, 1);
        canvas_printf(canvas, rect_take_top(&below, 1), ALIGN_LEFT, ROLE_TITLE, "%sNEFF %s",
                      neffs->mode == NEFF_TABLE_ROWS ? "" : "Its heaviest ", neff_at(neffs, row)->neff->id);
        struct sheet sheet =
            sheet_open(canvas, below, below.width > 3 * WIDE_COLUMN ? WIDE_COLUMN : NEFFS_PANEL_WIDTH - 1);
        neff_study_write(&neffs->study, neff_at(neffs, row),
                         neff_study_can_fetch(data) ? "Enter fetches its .neff file, which has the lines and shapes."
                                                    : NEFF_FILE_NOT_AT_HAND,
                         &sheet);
        sheet_show(&sheet, canvas, &(int){0});
    } else if (row != TABLE_NO_ROW && neffs->mode <= NEFF_TABLE_FAMILIES) {
        draw_advice(neffs, row, canvas, &area, keep);
    }
    if (source.rows)
        table_draw(table, &source, canvas, area);
    else
        draw_no_rows(neffs, data, canvas, area);
}

static void draw_totals(struct neffs *neffs, struct canvas *canvas, struct rect area)
{
    struct sheet sheet = sheet_open(canvas, area, area.width > 100 ? WIDE_COLUMN : NEFFS_PANEL_WIDTH);
    neffs_write_priorities(&sheet, &neffs->study.findings.ranking);
    neffs_write_classes(&sheet, &neffs->study.findings.ranking);
    details_write_mfu(&sheet, &neffs->figures.headline_mfu);
    sheet_show(&sheet, canvas, &neffs->totals_top);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct neffs *neffs = state;
    pass_figures_update(&neffs->figures, data, CHOOSE_PLOTTED);
    neff_study_update(&neffs->study, data);
    neffs->width = area.width;
    if (!neffs->study.findings.ranking.rows.count) {
        draw_waiting(data, &neffs->figures.headline_mfu, canvas, area);
        return;
    }
    draw_modes(neffs, canvas, rect_take_top(&area, area.height > 3));
    if (neffs->mode == TOTALS)
        draw_totals(neffs, canvas, area);
    else
        draw_table(neffs, data, canvas, area);
}

/* The heaviest rows, and the heaviest of each target, whose files have not been read. Asking again goes further. */
static void fetch_heaviest(struct neffs *neffs, const struct view_data *data)
{
    const struct neff_findings *findings = &neffs->study.findings;
    const struct ranked_neff *rows[2 * NEFF_PRIORITIES];
    size_t count = 0;
    vec_each (row, &findings->ranking.rows)
        if (!row->graph && count < NEFF_PRIORITIES)
            rows[count++] = row;
    vec_each (target, &findings->groups.targets)
        if (!(*target)->leader->graph)
            rows[count++] = (*target)->leader;
    neff_study_fetch(&neffs->study, data, rows, count, false);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct neffs *neffs = state;
    neff_study_update(&neffs->study, data);
    if (!neffs->study.findings.ranking.rows.count)
        return false;
    if (action == ACTION_VARIANT || action == ACTION_RIGHT || action == ACTION_LEFT) {
        neffs->mode = (neffs->mode + (action == ACTION_LEFT ? MODES - 1 : 1)) % MODES;
        return true;
    }
    if (action == ACTION_FOLLOW && neff_study_can_fetch(data))
        fetch_heaviest(neffs, data);
    else if (action == ACTION_FOLLOW)
        request->notice = "The log names no run directory to fetch from.";
    if (action == ACTION_FOLLOW || neffs->mode == TOTALS)
        return action == ACTION_FOLLOW || sheet_scroll(&neffs->totals_top, action);
    struct table_source source = source_of(neffs);
    const struct ranked_neff *row = neff_at(neffs, table_selected(&neffs->tables[neffs->mode], &source));
    if (action != ACTION_SELECT || !row)
        return table_act(&neffs->tables[neffs->mode], &source, action, request);
    request->push = &neff_page_view;
    request->argument = row->neff->id;
    return true;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct neffs *neffs = state;
    (void)data;
    (void)request;
    if (neffs->mode != TOTALS)
        table_typed(&neffs->tables[neffs->mode], typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct neffs *neffs = state;
    if (neffs->mode == TOTALS)
        return;
    neff_study_update(&neffs->study, data);
    struct table_source source = source_of(neffs);
    table_click(&neffs->tables[neffs->mode], &source, x, y);
}

static const struct hint hints[] = {
    {ACTION_SELECT},
    {ACTION_VARIANT},
    {ACTION_SORT},
    {ACTION_FILTER},
    {ACTION_FOLLOW, ACTION_NONE, "fetch"},
    {ACTION_REVERSE},
    {0},
};

const struct view neffs_view = {"NEFFs", hints, create, destroy, has_benchmark, draw, act, typed, click};
