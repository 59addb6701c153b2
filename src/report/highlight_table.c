#include "report/highlight_table.h"

void highlight_cell(const struct highlight *highlight, int column, struct table_cell *cell)
{
    static const char *const verdicts[] = {[VERDICT_UNKNOWN] = "",
                                           [VERDICT_FASTER] = "better",
                                           [VERDICT_SLOWER] = "worse",
                                           [VERDICT_WITHIN_NOISE] = "within noise"};
    const struct diff_row *row = &highlight->row;
    double value = column == HIGHLIGHT_BASE ? row->base : row->new;
    if (column == HIGHLIGHT_NAME)
        table_cell_printf(cell, "%s", words_name(row->label, 48).text);
    else if (column == HIGHLIGHT_CHANGE)
        table_cell_printf(cell, "%s", units_change(row->change_percent).text);
    else if (column == HIGHLIGHT_VERDICT)
        cell->text = verdicts[highlight->verdict];
    else
        table_cell_printf(cell, "%s",
                          (row->bytes           ? units_bytes(value)
                           : highlight->seconds ? units_duration(value)
                                                : units_number(value, row->decimals))
                              .text);
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    highlight_cell(&((const highlight_list *)context)->items[row], column, cell);
}

struct table_source highlight_source(const highlight_list *list)
{
    static const struct table_column columns[HIGHLIGHT_COLUMNS] = {
        [HIGHLIGHT_NAME] = {""},
        [HIGHLIGHT_BASE] = {"base", .numeric = true},
        [HIGHLIGHT_NEW] = {"new", .numeric = true},
        [HIGHLIGHT_CHANGE] = {"change", .numeric = true},
        [HIGHLIGHT_VERDICT] = {""},
    };
    bool judged = false;
    vec_each (highlight, list)
        judged = judged || highlight->verdict != VERDICT_UNKNOWN;
    return (struct table_source){columns, judged ? HIGHLIGHT_COLUMNS : HIGHLIGHT_VERDICT, list->count, read_cell, list};
}

struct words highlight_quiet_phases(const struct highlights *highlights)
{
    return words_printf("%s moved by under %d%% or under %d s.",
                        highlights->phases.count ? words_count(highlights->quiet_phases, "other phase").text
                                                 : "Each phase",
                        HIGHLIGHT_PERCENT, HIGHLIGHT_SECONDS);
}
