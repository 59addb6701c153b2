#include "analysis/neffs.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#define MOST_FRACTION 1.05 /* sums of rounded times can pass the whole by a little */
#define NO_ROW SIZE_MAX
#define MODEL_PREFIX "neff_"

const char *const neff_basis_names[] = {"one-execution", "population", "measured", NULL};
const char *const engine_names[] = {"tensor", "gpsimd", "vector", "dma", NULL};

double neff_engine_percent(const struct neff *neff, enum engine engine)
{
    const double percents[] = {neff->tensor, neff->gpsimd, neff->vector, neff->dma, NAN};
    return percents[engine];
}

enum engine neff_dominant(const struct neff *neff)
{
    enum engine dominant = ENGINES;
    double most = 0;
    for (enum engine engine = 0; engine < ENGINES; engine++) {
        if (neff_engine_percent(neff, engine) > most) {
            most = neff_engine_percent(neff, engine);
            dominant = engine;
        }
    }
    /* The table of waste gives the busiest engine's figure, and no column for some engines that it may be. */
    return isnan(neff->gpsimd) && neff->busiest > most ? ENGINES : dominant;
}

double neff_weighted_us(const struct neff *neff)
{
    double weighted = neff->total_us * neff->population;
    return isfinite(weighted) ? weighted : 0;
}

/* Every "_percent" in a summary is a fraction, whatever its name says. One that cannot be is not believed. */
double neff_summary_percent(const struct neff_summary *summary, const char *stem)
{
    char key[96];
    snprintf(key, sizeof key, "%s_percent", stem);
    double fraction = neff_summary_number(summary, key);
    if (!(fraction >= 0 && fraction <= MOST_FRACTION))
        fraction = neff_summary_number(summary, stem) / neff_summary_number(summary, "total_time");
    return fraction >= 0 && fraction <= MOST_FRACTION ? fraction * 100 : NAN;
}

const char *ranked_neff_class(const struct ranked_neff *row)
{
    return row->profiled ? neff_class_names[row->neff->class] : NULL;
}

/* ---- Joining the table and the files ---- */

/* The ranking's rows and neffs are side by side until they are sorted. Rows whose ids start alike form a chain. */
struct join {
    struct neff_ranking *ranking;
    struct map firsts;
    VEC(size_t) next;
};

static bool is_model_id(const char *id)
{
    return text_starts(id, MODEL_PREFIX) && isdigit((unsigned char)id[strlen(MODEL_PREFIX)]);
}

/* The id without the core's number that follows a model's. */
static struct slice stem_of(const char *id)
{
    size_t prefix = strlen(MODEL_PREFIX);
    return (struct slice){id, is_model_id(id) ? prefix + strcspn(id + prefix, "_") : strlen(id)};
}

static struct slice key_of(const char *id)
{
    return (struct slice){id, MIN_OF(stem_of(id).length, NEFF_SHORT_ID)};
}

static size_t first_like(const struct join *join, const char *id)
{
    const struct map_entry *entry = map_find(&join->firsts, key_of(id));
    return entry ? entry->value : NO_ROW;
}

static size_t add_row(struct join *join, struct neff neff, bool profiled)
{
    size_t at = join->next.count, first = map_insert(&join->firsts, key_of(neff.id), at)->value;
    size_t second = first == at ? NO_ROW : join->next.items[first];
    vec_push(&join->next, second);
    if (first != at)
        join->next.items[first] = at;
    vec_push(&join->ranking->neffs, neff);
    vec_push(&join->ranking->rows, (struct ranked_neff){.profiled = profiled, .calls = NAN, .measured_us = NAN});
    return at;
}

static struct neff blank_neff(const char *id)
{
    return (struct neff){.id = id,
                         .total_us = NAN,
                         .population = 1,
                         .size_bytes = NAN,
                         .tensor = NAN,
                         .gpsimd = NAN,
                         .vector = NAN,
                         .dma = NAN,
                         .busiest = NAN,
                         .software_packets = NAN,
                         .waste_us = NAN};
}

static double either(double preferred, double otherwise)
{
    return isnan(preferred) ? otherwise : preferred;
}

