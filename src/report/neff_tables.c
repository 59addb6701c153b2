#include "report/neff_tables.h"

#include <math.h>

#include "analysis/sample.h"
#include "report/neff_json.h"

#define FOR_PEOPLE (TABLE_SCREEN | TABLE_PAGE)
#define NUMBER(places) .numeric = true, .decimals = (places)
#define LINES_WITH_TEXT 200

/* ---- Rows ---- */

static const struct table_column neff_columns[NEFF_COLUMNS] = {
    [NEFF_PLACE] = {"#", 3, .page_title = ""},
    [NEFF_ID] = {"NEFF", 7, .key = "id"},
    [NEFF_TIME] = {"wall", 8, 10, NUMBER(1), .key = "weighted_us", .unit = "us", .page_title = "time"},
    [NEFF_POPULATION] = {"pop", 4, .optional = 1, NUMBER(0), .key = "population"},
    [NEFF_CALLS] = {"calls", 6, 7, .optional = 1, NUMBER(0), .key = "calls"},
    [NEFF_EACH] = {"each", 8, .optional = 7, NUMBER(1), .key = "total_us", .except = TABLE_PAGE},
    [NEFF_SHARE] = {"time%", 6, NUMBER(1), .key = "share_percent", .page_title = "share %"},
    [NEFF_CUMULATIVE] = {"cum%", 5, .optional = 6, NUMBER(1), .key = "cumulative_percent", .page_title = "cum %"},
    [NEFF_CHANGE] = {"change", 7, NUMBER(1), .key = "change_percent", .except = TABLE_CSV},
    [NEFF_TENSOR] = {"tensor", 7, 24, NUMBER(0), .bar_after = 3, .key = "tensor", .except = TABLE_PAGE},
    [NEFF_GPSIMD] = {"gpsimd", 7, 24, NUMBER(0), .bar_after = 3, .key = "gpsimd", .except = TABLE_PAGE},
    [NEFF_VECTOR] = {"vector", 7, 24, .optional = 2, NUMBER(0), .bar_after = 3, .key = "vector", .except = TABLE_PAGE},
    [NEFF_DMA] = {"dma", 7, 24, .optional = 2, NUMBER(0), .bar_after = 3, .key = "dma", .except = TABLE_PAGE},
    [NEFF_CLASS] = {"class", 8, .key = "class"},
    [NEFF_DOMINANT] = {"busiest", 8, .optional = 5, .key = "dominant"},
    [NEFF_CAUSES] = {"causes", 14, 30, .optional = 3, .key = "causes", .except = TABLE_PAGE},
    [NEFF_WASTE] = {"waste", 9, .optional = 9, NUMBER(1), .key = "waste_us", .unit = "us", .except = TABLE_PAGE},
    [NEFF_LINES] = {"hottest line", 16, 30, .optional = 4, .key = "source_lines", .except = TABLE_PAGE | TABLE_CSV},
    [NEFF_SIZE] = {"size", 9, .optional = 8, .numeric = true, .format = units_bytes, .key = "size_bytes",
                   .except = TABLE_PAGE | TABLE_CSV},
    [NEFF_SOURCE] = {.key = "source", .except = TABLE_JSON},
    [NEFF_MEASURED] = {.key = "measured_us"},
    [NEFF_IN_TABLE] = {.key = "in_table", .except = TABLE_CSV, .flag = true},
    [NEFF_VERDICT] = {.key = "printed_class", .except = TABLE_CSV},
    [NEFF_KIND] = {.key = "kind", .except = TABLE_CSV},
    [NEFF_INSTRUCTIONS] = {.key = "instructions", .except = TABLE_CSV},
    [NEFF_CAUSE_DETAILS] = {.key = "cause_details", .except = TABLE_CSV},
    [NEFF_ROOFLINE] = {.key = "roofline", .except = TABLE_CSV},
    [NEFF_RECOMPILED_FROM] = {.key = "recompiled_from", .except = TABLE_CSV},
    [NEFF_FILE_PROBLEM] = {.key = "file_problem", .except = TABLE_CSV},
};
#define NEFF_CSV_ORDER                                                                                             \
    "id,total_us,population,weighted_us,share_percent,cumulative_percent,tensor,gpsimd,vector,dma,class,dominant," \
    "source"

