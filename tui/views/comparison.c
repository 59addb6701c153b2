#include "tui/views/comparison.h"

#include <math.h>

#include "report/diff_tables.h"
#include "report/highlight_table.h"
#include "tui/views/excerpt.h"
#include "tui/views/neffs_panel.h"
#include "tui/widgets/bar.h"

#define NUMBER_WIDTH 8
#define LABEL_WIDTH 16
#define LEAST_BAR 7
#define LONGEST_BAR 30
#define MOST_ROWS 40

void comparison_free(struct comparison *comparison)
{
    diff_free(comparison->diff);
    highlights_free(&comparison->highlights);
    vec_free(&comparison->metrics);
    *comparison = (struct comparison){0};
}

void comparison_update(struct comparison *comparison, const struct view_data *data)
{
    if (comparison->diff && comparison->revision == data->revision)
        return;
    diff_free(comparison->diff);
    highlights_free(&comparison->highlights);
    comparison->metrics.count = 0;
    struct job_facts job = data->session ? identity_job_facts(&data->session->identity) : (struct job_facts){0};
    struct excerpt base = excerpt_of(data->baseline), new = excerpt_of(data->run);
    comparison->diff =
        diff_runs((struct diff_side){&base.run, data->baseline_job, data->repeats}, (struct diff_side){&new.run, job});
    comparison->highlights = highlights_of(comparison->diff, &base.run, &new.run);
    comparison->directories[0] = words_name(run_directory_name(data->baseline, data->baseline_job), SIZE_MAX);
    comparison->directories[1] = words_name(run_directory_name(data->run, job), SIZE_MAX);
    metric_changes changes = metrics_compare(&base.run, &new.run);
    vec_each (change, &changes)
        vec_push(&comparison->metrics, (struct compared_metric){*change->metric, change->statistic, change->base,
                                                                change->new, change->change_percent});
    vec_free(&changes);
    comparison->partial = base.cut || new.cut || base.points_cut || new.points_cut;
    comparison->revision = data->revision;
    excerpt_free(&base);
    excerpt_free(&new);
}

bool comparison_draw_verdict(const struct comparison *comparison, struct canvas *canvas, struct rect line)
{
    static const struct {
        const char *words;
        unsigned style;
    } verdicts[] = {
        [VERDICT_UNKNOWN] = {"? no verdict", ROLE_WARN},
        [VERDICT_FASTER] = {"▲ faster", ROLE_GOOD},
        [VERDICT_SLOWER] = {"▼ slower", ROLE_BAD},
        [VERDICT_WITHIN_NOISE] = {"= within noise", ROLE_TEXT},
    };
    const struct judged_change *fps = &comparison->diff->fps;
    const struct objective *objective = &comparison->diff->new_objective;
    if (!objective_is_of_blocks(objective) && isfinite(comparison->diff->objective.change_percent)) {
        canvas_add(canvas, &line, ROLE_VALUE, "%s", words_objective_change(comparison->diff).text);
        return true;
    }
    if (isnan(fps->base) && isnan(fps->new))
        return false;
    canvas_add(canvas, &line, verdicts[fps->verdict].style | STYLE_BOLD, "%s", verdicts[fps->verdict].words);
    if (isnan(fps->base) || isnan(fps->new))
        canvas_add(canvas, &line, ROLE_DIM, "  %s has no fps", isnan(fps->base) ? "the baseline" : "this run");
    else if (comparison->diff->different_measure)
        canvas_add(canvas, &line, ROLE_DIM, "  the two fps are not the same measure");
    else
        canvas_add(canvas, &line, ROLE_VALUE, "  %s fps", units_change(fps->change_percent).text);
    if (fps->basis)
        canvas_add(canvas, &line, ROLE_DIM, "  95%% interval %s to %s, by noise between %s",
                   units_change(fps->low_percent).text, units_change(fps->high_percent).text,
                   noise_basis_names[fps->basis]);
    return true;
}

