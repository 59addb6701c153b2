#include "tui/views/neffs_panel.h"

#include <math.h>

#include "base/units.h"
#include "tui/widgets/bar.h"

#define ID_WIDTH 14
#define CUMULATIVE_WIDTH 10

static const enum neff_class class_order[NEFF_CLASSES] = {NEFF_OVERHEAD, NEFF_COMPUTE, NEFF_MIXED};
static const char *const headings[] = {[false] = "Other priorities", [true] = "Safe targets: overhead-bound"};

static bool is_safe(const struct ranked_neff *row)
{
    return row->neff->class == NEFF_OVERHEAD;
}

static size_t priority_count(const struct neff_ranking *ranking)
{
    return MIN_OF(ranking->rows.count, NEFF_PRIORITIES);
}

static int count_priorities(const struct neff_ranking *ranking, bool safe)
{
    int count = 0;
    for (size_t i = 0; i < priority_count(ranking); i++)
        count += is_safe(&ranking->rows.items[i]) == safe;
    return count;
}

static void draw_priority(const struct neff_ranking *ranking, size_t index, struct canvas *canvas, struct rect line)
{
    const struct ranked_neff *row = &ranking->rows.items[index];
    enum engine engine = neff_dominant(row->neff);
    bool roomy = line.width >= NEFFS_PANEL_WIDTH + CUMULATIVE_WIDTH;
    canvas_add(canvas, &line, is_safe(row) ? ROLE_OVERHEAD | STYLE_BOLD : ROLE_DIM, "P%-2zu ", index + 1);
    canvas_text(canvas, rect_take_left(&line, ID_WIDTH), ALIGN_LEFT, ROLE_TEXT, row->neff->id);
    canvas_add(canvas, &line, ROLE_VALUE, " %5s%%", units_number(row->share_percent, 1).text);
    if (roomy)
        canvas_add(canvas, &line, ROLE_DIM, " cum %4s%%",
                   units_number(row->cumulative_percent, row->cumulative_percent < 99.95).text);
    if (engine != ENGINES)
        canvas_add(canvas, &line, engine_style(engine), "  %-6s %3.0f%%", engine_names[engine],
                   neff_engine_percent(row->neff, engine));
}

static void write_group(struct sheet *sheet, const struct neff_ranking *ranking, bool safe, const char *advice)
{
    sheet_heading(sheet, "%s", headings[safe]);
    for (size_t i = 0; i < priority_count(ranking); i++)
        if (is_safe(&ranking->rows.items[i]) == safe)
            draw_priority(ranking, i, &sheet->page, sheet_row(sheet));
    sheet_paragraph(sheet, "", ROLE_DIM, advice);
}

static const char *advice_for_others(const struct neff_ranking *ranking)
{
    for (size_t i = 0; i < priority_count(ranking); i++)
        if (ranking->rows.items[i].neff->class == NEFF_COMPUTE)
            return "A compute-bound NEFF gains only from another algorithm or precision.";
    return "Their class does not say why they are slow: see To do first.";
}

void neffs_write_priorities(struct sheet *sheet, const struct neff_ranking *ranking)
{
    write_group(sheet, ranking, true,
                count_priorities(ranking, true) ? "A layout or kernel fix speeds these up at no risk to quality."
                                                : "None of the heaviest NEFFs is overhead-bound.");
    if (count_priorities(ranking, false))
        write_group(sheet, ranking, false, advice_for_others(ranking));
    sheet_pair(sheet, "all priorities together", ROLE_TEXT, "%s%% of the time",
               units_number(ranking->rows.items[priority_count(ranking) - 1].cumulative_percent, 1).text);
}

void neffs_write_classes(struct sheet *sheet, const struct neff_ranking *ranking)
{
    sheet_heading(sheet, "Time by class");
    for (int i = 0; i < NEFF_CLASSES; i++) {
        const struct class_total *total = &ranking->classes[class_order[i]];
        struct rect line = sheet_row(sheet);
        unsigned style = neff_class_style(class_order[i]);
        canvas_add(&sheet->page, &line, style, "%-8s", neff_class_names[class_order[i]]);
        canvas_add(&sheet->page, &line, ROLE_VALUE, " %5s%% ", units_number(total->share_percent, 1).text);
        canvas_printf(&sheet->page, rect_take_right(&line, 11), ALIGN_RIGHT, ROLE_DIM, "%.0f NEFF%s", total->population,
                      total->population == 1 ? " " : "s");
        bar_draw(&sheet->page, line, style, total->share_percent / 100);
    }
}

void neffs_draw_classes(const struct neff_ranking *ranking, struct canvas *canvas, struct rect line)
{
    bool roomy = line.width >= 60;
    for (int i = 0; i < NEFF_CLASSES; i++) {
        const struct class_total *total = &ranking->classes[class_order[i]];
        canvas_add(canvas, &line, neff_class_style(class_order[i]), "  %s ", neff_class_names[class_order[i]]);
        canvas_add(canvas, &line, ROLE_VALUE, "%s%%", units_number(total->share_percent, 1).text);
        if (roomy)
            canvas_add(canvas, &line, ROLE_DIM, " (%.0f)", total->population);
    }
}
