/* A run's NEFFs: their time by class, the priorities, and every row. */
#include "report/sections.h"

enum {
    PLACE,
    ID,
    EACH,
    POPULATION,
    TIME,
    SHARE,
    CUMULATIVE,
    SIZE,
    TENSOR,
    GPSIMD,
    VECTOR,
    DMA,
    CLASS,
    DOMINANT,
    SOURCE,
    COLUMNS
};

static const struct table_column columns[COLUMNS] = {
    [PLACE] = {""},
    [ID] = {"NEFF", .key = "id"},
    [EACH] = {.key = "total_us"},
    [POPULATION] = {"pop", .numeric = true, .key = "population"},
    [TIME] = {"time", .numeric = true, .decimals = 1, .key = "weighted_us", .unit = "us"},
    [SHARE] = {"share", .numeric = true, .decimals = 1, .key = "share_percent", .unit = "%"},
    [CUMULATIVE] = {"cum", .numeric = true, .decimals = 1, .key = "cumulative_percent", .unit = "%"},
    [SIZE] = {.key = "size_bytes", .except = TABLE_CSV},
    [TENSOR] = {.key = "tensor"},
    [GPSIMD] = {.key = "gpsimd"},
    [VECTOR] = {.key = "vector"},
    [DMA] = {.key = "dma"},
    [CLASS] = {"class", .key = "class"},
    [DOMINANT] = {"busiest", .key = "dominant"},
    [SOURCE] = {.key = "source", .except = TABLE_JSON},
};

static void neff_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct findings *findings = context;
    const struct ranked_neff *ranked = &findings->neffs.rows.items[row];
    const struct neff *neff = ranked->neff;
    enum engine engine = neff_dominant(neff);
    const double numbers[COLUMNS] = {
        [EACH] = neff->total_us,
        [POPULATION] = neff->population,
        [TIME] = ranked->weighted_us,
        [SHARE] = ranked->share_percent,
        [CUMULATIVE] = ranked->cumulative_percent,
        [SIZE] = neff->size_bytes,
        [TENSOR] = neff->tensor,
        [GPSIMD] = neff->gpsimd,
        [VECTOR] = neff->vector,
        [DMA] = neff->dma,
    };
    if (column == PLACE)
        table_cell_printf(cell, "P%-2zu", row + 1);
    else if (column == ID)
        cell->text = neff->id;
    else if (column == CLASS)
        table_cell_printf(cell, "%-*s", cell->output & TABLE_PAGE ? 8 : 0, neff_class_names[neff->class]);
    else if (column == DOMINANT && cell->output & TABLE_PAGE && engine != ENGINES)
        table_cell_printf(cell, "%s %.0f%%", engine_names[engine], neff_engine_percent(neff, engine));
    else if (column == DOMINANT)
        cell->text = engine_names[engine];
    else if (column == SOURCE)
        cell->text = findings->name.text;
    else
        cell->number = numbers[column];
}

static struct table_source neff_source(const struct findings *findings)
{
    return (struct table_source){columns, COLUMNS, findings->neffs.rows.count, neff_cell, findings};
}

enum { CLASS_NAME, CLASS_ROWS, CLASS_POPULATION, CLASS_TIME, CLASS_SHARE, CLASS_COLUMNS };

static const struct table_column class_columns[CLASS_COLUMNS] = {
    [CLASS_NAME] = {"class", .key = "class"},
    [CLASS_ROWS] = {.key = "rows"},
    [CLASS_POPULATION] = {"NEFFs", .numeric = true, .key = "population"},
    [CLASS_TIME] = {"time", .numeric = true, .decimals = 1, .key = "weighted_us", .unit = "us"},
    [CLASS_SHARE] = {"share", .numeric = true, .decimals = 1, .key = "share_percent", .unit = "%"},
};

static void class_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct class_total *total = &((const struct neff_ranking *)context)->classes[row];
    const double numbers[CLASS_COLUMNS] = {
        [CLASS_ROWS] = (double)total->rows,
        [CLASS_POPULATION] = total->population,
        [CLASS_TIME] = total->weighted_us,
        [CLASS_SHARE] = total->share_percent,
    };
    cell->number = numbers[column];
    cell->text = column == CLASS_NAME ? neff_class_names[row] : NULL;
}

static struct table_source class_source(const struct neff_ranking *ranking)
{
    return (struct table_source){class_columns, CLASS_COLUMNS, ranking->rows.count ? NEFF_CLASSES : 0, class_cell,
                                 ranking};
}

static void write_classes(struct page *page, const struct neff_ranking *ranking)
{
    static const size_t order[NEFF_CLASSES] = {NEFF_OVERHEAD, NEFF_COMPUTE, NEFF_MIXED};
    struct table_source source = class_source(ranking);
    source.chosen = order;
    if (ranking->population == (double)ranking->rows.count)
        page_heading(page, "Time by class, of %s", words_count(ranking->rows.count, "NEFF").text);
    else
        page_heading(page, "Time by class, of %.0f NEFFs in %s, weighted by population", ranking->population,
                     words_count(ranking->rows.count, "row").text);
    page_table(page, &source);
}

static void write_priorities(struct page *page, const struct findings *findings, bool safe, const char *heading)
{
    const struct neff_ranking *ranking = &findings->neffs;
    struct table_column own[COLUMNS];
    size_t chosen[NEFF_PRIORITIES];
    struct table_source source = {own, COLUMNS, 0, neff_cell, findings, .chosen = chosen};
    memcpy(own, columns, sizeof own);
    if (ranking->population == (double)ranking->rows.count)
        own[POPULATION].except = TABLE_PAGE;
    for (size_t at = 0; at < MIN_OF(ranking->rows.count, NEFF_PRIORITIES); at++)
        if ((ranking->rows.items[at].neff->class == NEFF_OVERHEAD) == safe)
            chosen[source.rows++] = at;
    if (source.rows)
        page_heading(page, "%s", heading);
    page_table(page, &source);
}

static void write_page(struct page *page, const struct findings *findings)
{
    if (!findings->neffs.rows.count)
        return;
    write_classes(page, &findings->neffs);
    write_priorities(page, findings, true, "Priorities: the safe targets, overhead-bound (a layout or kernel fix)");
    write_priorities(page, findings, false, "Priorities: the rest (these may need another algorithm or precision)");
}

static void put_json(FILE *out, const struct findings *findings)
{
    struct table_source neffs = neff_source(findings), priorities = neffs, classes = class_source(&findings->neffs);
    priorities.rows = MIN_OF(neffs.rows, NEFF_PRIORITIES);
    json_put_table(out, "priorities", &priorities);
    json_put_table(out, "neff_classes", &classes);
    json_put_table(out, "neffs", &neffs);
}

void neffs_write_csv(FILE *out, const struct findings *runs, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        struct table_source source = neff_source(&runs[at]);
        if (at == 0)
            table_csv_header(out, &source);
        table_csv_rows(out, &source);
    }
}

const struct section section_neffs = {write_page, put_json};
