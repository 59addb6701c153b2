/* A run's NEFFs: their time by class, what to do first, the priorities, the source lines, and every row. */
#include "report/neff_tables.h"
#include "report/sections.h"

enum { LINES_ON_A_PAGE = 10, LINES_IN_JSON = 200, FIXES_ON_A_PAGE = 3 };

/* The findings, with the text of the heaviest source lines looked up on a loop of their own. */
struct neff_report {
    struct neff_findings neffs;
    struct loop *loop;
};

static struct neff_report open_report(const struct findings *findings, size_t lines)
{
    struct neff_report report = {
        neff_findings_of(findings->run, findings->baseline ? findings->baseline->run : NULL, findings->settings)};
    struct neff_findings *neffs = &report.neffs;
    neffs->fps = summary_fps(&findings->summary);
    neffs->source = findings->name.text;
    lines = MIN_OF(lines, neffs->groups.lines.count);
    if (!lines)
        return report;
    report.loop = loop_new();
    neffs->texts = source_texts_new(report.loop, findings->run->info.commit, NULL, NULL);
    for (const struct line_group *line = neffs->groups.lines.items; lines; lines--, line++)
        source_texts_line(neffs->texts, line->source);
    source_texts_await(neffs->texts);
    return report;
}

static void close_report(struct neff_report *report)
{
    source_texts_free(report->neffs.texts);
    neff_findings_free(&report->neffs);
    if (report->loop)
        loop_free(report->loop);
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
    if (ranking->basis != BASIS_POPULATION)
        page_heading(page, "Time by class, of %s", words_count(ranking->rows.count, "NEFF").text);
    else
        page_heading(page, "Time by class, of %.0f NEFFs in %s, weighted by population", ranking->population,
                     words_count(ranking->rows.count, "row").text);
    page_table(page, &source);
}

static size_t write_priorities(struct page *page, const struct neff_findings *neffs, bool safe, const char *heading)
{
    const struct neff_ranking *ranking = &neffs->ranking;
    struct neff_table table;
    struct table_source source = neff_table_source(&table, neffs, NEFF_TABLE_ROWS);
    size_t chosen[NEFF_PRIORITIES];
    source.chosen = chosen;
    source.rows = 0;
    for (size_t at = 0; at < MIN_OF(ranking->rows.count, NEFF_PRIORITIES); at++)
        if ((ranking->rows.items[at].neff->class == NEFF_OVERHEAD) == safe)
            chosen[source.rows++] = at;
    if (source.rows)
        page_heading(page, "%s", heading);
    page_table(page, &source);
    return source.rows;
}

static void write_basis(struct page *page, const struct neff_findings *neffs)
{
    struct buf basis = {0};
    neff_ranking_explain(&neffs->ranking, &basis);
    page_note(page, "%s `rftop neff SOURCE ID` shows one NEFF.", basis.data);
    buf_free(&basis);
}

static void write_targets(struct page *page, const struct neff_findings *neffs)
{
    struct neff_table table;
    struct table_source source = neff_table_source(&table, neffs, NEFF_TABLE_TARGETS);
    page_heading(page, "What to do first: families of like NEFFs, the safe ones first");
    page_table(page, &source);
    for (size_t at = 0; at < MIN_OF(source.rows, FIXES_ON_A_PAGE); at++) {
        const struct neff_family *family = neff_table_family(&table, at);
        struct words ceiling = neff_words_ceiling(neffs, family->weighted_waste_us);
        bool repeats = at && family->fix && family->fix == neff_table_family(&table, at - 1)->fix;
        page_fact(page, words_printf("family %zu", at + 1).text, "%s%s. %s%s%s%s", family->leader->neff->id,
                  family->members.count > 1 ? " and others" : "",
                  repeats       ? "The same fix."
                  : family->fix ? family->fix
                                : "",
                  *ceiling.text ? " Without its waste: " : "", ceiling.text, *ceiling.text ? "." : "");
    }
    write_basis(page, neffs);
}

