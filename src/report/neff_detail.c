#include "report/neff_detail.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_HOT_LINES = 3, HOT_LINES = 6, HOT_PERCENT = 5, SHOWN_SHAPES = 8 };

static void say(const struct detail_writer *writer, enum detail_kind kind, const char *label, const char *format, ...)
    PRINTF_LIKE(4, 5);
static void say(const struct detail_writer *writer, enum detail_kind kind, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    writer->write(writer->context, &(struct detail){kind, label, text, NAN, ENGINES});
    free(text);
}

static void say_bar(const struct detail_writer *writer, const char *label, double percent, enum engine engine)
{
    struct words text = words_printf("%.1f%%", percent);
    if (!isnan(percent))
        writer->write(writer->context, &(struct detail){DETAIL_BAR, label, text.text, percent / 100, engine});
}

static void write_time(const struct neff_findings *findings, const struct ranked_neff *row,
                       const struct detail_writer *writer)
{
    const struct neff *neff = row->neff;
    struct words ceiling = neff_words_ceiling(findings, row->weighted_waste_us);
    if (isnan(neff->total_us))
        return;
    say(writer, DETAIL_HEADING, NULL, "Time");
    say(writer, DETAIL_PAIR, "one execution", "%s", neff_time_text(neff->total_us).text);
    if (row->profiled)
        say(writer, DETAIL_PAIR, "class", "%s", ranked_neff_class(row));
    if (!isnan(row->waste_us))
        say(writer, DETAIL_PAIR, "waste in it", "%s", neff_time_text(row->waste_us).text);
    if (!isnan(row->calls))
        say(writer, DETAIL_PAIR, "calls", "%.0f, %s in all", row->calls, neff_time_text(row->measured_us).text);
    if (findings->ranking.rows.count > 1 && !isnan(row->share_percent))
        say(writer, DETAIL_PAIR, "place", "%td of %zu, %.1f%% of the time", row - findings->ranking.rows.items + 1,
            findings->ranking.rows.count, row->share_percent);
    if (findings->matches)
        say(writer, DETAIL_PAIR, "from baseline", "%s", neff_words_change(findings, row).text);
    if (*ceiling.text)
        say(writer, DETAIL_NOTE, NULL, "Without its waste: %s.", ceiling.text);
    if (neff->population != 1)
        say(writer, DETAIL_FINDING, NULL,
            "It stands for %.0f NEFFs of its size. That is not a call count, and they need not be the same graph.",
            neff->population);
    if (findings->ranking.rows.count > 1 && isnan(row->calls))
        say(writer, DETAIL_PAIR, "calls", "unknown");
}

static void write_cause(const struct cause *cause, const struct detail_writer *writer)
{
    say(writer, DETAIL_FINDING, NULL, "%s: %s.", cause->name, cause->means);
    for (const struct cause_evidence *seen = cause->evidence; seen < cause->evidence + cause->evidence_count; seen++)
        say(writer, DETAIL_PAIR, seen->figure->label, "%.*f%s (%s %g)", fabs(seen->value) < 10, seen->value,
            seen->figure->unit,
            text_equal(seen->comparison, "at-least") ? ">="
            : text_equal(seen->comparison, "above")  ? ">"
                                                     : "<",
            seen->threshold);
    say(writer, DETAIL_ADVICE, NULL, "%s", cause->fix);
}

static void write_causes(const struct neff_findings *findings, const struct ranked_neff *row,
                         const struct detail_writer *writer)
{
    struct causes causes;
    struct kernel_kind kind = neff_kernel_kind(row);
    struct buf untested = {0};
    neff_causes(row, findings->settings->config, &causes);
    say(writer, DETAIL_HEADING, NULL, "Why it is slow");
    for (size_t at = 0; at < causes.count; at++)
        write_cause(&causes.items[at], writer);
    if (!causes.count && kind.name) {
        say(writer, DETAIL_FINDING, NULL, "Its engines suggest: %s.", kind.name);
        say(writer, DETAIL_ADVICE, NULL, "%s", kind.fix);
    }
    for (size_t at = 0; at < causes.untested_count; at++)
        buf_printf(&untested, "%s%s", at ? ", " : "", causes.untested[at]);
    if (!row->summary)
        say(writer, DETAIL_NOTE, NULL, "%s",
            row->profiled ? "rftop cannot tell more without its profile summary."
                          : "rftop cannot tell: no table or profile summary has it.");
    else if (causes.untested_count)
        say(writer, DETAIL_NOTE, NULL, "Its summary has no figures for: %s.", untested.data);
    else if (!causes.count)
        say(writer, DETAIL_NOTE, NULL, "No cause passes its threshold.");
    buf_free(&untested);
}

static void write_engines(const struct ranked_neff *row, const struct detail_writer *writer)
{
    if (!row->profiled)
        return;
    say(writer, DETAIL_HEADING, NULL, "Engines, in its %s", neff_time_text(row->neff->total_us).text);
    for (enum engine engine = 0; engine < ENGINES; engine++)
        say_bar(writer, engine_names[engine], neff_engine_percent(row->neff, engine), engine);
    say_bar(writer, "scalar", neff_summary_percent(row->summary, "scalar_engine_active_time"), ENGINES);
    say_bar(writer, "idle", 100 - neff_summary_percent(row->summary, "total_active_time"), ENGINES);
}