/* The author's later Jobs print two tables of the same NEFFs: one of engines, and one of the most wasteful. */
static void add_companion_table(struct join *join, const struct run *run)
{
    const struct neff *rows = run->neff_rows.items;
    size_t end = run->info.first_neff, start = end;
    if (!end || end >= run->neff_rows.count || isnan(rows[end - 1].waste_us) == isnan(rows[end].waste_us))
        return;
    while (start && rows[start - 1].table == rows[end - 1].table)
        start--;
    for (const struct neff *other = rows + start; other < rows + end; other++) {
        size_t at = first_like(join, other->id);
        if (at == NO_ROW) {
            add_row(join, *other, true);
            continue;
        }
        struct neff *neff = &join->ranking->neffs.items[at];
        struct neff wasteful = isnan(neff->waste_us) ? *other : *neff;
        *neff = isnan(neff->waste_us) ? *neff : *other;
        neff->class = wasteful.class;
        neff->verdict = wasteful.verdict;
        neff->busiest = wasteful.busiest;
        neff->software_packets = wasteful.software_packets;
        neff->waste_us = wasteful.waste_us;
    }
}

static size_t row_for_summary(const struct join *join, const char *id)
{
    const struct neff_ranking *ranking = join->ranking;
    for (size_t at = first_like(join, id); at < join->next.count; at = join->next.items[at])
        if (!ranking->rows.items[at].summary && neff_ids_match(ranking->neffs.items[at].id, id))
            return at;
    for (size_t at = 0; strlen(id) == NEFF_FOLDER_ID && at < ranking->rows.count; at++)
        if (text_starts(ranking->neffs.items[at].id, id))
            return at;
    return NO_ROW;
}

static void add_summary(struct join *join, const struct neff_summary *summary)
{
    size_t at = row_for_summary(join, summary->id);
    bool in_table = at != NO_ROW;
    if (in_table && join->ranking->rows.items[at].summary) /* it was saved twice, once under a folder's short id */
        return;
    if (!in_table)
        at = add_row(join, blank_neff(summary->id), true);
    struct neff *neff = &join->ranking->neffs.items[at];
    join->ranking->rows.items[at].summary = summary;
    if (strlen(summary->id) > strlen(neff->id))
        neff->id = summary->id;
    neff->total_us = neff_summary_number(summary, "total_time") * 1e6;
    neff->population = either(summary->population, neff->population);
    neff->size_bytes = either(summary->size_bytes, neff->size_bytes);
    neff->tensor = either(neff_summary_percent(summary, "tensor_engine_active_time"), neff->tensor);
    neff->gpsimd = either(neff_summary_percent(summary, "gpsimd_engine_active_time"), neff->gpsimd);
    neff->vector = either(neff_summary_percent(summary, "vector_engine_active_time"), neff->vector);
    neff->dma = either(neff_summary_percent(summary, "dma_active_time"), neff->dma);
    neff->software_packets =
        either(neff_summary_percent(summary, "software_dynamic_dma_packet"), neff->software_packets);
    neff->busiest = fmax(fmax(neff->tensor, neff->gpsimd),
                         fmax(neff->vector, neff_summary_percent(summary, "scalar_engine_active_time")));
    neff->waste_us = NAN;
    if (!in_table)
        neff->class = neff_classify(neff->tensor, neff->dma);
}

static void forget_rows(struct join *join)
{
    map_free(&join->firsts);
    join->firsts = (struct map){0};
    join->next.count = join->ranking->rows.count = join->ranking->neffs.count = 0;
}

/* Summaries that match no row are of another capture than the table, and are the better evidence. */
static void add_summaries(struct join *join, const struct neff_profile *profile)
{
    bool related = !profile->summaries.count;
    vec_each (summary, &profile->summaries)
        related = related || row_for_summary(join, (*summary)->id) != NO_ROW;
    if (!related)
        forget_rows(join);
    vec_each (summary, &profile->summaries)
        add_summary(join, *summary);
}

/* Gives each graph to its rows. `by_uuid` leads to a graph's index, and for one with a row, so does `rows_by_uuid`. */
static void add_graphs(struct join *join, const struct neff_profile *profile, struct map *by_uuid,
                       struct map *rows_by_uuid)
{
    struct neff_ranking *ranking = join->ranking;
    bool alone = !ranking->rows.count && !profile->traced;
    for (size_t index = 0; index < profile->graphs.count; index++) {
        const struct neff_graph *graph = profile->graphs.items[index];
        if (alone)
            add_row(join, blank_neff(graph->id), false);
        if (*graph->uuid)
            map_insert(by_uuid, slice_of(graph->uuid), index);
        for (size_t at = first_like(join, graph->id); at != NO_ROW; at = join->next.items[at]) {
            if (ranking->rows.items[at].graph || !neff_ids_match(ranking->neffs.items[at].id, graph->id))
                continue;
            ranking->rows.items[at].graph = graph;
            if (*graph->uuid)
                map_insert(rows_by_uuid, slice_of(graph->uuid), at);
        }
    }
}