/* No cause at all is a claim, which only a summary can back. */
static void causes_cell(const struct neff_findings *findings, const struct ranked_neff *row, int column,
                        struct table_cell *cell)
{
    struct causes causes;
    struct buf names = {0};
    neff_causes(row, findings->settings->config, &causes);
    if (!causes.count && !row->summary)
        return;
    if (cell->output == TABLE_JSON) {
        cell->json = json_of_causes(&causes, column == NEFF_CAUSE_DETAILS);
        return;
    }
    for (size_t at = 0; at < causes.count; at++)
        buf_printf(&names, "%s%s", at ? " " : "", causes.items[at].name);
    table_cell_printf(cell, "%s", causes.count ? names.data : "none");
    buf_free(&names);
}

static void neff_text_cell(const struct neff_findings *findings, size_t at, int column, struct table_cell *cell)
{
    const struct ranked_neff *row = &findings->ranking.rows.items[at];
    const struct source_line *line = column == NEFF_LINES ? neff_graph_hottest_line(row->graph) : NULL;
    enum engine engine = neff_dominant(row->neff);
    bool on_page = cell->output & TABLE_PAGE;
    if (column == NEFF_PLACE && (on_page || at < NEFF_PRIORITIES))
        table_cell_printf(cell, "P%-*zu", on_page ? 2 : 0, at + 1);
    else if (column == NEFF_ID && on_page)
        table_cell_printf(cell, "%.*s", NEFF_SHORT_ID, row->neff->id);
    else if (column == NEFF_ID)
        cell->text = row->neff->id;
    else if (column == NEFF_CLASS && on_page)
        table_cell_printf(cell, "%-8s", row->profiled ? ranked_neff_class(row) : "no row");
    else if (column == NEFF_CLASS)
        cell->text = row->profiled || cell->output & TABLE_DATA ? ranked_neff_class(row) : "no row";
    else if (column == NEFF_DOMINANT && on_page && engine != ENGINES)
        table_cell_printf(cell, "%s %.0f%%", engine_names[engine], neff_engine_percent(row->neff, engine));
    else if (column == NEFF_DOMINANT)
        cell->text = engine_names[engine];
    else if (column == NEFF_CHANGE)
        table_cell_printf(cell, "%s", neff_words_change(findings, row).text);
    else if (column == NEFF_CAUSES || column == NEFF_CAUSE_DETAILS)
        causes_cell(findings, row, column, cell);
    else if (column == NEFF_LINES && cell->output == TABLE_JSON)
        cell->json = json_of_source_lines(row->graph, NEFF_REPORTED_LINES, NULL);
    else if (line)
        table_cell_printf(cell, "%s", neff_words_place(line).text);
    else if (column == NEFF_ROOFLINE)
        cell->json = json_of_roofline(row);
    else if (column == NEFF_SOURCE)
        cell->text = findings->source;
    else if (column == NEFF_VERDICT)
        cell->text = row->neff->verdict;
    else if (column == NEFF_KIND)
        cell->text = neff_kernel_kind(row).name;
    else if (column == NEFF_RECOMPILED_FROM && findings->matches && findings->matches[at].recompiled)
        cell->text = findings->matches[at].base->neff->id;
    else if (column == NEFF_FILE_PROBLEM && row->graph)
        cell->text = row->graph->problem;
}

static double neff_number(const struct neff_findings *findings, size_t at, int column)
{
    const struct ranked_neff *row = &findings->ranking.rows.items[at];
    switch (column) {
    case NEFF_PLACE:
        return (double)at + 1;
    case NEFF_TIME:
        return isnan(row->share_percent) && (findings->ranking.weighted_us > 0 || !row->profiled) ? NAN
                                                                                                  : row->weighted_us;
    case NEFF_POPULATION:
        return row->neff->population;
    case NEFF_CALLS:
        return row->calls;
    case NEFF_EACH:
        return row->neff->total_us;
    case NEFF_SHARE:
        return row->share_percent;
    case NEFF_CUMULATIVE:
        return row->cumulative_percent;
    case NEFF_CHANGE:
        return neff_change_percent(findings, row);
    case NEFF_WASTE:
        return row->waste_us;
    case NEFF_SIZE:
        return isnan(row->neff->size_bytes) && row->graph ? row->graph->size_bytes : row->neff->size_bytes;
    case NEFF_MEASURED:
        return row->measured_us;
    case NEFF_IN_TABLE:
        return row->profiled ? 1 : findings->ranking.trace_unjoined ? NAN : 0;
    case NEFF_INSTRUCTIONS:
        return row->graph ? row->graph->instructions : NAN;
    default:
        return column >= NEFF_TENSOR && column < NEFF_CLASS
                   ? neff_engine_percent(row->neff, (enum engine)(column - NEFF_TENSOR))
                   : NAN;
    }
}