static void write_roofline(const struct ranked_neff *row, const struct detail_writer *writer)
{
    struct roofline roofline = neff_roofline(row);
    if (!roofline.side)
        return;
    say(writer, DETAIL_HEADING, NULL, "Roofline, of the tensor peak");
    say_bar(writer, "reached", roofline.achieved_percent, ENGINE_TENSOR);
    say_bar(writer, "roof", roofline.ceiling_percent, ENGINES);
    say(writer, DETAIL_NOTE, NULL, "%.1f FLOP a byte, on the %s side of the ridge at %.1f.%s", roofline.intensity,
        roofline.side, roofline.ridge,
        roofline.achieved_percent < roofline.ceiling_percent / 2
            ? " It is far below its roof, so the time goes elsewhere."
            : "");
}

static void write_lines(const struct neff_findings *findings, const struct neff_graph *graph,
                        const struct detail_writer *writer)
{
    bool moved = false;
    say(writer, DETAIL_HEADING, NULL, "Source lines");
    if (!graph) {
        say(writer, DETAIL_NOTE, NULL, "%s", writer->without_file);
        return;
    }
    if (graph->problem)
        say(writer, DETAIL_FINDING, NULL, "Its file was not read whole: %s.", graph->problem);
    for (size_t at = 0; at < MIN_OF(graph->lines.count, HOT_LINES); at++) {
        const struct source_line *line = &graph->lines.items[at];
        if (at >= LEAST_HOT_LINES && 100.0 * line->instructions < (double)HOT_PERCENT * graph->instructions)
            break;
        struct source_text text = source_texts_line(findings->texts, line);
        say(writer, DETAIL_PAIR, neff_words_place(line).text, "%s%" PRIu32 " %3.0f%%",
            line->compilers_own ? "compiler's, " : "", line->instructions,
            100 * line->instructions / graph->instructions);
        if (*text.text)
            say(writer, DETAIL_CODE, NULL, "%s", text.text);
        moved |= *text.text && !text.at_commit;
    }
    if (!isnan(graph->instructions))
        say(writer, DETAIL_NOTE, NULL, "Counts of instructions, not times: %.0f of its %.0f have a line.%s",
            graph->instructions_with_line, graph->instructions,
            moved ? " The text is today's, and may have moved." : "");
    if (neff_graph_lack_of_lines(graph))
        say(writer, DETAIL_FINDING, NULL, "%s", neff_graph_lack_of_lines(graph));
}

static bool same_tensor(const struct neff_tensor *a, const struct neff_tensor *b)
{
    return text_equal(a->dtype, b->dtype) && text_equal(a->shape, b->shape);
}

/* Tensors of one type and shape share a line, since a graph may take a hundred weights. */
static void write_tensors(const neff_tensors *tensors, const char *label, const struct detail_writer *writer)
{
    size_t lines = 0, shown = 0;
    for (const struct neff_tensor *tensor = tensors->items; shown < tensors->count && lines < SHOWN_SHAPES; tensor++) {
        size_t before = 0, alike = 0;
        vec_each (other, tensors) {
            before += other < tensor && same_tensor(other, tensor);
            alike += same_tensor(other, tensor);
        }
        if (before)
            continue;
        say(writer, DETAIL_PAIR, words_count(alike, label).text, "%s %s", tensor->dtype ? tensor->dtype : "-",
            tensor->shape ? tensor->shape : "-");
        lines++;
        shown += alike;
    }
    if (shown < tensors->count)
        say(writer, DETAIL_PAIR, words_count(tensors->count - shown, label).text, "of other shapes");
}

void neff_detail_write(const struct neff_findings *findings, const struct ranked_neff *row,
                       const struct detail_writer *writer)
{
    const struct neff_graph *graph = row->graph;
    write_lines(findings, graph, writer);
    write_engines(row, writer);
    write_causes(findings, row, writer);
    write_time(findings, row, writer);
    write_roofline(row, writer);
    if (!graph || !(graph->inputs.count || graph->outputs.count))
        return;
    say(writer, DETAIL_HEADING, NULL, "The graph");
    write_tensors(&graph->inputs, "input", writer);
    write_tensors(&graph->outputs, "output", writer);
    if (neff_graph_hottest_line(graph))
        say(writer, DETAIL_PAIR, "hottest in", "%s", neff_graph_hottest_line(graph)->file);
    if (graph->compiler)
        say(writer, DETAIL_PAIR, "compiler", "%s", graph->compiler);
}

static void write_to_page(void *context, const struct detail *detail)
{
    enum { LABEL_WIDTH = 23 };
    struct page *page = context;
    if (detail->kind == DETAIL_HEADING)
        page_heading(page, "%s", detail->text);
    else if (detail->label)
        page_fact(page, words_printf("%-*s", page->markdown ? 0 : LABEL_WIDTH, detail->label).text, "%s", detail->text);
    else if (detail->kind == DETAIL_CODE)
        page_quote(page, detail->text);
    else
        page_note(page, "%s", detail->text);
}

void neff_detail_write_page(struct page *page, const struct neff_findings *findings, const struct ranked_neff *row,
                            const char *without_file)
{
    page_title(page, "NEFF %s", row->neff->id);
    neff_detail_write(findings, row, &(struct detail_writer){write_to_page, page, without_file});
    struct buf basis = {0};
    neff_ranking_explain(&findings->ranking, &basis);
    if (findings->ranking.rows.count > 1 && findings->ranking.weighted_us > 0) {
        page_heading(page, "The ranking");
        page_note(page, "%s", basis.data);
    }
    buf_free(&basis);
}
