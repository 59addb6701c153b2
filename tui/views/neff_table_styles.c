#include "tui/views/neff_table_styles.h"

#include "tui/views/neffs_panel.h"

enum { WIDE_TABLE = 130, LONGEST_ID = 24, ROWS_MEASURED = 1000 };
#define NOISE_PERCENT 2

static unsigned change_style(double percent)
{
    return percent > NOISE_PERCENT ? ROLE_BAD : percent < -NOISE_PERCENT ? ROLE_GOOD : ROLE_DIM;
}

static unsigned class_style(const struct ranked_neff *row)
{
    return row->profiled ? neff_class_style(row->neff->class) : ROLE_DIM;
}

static void style_row(const struct ranked_neff *row, size_t at, int column, struct table_cell *cell)
{
    enum engine dominant = neff_dominant(row->neff);
    if (column >= NEFF_TENSOR && column < NEFF_CLASS) {
        enum engine engine = (enum engine)(column - NEFF_TENSOR);
        cell->style = engine == dominant ? ROLE_VALUE : ROLE_TEXT;
        cell->bar = cell->number / 100;
        cell->bar_style = engine_style(engine);
    } else if (column == NEFF_PLACE) {
        cell->style = at < NEFF_PRIORITIES && row->neff->class == NEFF_OVERHEAD ? ROLE_OVERHEAD | STYLE_BOLD : ROLE_DIM;
    } else {
        const unsigned styles[NEFF_COLUMNS] = {[NEFF_CLASS] = class_style(row),
                                               [NEFF_DOMINANT] = engine_style(dominant),
                                               [NEFF_CHANGE] = change_style(cell->number),
                                               [NEFF_LINES] = ROLE_ACCENT,
                                               [NEFF_EACH] = ROLE_DIM,
                                               [NEFF_CUMULATIVE] = ROLE_DIM,
                                               [NEFF_WASTE] = ROLE_DIM,
                                               [NEFF_SIZE] = ROLE_DIM};
        cell->style = styles[column];
    }
}

static void style_family(const struct neff_table *table, size_t row, int column, struct table_cell *cell)
{
    const struct neff_family *family = neff_table_family(table, row);
    const unsigned styles[FAMILY_COLUMNS] = {[FAMILY_PLACE] = family->safe ? ROLE_OVERHEAD | STYLE_BOLD : ROLE_DIM,
                                             [FAMILY_SHARE] = ROLE_VALUE,
                                             [FAMILY_CLASS] = class_style(family->leader),
                                             [FAMILY_DOMINANT] = engine_style(neff_family_dominant(family)),
                                             [FAMILY_WHERE] = ROLE_ACCENT,
                                             [FAMILY_CHANGE] = change_style(cell->number),
                                             [FAMILY_EACH] = ROLE_DIM,
                                             [FAMILY_TIME] = ROLE_DIM,
                                             [FAMILY_WASTE] = ROLE_DIM,
                                             [FAMILY_LEADER] = ROLE_DIM};
    cell->style = styles[column];
    cell->bar = family->share_percent / table->findings->groups.families.items[0].share_percent;
    cell->bar_style = class_style(family->leader);
}

static void style_line(const struct neff_groups *groups, size_t row, int column, struct table_cell *cell)
{
    static const unsigned styles[LINE_COLUMNS] = {
        [LINE_PLACE] = ROLE_ACCENT, [LINE_SHARE] = ROLE_VALUE, [LINE_TIME] = ROLE_DIM, [LINE_NEFFS] = ROLE_DIM};
    cell->style = styles[column];
    cell->bar = groups->lines.items[row].share_percent / groups->lines.items[0].share_percent;
    cell->bar_style = class_style(groups->lines.items[row].leader);
}

static void styled_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct styled_neff_table *table = context;
    const struct neff_findings *findings = table->plain.findings;
    table->source.cell(table->source.context, row, column, cell);
    if (table->plain.kind == NEFF_TABLE_ROWS)
        style_row(&findings->ranking.rows.items[row], row, column, cell);
    else if (table->plain.kind == NEFF_TABLE_LINES)
        style_line(&findings->groups, row, column, cell);
    else
        style_family(&table->plain, row, column, cell);
}

/* A narrow table gives up the engines' decimals, and then the end of the hash, to keep its bars. */
static void fit_rows(struct table_column *columns, const struct neff_findings *findings, int width)
{
    const struct neff_ranking *ranking = &findings->ranking;
    bool wide = width >= WIDE_TABLE, sized = false;
    int id_width = columns[NEFF_ID].width;
    for (size_t at = 0; at < MIN_OF(ranking->rows.count, ROWS_MEASURED); at++) {
        const struct ranked_neff *row = &ranking->rows.items[at];
        id_width = MAX_OF(id_width, (int)strnlen(row->neff->id, wide ? LONGEST_ID : NEFF_SHORT_ID));
        sized = sized || row->neff->size_bytes > 0 || row->graph;
        if (findings->matches && findings->matches[at].recompiled)
            columns[NEFF_CHANGE].width = (int)strlen("recompiled, -38%");
    }
    for (int engine = 0; wide && !findings->groups.lines.count && engine < ENGINES; engine++) {
        struct table_column *column = &columns[NEFF_TENSOR + engine];
        column->width = 11;
        column->decimals = 1;
        column->bar_after = 5;
    }
    columns[NEFF_PLACE].width = MAX_OF((int)strlen(units_number((double)ranking->rows.count, 0).text), 3);
    columns[NEFF_TIME].width = MAX_OF((int)strlen(units_number(ranking->rows.items[0].weighted_us, 1).text), 8);
    columns[NEFF_ID].most = id_width;
    if (wide || (width >= 76 && ranking->basis == BASIS_ONE_EXECUTION && !findings->matches))
        columns[NEFF_ID].width = MIN_OF(id_width, NEFF_SHORT_ID);
    if (!wide)
        columns[NEFF_CUMULATIVE].width = columns[NEFF_TIME].most = 0;
    if (!sized)
        columns[NEFF_SIZE].width = 0;
}

struct table_source styled_neff_source(struct styled_neff_table *table, const struct neff_findings *findings,
                                       enum neff_table_kind kind, int width)
{
    struct table_source source = table->source = neff_table_source(&table->plain, findings, kind);
    if (kind == NEFF_TABLE_ROWS && source.rows)
        fit_rows(table->plain.columns, findings, width);
    source.cell = styled_cell;
    source.context = table;
    return source;
}