static size_t row_for_calls(const struct join *join, const struct neff_calls *calls, const struct map *rows_by_uuid)
{
    const struct map_entry *same_graph = map_find(rows_by_uuid, slice_of(calls->uuid));
    if (same_graph)
        return same_graph->value;
    for (size_t at = first_like(join, calls->id); at != NO_ROW; at = join->next.items[at]) {
        const char *id = join->ranking->neffs.items[at].id;
        if (isnan(join->ranking->rows.items[at].calls) &&
            (slice_is(stem_of(id), calls->id) || (strlen(id) == NEFF_SHORT_ID && text_starts(calls->id, id))))
            return at;
    }
    return NO_ROW;
}

static void add_calls(struct join *join, const struct neff_profile *profile, const struct map *by_uuid,
                      const struct map *rows_by_uuid)
{
    struct neff_ranking *ranking = join->ranking;
    size_t table_rows = ranking->rows.count, joinable = 0;
    vec_each (calls, &profile->calls) {
        size_t at = row_for_calls(join, calls, rows_by_uuid);
        if (at == NO_ROW) {
            const struct map_entry *file = map_find(by_uuid, slice_of(calls->uuid));
            const struct neff_graph *graph = file ? profile->graphs.items[file->value] : NULL;
            at = add_row(join, blank_neff(graph ? graph->id : calls->id), false);
            ranking->rows.items[at].graph = graph;
            ranking->neffs.items[at].total_us = calls->total_us / calls->calls;
            ranking->not_in_table += table_rows > 0;
        }
        struct ranked_neff *row = &ranking->rows.items[at];
        row->calls = either(row->calls, 0) + calls->calls;
        row->measured_us = either(row->measured_us, 0) + calls->total_us;
    }
    for (size_t at = 0; at < table_rows; at++) {
        const struct ranked_neff *row = &ranking->rows.items[at];
        joinable += is_model_id(ranking->neffs.items[at].id) || (row->graph && *row->graph->uuid);
        ranking->not_in_trace += isnan(row->calls) != 0;
    }
    ranking->trace_unjoined = joinable * 2 < table_rows;
    ranking->trace_partial = !profile->trace_whole;
}

static void join_all(struct neff_ranking *ranking, const struct run *run)
{
    struct join join = {ranking};
    struct map by_uuid = {0}, rows_by_uuid = {0};
    const struct neff_profile *profile = run->neff_profile;
    size_t count;
    const struct neff *neffs = run_neffs(run, &count);
    for (size_t at = 0; at < count; at++)
        add_row(&join, neffs[at], true);
    add_companion_table(&join, run);
    if (profile) {
        add_summaries(&join, profile);
        add_graphs(&join, profile, &by_uuid, &rows_by_uuid);
    }
    if (profile && profile->traced)
        add_calls(&join, profile, &by_uuid, &rows_by_uuid);
    map_free(&by_uuid);
    map_free(&rows_by_uuid);
    map_free(&join.firsts);
    vec_free(&join.next);
}

/* ---- Ranking ---- */

/* Equal times stay in the order in which the Job printed them. */
static int compare_weight(const void *a, const void *b)
{
    const struct ranked_neff *left = a, *right = b;
    if (left->weighted_us != right->weighted_us)
        return left->weighted_us > right->weighted_us ? -1 : 1;
    return (left->neff > right->neff) - (left->neff < right->neff);
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole * 100 : NAN;
}

/* NAN if the ranking's basis does not cover it. */
static double weight_of(const struct neff_ranking *ranking, const struct ranked_neff *row)
{
    return ranking->basis == BASIS_MEASURED ? row->measured_us : row->profiled ? neff_weighted_us(row->neff) : NAN;
}