static void neff_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct neff_findings *findings = ((const struct neff_table *)context)->findings;
    cell->number = neff_number(findings, row, column);
    neff_text_cell(findings, row, column, cell);
}

/* ---- Families ---- */

static const struct table_column family_columns[FAMILY_COLUMNS] = {
    [FAMILY_PLACE] = {"#", 2, 3, .page_title = ""},
    [FAMILY_SHARE] = {"time%", 6, 22, NUMBER(1), .bar_after = 6, .key = "share_percent", .page_title = "share %"},
    [FAMILY_TIME] = {"time", 9, .optional = 6, .numeric = true, .format = neff_time_text, .key = "weighted_us",
                     .except = TABLE_PAGE},
    [FAMILY_COUNT] = {"NEFFs", 6, NUMBER(0), .key = "count"},
    [FAMILY_EACH] = {"each", 15, .optional = 4, .numeric = true},
    [FAMILY_CLASS] = {"class", 8, .key = "class"},
    [FAMILY_DOMINANT] = {"busiest", 11, .optional = 3, .key = "dominant"},
    [FAMILY_WHY] = {"cause or kind", 15, 26},
    [FAMILY_WHERE] = {"hottest line", 16, 32, .optional = 1, .key = "source_line"},
    [FAMILY_CEILING] = {"max fps", 8, .optional = 2, NUMBER(2), .key = "ceiling_fps"},
    [FAMILY_CHANGE] = {"change", 7, .numeric = true, .format = units_change, .key = "change_percent",
                       .except = TABLE_PAGE},
    [FAMILY_WASTE] = {"waste", 9, .optional = 7, .numeric = true, .format = neff_time_text, .key = "waste_us",
                      .except = TABLE_PAGE},
    [FAMILY_CALLS] = {"calls", 7, .optional = 6, NUMBER(0), .key = "calls", .except = TABLE_PAGE},
    [FAMILY_LEADER] = {"heaviest NEFF", 14, 15, .optional = 8, .except = TABLE_PAGE},
    [FAMILY_IDS] = {.key = "ids"},
    [FAMILY_KIND] = {.key = "kind"},
    [FAMILY_CAUSE] = {.key = "cause"},
    [FAMILY_FIX] = {.key = "fix"},
    [FAMILY_SAFE] = {.key = "safe", .flag = true},
};

const struct neff_family *neff_table_family(const struct neff_table *table, size_t row)
{
    const struct neff_groups *groups = &table->findings->groups;
    return table->kind == NEFF_TABLE_TARGETS ? groups->targets.items[row] : &groups->families.items[row];
}

/* Of the members that the baseline has too, each weighing as much as it does in this run. */
static double family_change(const struct neff_findings *findings, const struct neff_family *family)
{
    double before = 0, after = 0;
    vec_each (member, &family->members) {
        double percent = neff_change_percent(findings, *member);
        before += percent > -100 ? (*member)->weighted_us / (1 + percent / 100) : 0;
        after += percent > -100 ? (*member)->weighted_us : 0;
    }
    return before > 0 ? percent_change(before, after) : NAN;
}

static void write_range(struct table_cell *cell, double least, double most)
{
    double scale = most < 1000 ? 1 : 1000;
    int decimals = most / scale < 100 && scale > 1;
    cell->number = most;
    if (least < most && most < 1e6)
        table_cell_printf(cell, "%.*f-%.*f %s", decimals, least / scale, decimals, most / scale,
                          scale > 1 ? "ms" : "us");
    else
        table_cell_printf(cell, "%s", neff_time_text(most).text);
}