static void write_lines(struct page *page, const struct neff_findings *neffs)
{
    struct neff_table table;
    struct table_source source = neff_table_source(&table, neffs, NEFF_TABLE_LINES);
    if (!neffs->groups.graphs)
        return;
    page_heading(page, "Source lines, from the files of %zu of %s", neffs->groups.graphs,
                 words_count(neffs->ranking.rows.count, "NEFF").text);
    source.rows = MIN_OF(source.rows, LINES_ON_A_PAGE);
    page_table(page, &source);
    for (size_t at = 0; at < MIN_OF(source.rows, FIXES_ON_A_PAGE); at++) {
        const struct line_group *line = &neffs->groups.lines.items[at];
        struct source_text text = source_texts_line(neffs->texts, line->source);
        if (*text.text)
            page_quote(page, words_printf("%s%s: %s", neff_words_place(line->source).text,
                                          text.at_commit ? "" : " as it is now", text.text)
                                 .text);
    }
    page_note(page, "%s", source.rows ? NEFF_LINES_ARE_ESTIMATES : NEFF_LINES_ARE_MISSING);
}

static void write_page(struct page *page, const struct findings *findings)
{
    if (!findings->neffs.rows.count)
        return;
    struct neff_report report = open_report(findings, LINES_ON_A_PAGE);
    bool timed = report.neffs.ranking.weighted_us > 0 || report.neffs.ranking.rows.items[0].profiled;
    bool classed = false;
    vec_each (row, &report.neffs.ranking.rows)
        classed |= row->profiled;
    if (classed) {
        write_classes(page, &report.neffs.ranking);
        write_targets(page, &report.neffs);
    }
    write_lines(page, &report.neffs);
    if (timed) {
        size_t safe = write_priorities(page, &report.neffs, true,
                                       "Priorities: the safe targets, overhead-bound (a layout or kernel fix)");
        write_priorities(page, &report.neffs, false,
                         safe ? "Priorities: the rest of the heaviest" : "Priorities: the heaviest");
    }
    if (timed && !classed)
        write_basis(page, &report.neffs);
    close_report(&report);
}

static void put_table(FILE *out, const char *name, const struct neff_findings *neffs, enum neff_table_kind kind,
                      size_t most)
{
    struct neff_table table;
    struct table_source source = neff_table_source(&table, neffs, kind);
    source.rows = MIN_OF(source.rows, most);
    json_put_table(out, name, &source);
}

static void put_json(FILE *out, const struct findings *findings)
{
    struct neff_report report = open_report(findings, LINES_IN_JSON);
    const struct neff_ranking *ranking = &report.neffs.ranking;
    struct table_source classes = class_source(ranking);
    struct buf basis = {0};
    if (ranking->rows.count)
        neff_ranking_explain(ranking, &basis);
    json_put_text(out, "neff_basis", ranking->rows.count ? neff_basis_names[ranking->basis] : NULL);
    json_put_text(out, "neff_basis_note", basis.data);
    put_table(out, "priorities", &report.neffs, NEFF_TABLE_ROWS, NEFF_PRIORITIES);
    put_table(out, "neff_targets", &report.neffs, NEFF_TABLE_TARGETS, SIZE_MAX);
    put_table(out, "neff_families", &report.neffs, NEFF_TABLE_FAMILIES, SIZE_MAX);
    put_table(out, "neff_lines", &report.neffs, NEFF_TABLE_LINES, LINES_IN_JSON);
    json_put_table(out, "neff_classes", &classes);
    put_table(out, "neffs", &report.neffs, NEFF_TABLE_ROWS, SIZE_MAX);
    buf_free(&basis);
    close_report(&report);
}

void neffs_write_csv(FILE *out, const struct findings *runs, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        struct neff_report report = open_report(&runs[at], 0);
        struct neff_table table;
        struct table_source source = neff_table_source(&table, &report.neffs, NEFF_TABLE_ROWS);
        if (at == 0)
            table_csv_header(out, &source);
        table_csv_rows(out, &source);
        close_report(&report);
    }
}

const struct section section_neffs = {write_page, put_json};