/* Cuts a row into the label, the two values and the change. What is left is for a bar. */
static void take_places(struct rect *line, struct rect places[4])
{
    places[0] = rect_take_left(line, MIN_OF(LABEL_WIDTH, line->width - 3 * NUMBER_WIDTH));
    if (line->width < 3 * NUMBER_WIDTH + LEAST_BAR)
        places[0].width += rect_take_left(line, line->width - 3 * NUMBER_WIDTH).width;
    for (int i = 1; i < 4; i++)
        places[i] = rect_take_left(line, NUMBER_WIDTH);
    rect_take_left(line, 1);
}

static void write_titles(struct sheet *sheet, const char *heading)
{
    static const char *const titles[] = {"", " base ", " this ", " change "};
    struct rect places[4], line = sheet_heading(sheet, "%s", heading);
    line = (struct rect){0, line.y, sheet->page.width, line.height};
    take_places(&line, places);
    for (int i = 1; i < 4; i++) {
        places[i].width++;
        canvas_text(&sheet->page, places[i], ALIGN_RIGHT, ROLE_HEADING, titles[i]);
    }
}

/* Only a change that is beyond noise gets a colour and a bar. */
static void write_row(struct sheet *sheet, const struct highlight *highlight, double widest_percent)
{
    static const unsigned styles[] = {[VERDICT_UNKNOWN] = ROLE_TEXT,
                                      [VERDICT_FASTER] = ROLE_GOOD,
                                      [VERDICT_SLOWER] = ROLE_BAD,
                                      [VERDICT_WITHIN_NOISE] = ROLE_DIM};
    unsigned style = styles[highlight->verdict];
    const unsigned column_styles[] = {ROLE_DIM, ROLE_TEXT, ROLE_VALUE, style};
    struct rect places[4], line = sheet_row(sheet);
    take_places(&line, places);
    for (int column = HIGHLIGHT_NAME; column <= HIGHLIGHT_CHANGE; column++) {
        struct table_cell cell = {.output = TABLE_SCREEN};
        highlight_cell(highlight, column, &cell);
        if (column == HIGHLIGHT_CHANGE && highlight->verdict == VERDICT_WITHIN_NOISE && line.width < LEAST_BAR - 1)
            cell.text = "noise";
        canvas_text(&sheet->page, places[column], column ? ALIGN_RIGHT : ALIGN_LEFT, column_styles[column], cell.text);
    }
    if (line.width < LEAST_BAR - 1)
        return;
    line.width = MIN_OF(line.width, LONGEST_BAR);
    if (highlight_is_real(highlight))
        bar_draw(&sheet->page, line, style, fabs(highlight->row.change_percent) / widest_percent);
    else if (highlight->verdict == VERDICT_WITHIN_NOISE)
        canvas_text(&sheet->page, line, ALIGN_LEFT, ROLE_DIM, line.width > 12 ? "within noise" : "noise");
}

static void write_rows(struct sheet *sheet, const highlight_list *rows, double widest_percent)
{
    for (size_t at = 0; at < MIN_OF(rows->count, MOST_ROWS); at++)
        write_row(sheet, &rows->items[at], widest_percent);
    if (rows->count > MOST_ROWS)
        sheet_pair(sheet, "", ROLE_DIM, "and %zu more", rows->count - MOST_ROWS);
}

static void write_phases(struct sheet *sheet, const struct comparison *comparison)
{
    const struct highlights *highlights = &comparison->highlights;
    const char *heading = comparison->diff->phases_inferred ? "Phases, summed" : "Phases";
    if (highlights->phases.count)
        write_titles(sheet, heading);
    else if (highlights->quiet_phases)
        sheet_heading(sheet, "%s", heading);
    write_rows(sheet, &highlights->phases, 0);
    if (highlights->quiet_phases)
        sheet_paragraph(sheet, "", ROLE_DIM, highlight_quiet_phases(highlights).text);
}