static void family_text_cell(const struct neff_family *family, int column, struct table_cell *cell)
{
    enum engine engine = neff_family_dominant(family);
    const char *texts[FAMILY_COLUMNS] = {[FAMILY_CLASS] = ranked_neff_class(family->leader),
                                         [FAMILY_DOMINANT] = engine_names[engine],

                                         [FAMILY_KIND] = family->kind.name,
                                         [FAMILY_CAUSE] = family->cause,
                                         [FAMILY_FIX] = family->fix,
                                         [FAMILY_WHY] = family->leader->profiled ? family->cause : "not in the table"};
    cell->text = texts[column];
    if (column == FAMILY_WHY && !cell->text && family->kind.name)
        table_cell_printf(cell, "%s?", family->kind.name);
    else if (column == FAMILY_DOMINANT && engine != ENGINES && cell->output & FOR_PEOPLE)
        table_cell_printf(cell, "%s %.0f%%", engine_names[engine], family->percents[engine]);
    else if (column == FAMILY_LEADER)
        table_cell_printf(cell, "%.*s", NEFF_SHORT_ID, family->leader->neff->id);
    else if (column == FAMILY_EACH)
        write_range(cell, family->least_us, family->most_us);
    else if (column == FAMILY_WHERE && family->line)
        table_cell_printf(cell, "%s", neff_words_place(family->line).text);
    if (column != FAMILY_IDS)
        return;
    cell->json = cJSON_CreateArray();
    vec_each (member, &family->members)
        cJSON_AddItemToArray(cell->json, cJSON_CreateString((*member)->neff->id));
}

static void family_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct neff_findings *findings = ((const struct neff_table *)context)->findings;
    const struct neff_family *family = neff_table_family(context, row);
    cell->number = column == FAMILY_PLACE   ? (double)row + 1
                   : column == FAMILY_SHARE ? family->share_percent
                   : column == FAMILY_TIME  ? (isnan(family->share_percent) ? NAN : family->weighted_us)
                   : column == FAMILY_COUNT ? (double)family->members.count
                   : column == FAMILY_CEILING
                       ? neff_fps_ceiling(&findings->ranking, family->weighted_waste_us, findings->fps)
                   : column == FAMILY_CHANGE ? family_change(findings, family)
                   : column == FAMILY_WASTE  ? family->weighted_waste_us
                   : column == FAMILY_CALLS  ? family->calls
                   : column == FAMILY_SAFE   ? (double)family->safe
                                             : NAN;
    family_text_cell(family, column, cell);
}

/* ---- Source lines ---- */

static const struct table_column line_columns[LINE_COLUMNS] = {
    [LINE_PLACE] = {"line", 18, 34},
    [LINE_SHARE] = {"~time%", 7, 18, NUMBER(1), .bar_after = 7, .key = "estimated_share_percent",
                    .page_title = "~share %"},
    [LINE_TIME] = {"~time", 9, .optional = 4, .numeric = true, .format = neff_time_text, .key = "estimated_us",
                   .except = TABLE_PAGE},
    [LINE_NEFFS] = {"NEFFs", 6, NUMBER(0), .key = "neffs"},
    [LINE_INSTRUCTIONS] = {"instrs", 8, NUMBER(0), .key = "instructions", .page_title = "instructions"},
    [LINE_CAUSE] = {"cause", 13, .optional = 2, .key = "cause"},
    [LINE_CEILING] = {"max fps", 8, .optional = 3, NUMBER(2), .key = "ceiling_fps"},
    [LINE_TEXT] = {"text", 30, 100, .optional = 1, .key = "text", .except = TABLE_PAGE},
    [LINE_FILE] = {.key = "file"},
    [LINE_NUMBER] = {.key = "line"},
    [LINE_WASTE] = {.key = "estimated_waste_us"},
    [LINE_LEADER] = {.key = "heaviest_id"},
};

