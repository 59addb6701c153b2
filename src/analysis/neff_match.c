#include "analysis/neff_match.h"

#include <math.h>

#include "base/file.h"

enum { HOT_LINES = 8, NEAR_LINES = 50, MOST_CANDIDATES = 1000 };
#define LEAST_LIKENESS 0.25

/* A row that no id has matched, and the row on the other side that it is most like. */
struct candidate {
    const struct ranked_neff *row;
    uint64_t inputs, outputs; /* hashes of the shapes */
    size_t best;
    double likeness;
    bool tied;
};
typedef VEC(struct candidate) candidates;

static uint64_t hash_shapes(const neff_tensors *tensors)
{
    uint64_t hash = 0;
    vec_each (tensor, tensors)
        hash = hash * 31 + map_hash(slice_of(tensor->shape ? tensor->shape : "")) + 1;
    return hash;
}

static void add_candidate(candidates *list, const struct ranked_neff *row)
{
    if (row->graph && row->graph->outputs.count && neff_graph_hottest_line(row->graph) && list->count < MOST_CANDIDATES)
        vec_push(list, (struct candidate){row, hash_shapes(&row->graph->inputs), hash_shapes(&row->graph->outputs)});
}

/* How much of the first graph's hottest code the second has too, from 0 to 1. An edit moves the lines below it, so a
 * line nearby counts for up to half. Files go by their names, since two checkouts may lie in different places. */
static double shared_code(const struct neff_graph *a, const struct neff_graph *b)
{
    double shared = 0, all = 0;
    for (size_t i = 0; i < MIN_OF(a->lines.count, HOT_LINES); i++) {
        const struct source_line *line = &a->lines.items[i];
        double nearest = 0;
        for (size_t j = 0; j < MIN_OF(b->lines.count, HOT_LINES); j++) {
            const struct source_line *other = &b->lines.items[j];
            double distance = fabs((double)line->line - other->line);
            if (distance <= (double)NEAR_LINES && text_equal(file_base_name(line->file), file_base_name(other->file)))
                nearest = fmax(nearest, distance == 0 ? 1 : 0.5 - distance / (double)NEAR_LINES / 5);
        }
        shared += line->compilers_own ? 0 : nearest * line->instructions;
        all += line->compilers_own ? 0 : line->instructions;
    }
    return all > 0 ? shared / all : 0;
}

/* A rewrite keeps its results, but may take other inputs, such as indices worked out beforehand. */
static double likeness(const struct candidate *a, const struct candidate *b)
{
    if (a->outputs != b->outputs)
        return 0;
    double code = (shared_code(a->row->graph, b->row->graph) + shared_code(b->row->graph, a->row->graph)) / 2;
    return a->inputs == b->inputs ? code : code / 2;
}

static void consider(struct candidate *candidate, size_t other, double score)
{
    if (score < candidate->likeness)
        return;
    candidate->tied = score == candidate->likeness;
    candidate->likeness = score;
    candidate->best = other;
}

static void match_recompiled(candidates *old, candidates *fresh, const struct neff_ranking *new,
                             struct neff_match *matches)
{
    for (size_t i = 0; i < fresh->count; i++)
        for (size_t j = 0; j < old->count; j++) {
            double score = likeness(&fresh->items[i], &old->items[j]);
            consider(&fresh->items[i], j, score);
            consider(&old->items[j], i, score);
        }
    vec_each (candidate, fresh) {
        const struct candidate *was = candidate->likeness >= LEAST_LIKENESS ? &old->items[candidate->best] : NULL;
        if (was && !was->tied && !candidate->tied && &fresh->items[was->best] == candidate)
            matches[candidate->row - new->rows.items] = (struct neff_match){was->row, true};
    }
}

static struct slice short_id(const char *id)
{
    return (struct slice){id, strnlen(id, NEFF_SHORT_ID)};
}

static const struct ranked_neff *find(const struct map *places, struct slice key, const struct neff_ranking *base)
{
    const struct map_entry *entry = map_find(places, key);
    return entry ? &base->rows.items[entry->value] : NULL;
}

struct neff_match *neff_matches(const struct neff_ranking *base, const struct neff_ranking *new)
{
    struct neff_match *matches = mem_array(new->rows.count + 1, sizeof *matches);
    struct map whole = {0}, shortened = {0}, uuids = {0}, taken = {0};
    candidates old = {0}, fresh = {0};
    for (size_t at = 0; at < base->rows.count; at++) {
        const struct ranked_neff *row = &base->rows.items[at];
        map_insert(&whole, slice_of(row->neff->id), at);
        map_insert(&shortened, short_id(row->neff->id), at);
        if (row->graph && *row->graph->uuid)
            map_insert(&uuids, slice_of(row->graph->uuid), at);
    }
    for (size_t at = 0; at < new->rows.count; at++) {
        const struct ranked_neff *row = &new->rows.items[at], *was = find(&whole, slice_of(row->neff->id), base);
        if (!was && (was = find(&shortened, short_id(row->neff->id), base)) &&
            !neff_ids_match(was->neff->id, row->neff->id))
            was = NULL;
        if (!was && row->graph)
            was = find(&uuids, slice_of(row->graph->uuid), base);
        if (was)
            map_insert(&taken, slice_of(was->neff->id), 0);
        else
            add_candidate(&fresh, row);
        matches[at].base = was;
    }
    vec_each (row, &base->rows)
        if (!map_find(&taken, slice_of(row->neff->id)))
            add_candidate(&old, row);
    match_recompiled(&old, &fresh, new, matches);
    map_free(&whole);
    map_free(&shortened);
    map_free(&uuids);
    map_free(&taken);
    vec_free(&old);
    vec_free(&fresh);
    return matches;
}