static void write_classes(struct sheet *sheet, const diff_rows *classes)
{
    if (classes->count)
        write_titles(sheet, "NEFF us");
    vec_each (row, classes) {
        struct highlight class = {*row};
        class.row.decimals = MAX_OF(row->base, row->new) < 1e5 ? row->decimals : 0; /* to fit */
        write_row(sheet, &class, 0);
    }
}

static void write_setup(struct sheet *sheet, const struct diff *diff)
{
    sheet_heading(sheet, "What differs");
    vec_each (change, &diff->setup) {
        int most = text_equal(change->name, "commit") ? 10 : RUN_MAX_TEXT;
        const char *absent = change->env ? "unset" : "unknown";
        sheet_pair(sheet, change->name, ROLE_TEXT, "%.*s → %.*s", most, change->base ? change->base : absent, most,
                   change->new ? change->new : absent);
    }
    if (diff->setup_unseen.count)
        sheet_paragraph(sheet, "", ROLE_DIM, words_unseen(&diff->setup_unseen, diff->env_compared).text);
    else if (!diff->setup.count)
        sheet_paragraph(sheet, "", ROLE_DIM, "Nothing.");
}

void comparison_write(const struct comparison *comparison, struct sheet *sheet)
{
    const struct diff *diff = comparison->diff;
    if (comparison->highlights.figures.count)
        write_titles(sheet, "Figures");
    write_rows(sheet, &comparison->highlights.figures, comparison->highlights.widest_percent);
    if (diff->warnings.count || comparison->partial)
        sheet_heading(sheet, "Warnings");
    if (comparison->partial)
        sheet_paragraph(sheet, "! ", ROLE_WARN,
                        "Of so long a run only the newest part is compared here: rftop diff compares it all.");
    vec_each (warning, &diff->warnings)
        sheet_paragraph(sheet, "! ", ROLE_WARN, warning->message);
    write_setup(sheet, diff);
    write_phases(sheet, comparison);
    write_classes(sheet, &diff->classes);
    if (!text_equal(comparison->directories[0].text, "-") || !text_equal(comparison->directories[1].text, "-")) {
        sheet_heading(sheet, "Run directories");
        sheet_pair(sheet, "base", ROLE_TEXT, "%s", comparison->directories[0].text);
        sheet_pair(sheet, "this", ROLE_TEXT, "%s", comparison->directories[1].text);
    }
    if (diff->fps.basis) {
        sheet_heading(sheet, "Noise");
        sheet_paragraph(sheet, "", ROLE_DIM, words_basis(&diff->fps).text);
    }
}

static void neff_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct diff *diff = context;
    const struct neff_change *change = &diff->neffs.items[row];
    neff_change_cell(diff, row, column, cell);
    cell->bar = change->delta_us / fabs(diff->neffs.items[0].delta_us);
    if (column == NEFF_CHANGE_KIND || column == NEFF_CHANGE_DELTA)
        cell->style = cell->bar_style = change->delta_us > 0 ? ROLE_BAD : ROLE_GOOD;
    else if (column == NEFF_CHANGE_CLASS)
        cell->style = neff_class_style(change->class);
}

struct table_source comparison_neffs(const struct comparison *comparison)
{
    struct table_source source = neff_change_source(comparison->diff);
    source.cell = neff_cell;
    source.revision = comparison->revision;
    return source;
}

static void metric_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct compared_metric *kept = &((const struct comparison *)context)->metrics.items[row];
    metric_change_cell(
        &(struct metric_change){&kept->metric, kept->statistic, kept->base, kept->new, kept->change_percent}, column,
        cell);
    cell->style = column == METRIC_CHANGE_BY ? ROLE_DIM : ROLE_TEXT;
    cell->bar = kept->change_percent / 100;
    cell->bar_style = ROLE_ACCENT;
}

struct table_source comparison_metrics(const struct comparison *comparison)
{
    return (struct table_source){
        metric_change_columns, METRIC_CHANGE_COLUMNS, comparison->metrics.count, metric_cell, comparison,
        comparison->revision};
}
