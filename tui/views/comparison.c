#include "tui/views/comparison.h"

#include <math.h>

#include "analysis/stats.h"
#include "report/diff_tables.h"
#include "report/highlight_table.h"
#include "tui/views/excerpt.h"
#include "tui/views/neffs_panel.h"
#include "tui/widgets/bar.h"
#include "tui/widgets/histogram.h"

#define NUMBER_WIDTH 8
#define VALUE_WIDTH 10 /* "317.6 GiB" */
#define LABEL_WIDTH 19
#define LEAST_BAR 7
#define LONGEST_BAR 30
#define MOST_ROWS 40
#define LEAST_SPREAD_BLOCKS 12
#define SPREAD_LABEL 11
#define SPREAD_REACH 0.25 /* from a median: a few blocks further out would squeeze the rest */

void comparison_free(struct comparison *comparison)
{
    diff_free(comparison->diff);
    highlights_free(&comparison->highlights);
    vec_free(&comparison->metrics);
    vec_free(&comparison->blocks[0]);
    vec_free(&comparison->blocks[1]);
    *comparison = (struct comparison){0};
}

static void keep_blocks(struct comparison *comparison, int side, const struct run *run, int index)
{
    comparison->blocks[side].count = 0;
    if (index == NO_PASS)
        return;
    const struct pass *pass = &run->passes.items[index];
    double compile_ms = pass_compile_threshold_ms(pass);
    vec_each (block, &pass_lead_series(pass)->blocks)
        if (block_is_steady(pass, block) && !(block_measure(block, MEASURE_TOTAL_MS) > compile_ms))
            vec_push(&comparison->blocks[side], block_measure(block, MEASURE_FPS));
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
    keep_blocks(comparison, 0, &base.run, comparison->diff->base_pass);
    keep_blocks(comparison, 1, &new.run, comparison->diff->new_pass);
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
    int numbers = 2 * VALUE_WIDTH + NUMBER_WIDTH, label = line->width - numbers;
    places[0] = rect_take_left(line, label < LABEL_WIDTH + LEAST_BAR ? label : LABEL_WIDTH);
    for (int i = 1; i < 4; i++)
        places[i] = rect_take_left(line, i < 3 ? VALUE_WIDTH : NUMBER_WIDTH);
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

static void write_rows(struct sheet *sheet, const highlight_list *rows)
{
    for (size_t at = 0; at < MIN_OF(rows->count, MOST_ROWS); at++)
        write_row(sheet, &rows->items[at], 0);
    if (rows->count > MOST_ROWS)
        sheet_pair(sheet, "", ROLE_DIM, "and %zu more", rows->count - MOST_ROWS);
}

static void write_figures(struct sheet *sheet, const struct highlights *highlights)
{
    if (highlights->figures.count)
        write_titles(sheet, "Figures");
    vec_each (figure, &highlights->figures)
        write_row(sheet, figure, highlights->widest_percent);
}

static struct extent spread_range(const struct comparison *comparison, const double medians[2])
{
    struct extent range = EXTENT_EMPTY;
    for (int side = 0; side < 2; side++) {
        extent_add(&range, medians[side] * 0.99);
        extent_add(&range, medians[side] * 1.01);
        vec_each (fps, &comparison->blocks[side])
            extent_add(&range, fabs(*fps / medians[side] - 1) <= SPREAD_REACH ? *fps : NAN);
    }
    return range;
}

static void draw_median(struct canvas *canvas, struct rect axis, struct extent range, double median)
{
    char *label = mem_printf("median %.2f", median);
    int column = histogram_column(range, median, axis.width), width = canvas_measure(canvas, label);
    bool after = column + width + 2 <= axis.width;
    canvas_fill(canvas, axis, ROLE_BORDER, L'─');
    rect_take_left(&axis, MAX_OF(after ? column : column - width - 2, 0));
    canvas_add(canvas, &axis, ROLE_VALUE, after ? "▲ %s " : " %s ▲", label);
    free(label);
}

/* Both runs' blocks over one axis, so that the change is seen beside the noise. */
static void write_spread(struct sheet *sheet, const struct comparison *comparison)
{
    const struct judged_change *fps = &comparison->diff->fps;
    const double medians[] = {fps->base, fps->new};
    const unsigned styles[] = {ROLE_DIM, fps->verdict == VERDICT_FASTER   ? ROLE_GOOD
                                         : fps->verdict == VERDICT_SLOWER ? ROLE_BAD
                                                                          : ROLE_ACCENT};
    if (MIN_OF(comparison->blocks[0].count, comparison->blocks[1].count) < LEAST_SPREAD_BLOCKS ||
        comparison->diff->different_measure || !(fps->base > 0 && fps->new > 0))
        return;
    struct extent range = spread_range(comparison, medians);
    int height = sheet->area.height < 28 ? 2 : sheet->columns > 1 ? 8 : 3;
    sheet_heading(sheet, "Steady blocks that did not compile, by fps");
    for (int side = 0; side < 2; side++) {
        struct rect bars = sheet_row(sheet);
        for (int row = 1; row < height; row++)
            bars.height += sheet_row(sheet).height;
        struct rect label = rect_row(rect_take_left(&bars, SPREAD_LABEL), bars.height - 1), axis = sheet_row(sheet);
        canvas_text(&sheet->page, label, ALIGN_LEFT, ROLE_DIM, side ? "this" : "base");
        histogram_draw(&sheet->page, bars, styles[side], range, comparison->blocks[side].items,
                       comparison->blocks[side].count);
        canvas_printf(&sheet->page, rect_take_left(&axis, SPREAD_LABEL), ALIGN_LEFT, ROLE_DIM, "%zu blocks",
                      comparison->blocks[side].count);
        draw_median(&sheet->page, axis, range, medians[side]);
    }
}

static void write_phases(struct sheet *sheet, const struct comparison *comparison)
{
    const struct highlights *highlights = &comparison->highlights;
    const char *heading = comparison->diff->phases_inferred ? "Phases, summed" : "Phases";
    if (highlights->phases.count)
        write_titles(sheet, heading);
    else if (highlights->quiet_phases)
        sheet_heading(sheet, "%s", heading);
    write_rows(sheet, &highlights->phases);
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
    write_figures(sheet, &comparison->highlights);
    if (sheet->columns > 1)
        write_spread(sheet, comparison);
    sheet_break(sheet);
    if (diff->warnings.count || comparison->partial)
        sheet_heading(sheet, "Warnings");
    if (comparison->partial)
        sheet_paragraph(sheet, "! ", ROLE_WARN,
                        "Of so long a run only the newest part is compared here: rftop diff compares it all.");
    vec_each (warning, &diff->warnings)
        sheet_paragraph(sheet, "! ", ROLE_WARN, warning->message);
    write_setup(sheet, diff);
    if (!text_equal(comparison->directories[0].text, "-") || !text_equal(comparison->directories[1].text, "-")) {
        sheet_heading(sheet, "Run directories");
        sheet_pair(sheet, "base", ROLE_TEXT, "%s", comparison->directories[0].text);
        sheet_pair(sheet, "this", ROLE_TEXT, "%s", comparison->directories[1].text);
    }
    if (sheet->columns == 1)
        write_spread(sheet, comparison);
    write_phases(sheet, comparison);
    write_classes(sheet, &diff->classes);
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