static void line_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct neff_findings *findings = ((const struct neff_table *)context)->findings;
    const struct line_group *group = &findings->groups.lines.items[row];
    const double numbers[LINE_COLUMNS] = {
        [LINE_PLACE] = NAN,
        [LINE_CAUSE] = NAN,
        [LINE_TEXT] = NAN,
        [LINE_FILE] = NAN,
        [LINE_LEADER] = NAN,
        [LINE_SHARE] = group->share_percent,
        [LINE_TIME] = isnan(group->share_percent) ? NAN : group->weighted_us,
        [LINE_NEFFS] = (double)group->neffs,
        [LINE_INSTRUCTIONS] = group->instructions,
        [LINE_CEILING] = neff_fps_ceiling(&findings->ranking, group->weighted_waste_us, findings->fps),
        [LINE_NUMBER] = group->source->line,
        [LINE_WASTE] = group->weighted_waste_us,
    };
    cell->number = numbers[column];
    cell->text = column == LINE_FILE ? group->source->file : column == LINE_LEADER ? group->leader->neff->id : NULL;
    if (column == LINE_PLACE) {
        table_cell_printf(cell, "%s", neff_words_place(group->source).text);
    } else if (column == LINE_CAUSE) {
        struct causes causes;
        neff_causes(group->leader, findings->settings->config, &causes);
        cell->text = causes.count ? causes.items[0].name : NULL;
    } else if (column == LINE_TEXT && row < LINES_WITH_TEXT) {
        struct source_text text = source_texts_line(findings->texts, group->source);
        if (*text.text)
            table_cell_printf(cell, "%s", text.text);
    }
}

/* ---- Which columns a run has ---- */

static void show_if(struct neff_table *table, int column, bool shown)
{
    if (!shown)
        table->columns[column].except |= FOR_PEOPLE;
}

static void fit_rows(struct neff_table *table)
{
    const struct neff_findings *findings = table->findings;
    const struct neff_ranking *ranking = &findings->ranking;
    show_if(table, NEFF_POPULATION, ranking->basis == BASIS_POPULATION);
    show_if(table, NEFF_CALLS, ranking->basis == BASIS_MEASURED || ranking->trace_unjoined);
    show_if(table, NEFF_EACH, ranking->basis != BASIS_ONE_EXECUTION);
    show_if(table, NEFF_CHANGE, findings->matches);
    show_if(table, NEFF_CAUSES, findings->groups.has_causes);
    show_if(table, NEFF_LINES, findings->groups.lines.count);
    if (findings->matches) /* a page has 80 columns */
        table->columns[NEFF_CUMULATIVE].except |= TABLE_PAGE;
}

struct table_source neff_table_source(struct neff_table *table, const struct neff_findings *findings,
                                      enum neff_table_kind kind)
{
    const struct neff_groups *groups = &findings->groups;
    bool has_ceilings = !isnan(neff_fps_ceiling(&findings->ranking, 0, findings->fps));
    table->findings = findings;
    table->kind = kind;
    if (kind == NEFF_TABLE_ROWS) {
        memcpy(table->columns, neff_columns, sizeof neff_columns);
        fit_rows(table);
        return (struct table_source){table->columns, NEFF_COLUMNS, findings->ranking.rows.count,
                                     neff_cell,      table,        .csv_order = NEFF_CSV_ORDER};
    }
    if (kind == NEFF_TABLE_LINES) {
        memcpy(table->columns, line_columns, sizeof line_columns);
        show_if(table, LINE_CAUSE, groups->has_causes);
        show_if(table, LINE_CEILING, has_ceilings);
        return (struct table_source){table->columns, LINE_COLUMNS, groups->lines.count, line_cell, table};
    }
    memcpy(table->columns, family_columns, sizeof family_columns);
    show_if(table, FAMILY_WHERE, groups->lines.count);
    show_if(table, FAMILY_CEILING, has_ceilings);
    if (!groups->has_causes) /* a kind's name is longer than a cause's */
        table->columns[FAMILY_WHY].width = 23;
    show_if(table, FAMILY_CHANGE, findings->matches);
    show_if(table, FAMILY_CALLS, findings->ranking.basis == BASIS_MEASURED);
    if (groups->lines.count || has_ceilings) { /* a page has 80 columns */
        table->columns[FAMILY_EACH].except |= TABLE_PAGE;
        table->columns[FAMILY_DOMINANT].except |= TABLE_PAGE;
    }
    return (struct table_source){table->columns, FAMILY_COLUMNS,
                                 kind == NEFF_TABLE_TARGETS ? groups->targets.count : groups->families.count,
                                 family_cell, table};
}