static void weigh(struct neff_ranking *ranking, struct ranked_neff *row, struct neff *neff)
{
    neff->busiest = either(neff->busiest, fmax(neff->tensor, fmax(neff->gpsimd, neff->vector)));
    row->neff = neff;
    row->weighted_us = either(weight_of(ranking, row), 0);
    row->waste_us = either(neff->waste_us, neff->total_us * (1 - (neff->busiest > 100 ? 1 : neff->busiest / 100)));
    row->weighted_waste_us = weight_of(ranking, row) * (row->waste_us / neff->total_us);
    ranking->population += neff->population;
    ranking->weighted_us += row->weighted_us;
    if (!row->profiled)
        return;
    ranking->classes[neff->class].rows++;
    ranking->classes[neff->class].population += neff->population;
    ranking->classes[neff->class].weighted_us += row->weighted_us;
}

static struct neff_ranking rank(const struct run *run, bool by_trace)
{
    struct neff_ranking ranking = {0};
    double so_far = 0;
    join_all(&ranking, run);
    vec_each (neff, &ranking.neffs)
        if (neff->population != 1)
            ranking.basis = BASIS_POPULATION;
    if (by_trace && run->neff_profile && run->neff_profile->traced && !ranking.trace_unjoined)
        ranking.basis = BASIS_MEASURED;
    for (size_t at = 0; at < ranking.rows.count; at++)
        weigh(&ranking, &ranking.rows.items[at], &ranking.neffs.items[at]);
    vec_sort(&ranking.rows, compare_weight);
    vec_each (row, &ranking.rows) {
        so_far += row->weighted_us;
        row->share_percent = share(weight_of(&ranking, row), ranking.weighted_us);
        row->cumulative_percent = share(so_far, ranking.weighted_us);
    }
    for (int at = 0; at < NEFF_CLASSES; at++)
        ranking.classes[at].share_percent = share(ranking.classes[at].weighted_us, ranking.weighted_us);
    return ranking;
}

struct neff_ranking run_neff_ranking(const struct run *run)
{
    return rank(run, true);
}

struct neff_ranking run_neff_table_ranking(const struct run *run)
{
    return rank(run, false);
}

void neff_ranking_free(struct neff_ranking *ranking)
{
    vec_free(&ranking->rows);
    vec_free(&ranking->neffs);
}

bool run_has_neffs(const struct run *run)
{
    const struct neff_profile *profile = run->neff_profile;
    return run->neff_rows.count || (profile && (profile->summaries.count || profile->graphs.count || profile->traced));
}

const struct ranked_neff *neff_ranking_find(const struct neff_ranking *ranking, const char *id)
{
    const struct ranked_neff *found = NULL;
    vec_each (row, &ranking->rows) {
        if (text_equal(row->neff->id, id))
            return row;
        if (!found && (neff_ids_match(row->neff->id, id) || slice_is(stem_of(row->neff->id), id)))
            found = row;
    }
    return found;
}

void neff_ranking_explain(const struct neff_ranking *ranking, struct buf *out)
{
    static const char *const bases[] = {
        [BASIS_ONE_EXECUTION] = "Ranked by one execution of each graph, which is a guess: calls are unknown.",
        [BASIS_POPULATION] = ("Ranked by one execution times its population, which is a guess: a population is not a "
                              "call count, and NEFFs of equal size need not be the same graph."),
        [BASIS_MEASURED] = "Ranked by the time measured in one process's system trace.",
    };
    buf_add_text(out, bases[ranking->basis]);
    if (ranking->trace_unjoined) {
        buf_add_text(out, " There is a trace, but joining it to a table of hashes takes each row's .neff file.");
        return;
    }
    if (ranking->trace_partial)
        buf_add_text(out, " The trace was read only in part.");
    if (ranking->not_in_table)
        buf_printf(out, " %zu ran but %s missing from the table, as graphs with collectives are.",
                   ranking->not_in_table, ranking->not_in_table == 1 ? "is" : "are");
    if (ranking->not_in_trace)
        buf_printf(out, " %zu in the table %s not in the trace, and come last.", ranking->not_in_trace,
                   ranking->not_in_trace == 1 ? "is" : "are");
}

double neff_fps_ceiling(const struct neff_ranking *ranking, double weighted_waste_us, double fps)
{
    double left = 1 - weighted_waste_us / ranking->weighted_us;
    return ranking->basis == BASIS_MEASURED && left > 0 ? fps / left : NAN;
}
