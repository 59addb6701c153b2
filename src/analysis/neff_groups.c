#include "analysis/neff_groups.h"

#include <math.h>

/* A member is within these of its family's leader. They bring a real table of 760 rows to about a screenful. */
#define LIKE_PERCENT 35.0
#define LIKE_TIME_RATIO 6.0
#define MOST_FAMILIES 1000
#define LEAST_TARGET_PERCENT 0.5

const char *neff_graph_lack_of_lines(const struct neff_graph *graph)
{
    if (neff_graph_hottest_line(graph))
        return NULL;
    return graph->lines.count ? "Its only source lines are in the compiler's own or temporary files. " NEFF_ADD_LINES
           : graph->problem ? "No source line could be read from it. If the file is whole, it has none. " NEFF_ADD_LINES
                            : "It has no source lines. " NEFF_ADD_LINES;
}

enum engine neff_family_dominant(const struct neff_family *family)
{
    const double *percents = family->percents;
    if (isnan(percents[ENGINE_GPSIMD]) && neff_dominant(family->leader->neff) == ENGINES)
        return ENGINES;
    return neff_dominant(&(struct neff){.tensor = percents[ENGINE_TENSOR],
                                        .gpsimd = percents[ENGINE_GPSIMD],
                                        .vector = percents[ENGINE_VECTOR],
                                        .dma = percents[ENGINE_DMA]});
}

static bool is_like(const struct neff_family *family, const struct ranked_neff *row, const char *kind,
                    const char *cause)
{
    const struct neff *a = family->leader->neff, *b = row->neff;
    if (family->leader->profiled != row->profiled || a->class != b->class || family->kind.name != kind ||
        (cause && family->cause && cause != family->cause) || a->total_us > b->total_us * LIKE_TIME_RATIO ||
        b->total_us > a->total_us * LIKE_TIME_RATIO)
        return false;
    for (enum engine engine = 0; engine < ENGINES; engine++)
        if (fabs(neff_engine_percent(a, engine) - neff_engine_percent(b, engine)) > LIKE_PERCENT)
            return false;
    return true;
}

/* NULL once there are too many. */
static struct neff_family *family_for(struct neff_groups *groups, const struct ranked_neff *row, const cJSON *config)
{
    struct causes causes = {.count = 0};
    struct kernel_kind kind = neff_kernel_kind(row);
    if (!isnan(row->neff->software_packets) || row->summary)
        neff_causes(row, config, &causes);
    const struct cause *cause = causes.count ? &causes.items[0] : NULL;
    /* Nothing says that two NEFFs with no engine profile are alike. */
    for (size_t at = 0; row->profiled && at < groups->families.count; at++)
        if (is_like(&groups->families.items[at], row, kind.name, cause ? cause->name : NULL))
            return &groups->families.items[at];
    if (groups->families.count == MOST_FAMILIES)
        return NULL;
    bool computes = row->neff->class == NEFF_COMPUTE, overhead = row->neff->class == NEFF_OVERHEAD;
    vec_push(&groups->families, (struct neff_family){.leader = row,
                                                     .kind = kind,
                                                     .cause = cause ? cause->name : NULL,
                                                     .fix = cause ? cause->fix : kind.fix,
                                                     .safe = overhead || (cause && cause->safe && !computes)});
    return vec_last(&groups->families);
}

/* A sum of what is known, which stays unknown until something is. */
static void add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

static void sum_up(struct neff_family *family)
{
    double weights[ENGINES] = {0};
    family->share_percent = family->weighted_waste_us = family->calls = family->least_us = family->most_us = NAN;
    vec_each (member, &family->members) {
        const struct ranked_neff *row = *member;
        family->weighted_us += row->weighted_us;
        add_known(&family->share_percent, row->share_percent);
        add_known(&family->weighted_waste_us, row->weighted_waste_us);
        add_known(&family->calls, row->calls);
        family->least_us = fmin(family->least_us, row->neff->total_us);
        family->most_us = fmax(family->most_us, row->neff->total_us);
        if (!family->line)
            family->line = neff_graph_hottest_line(row->graph);
        for (enum engine engine = 0; engine < ENGINES; engine++) {
            double percent = neff_engine_percent(row->neff, engine);
            family->percents[engine] += isnan(percent) ? 0 : percent * row->weighted_us;
            weights[engine] += isnan(percent) ? 0 : row->weighted_us;
        }
    }
    for (enum engine engine = 0; engine < ENGINES; engine++)
        family->percents[engine] = weights[engine] > 0 ? family->percents[engine] / weights[engine]
                                                       : neff_engine_percent(family->leader->neff, engine);
}

static int compare_families(const void *left, const void *right)
{
    const struct neff_family *a = left, *b = right;
    if (a->weighted_us != b->weighted_us)
        return a->weighted_us > b->weighted_us ? -1 : 1;
    return (a->leader > b->leader) - (a->leader < b->leader);
}

/* The heaviest of all keep their place, so that a run of small safe targets does not hide where the time goes. */
static void choose_targets(struct neff_groups *groups)
{
    enum { KEPT_FOR_OTHERS = 3 };
    size_t others = 0;
    vec_each (family, &groups->families)
        others += !family->safe && family->share_percent >= LEAST_TARGET_PERCENT;
    for (int safe = 1; safe >= 0; safe--) {
        size_t most = NEFF_PRIORITIES - (safe ? MIN_OF(others, KEPT_FOR_OTHERS) : 0);
        vec_each (family, &groups->families)
            if (family->safe == safe && family->share_percent >= LEAST_TARGET_PERCENT && groups->targets.count < most)
                vec_push(&groups->targets, family);
    }
}

static void add_lines(struct neff_groups *groups, struct map *places, const struct ranked_neff *row)
{
    vec_each (line, &row->graph->lines) {
        if (line->compilers_own)
            continue;
        const uint64_t key[] = {(uintptr_t)line->file, line->line};
        size_t at = map_insert(places, (struct slice){(const char *)key, sizeof key}, groups->lines.count)->value;
        if (at == groups->lines.count)
            vec_push(&groups->lines,
                     (struct line_group){line, .share_percent = NAN, .weighted_waste_us = NAN, .leader = row});
        struct line_group *group = &groups->lines.items[at];
        double part = line->instructions / row->graph->instructions;
        group->neffs++;
        group->instructions += line->instructions;
        group->weighted_us += part * row->weighted_us;
        add_known(&group->share_percent, part * row->share_percent);
        add_known(&group->weighted_waste_us, part * row->weighted_waste_us);
        if (part * row->weighted_us > group->leader_us) {
            group->leader = row;
            group->leader_us = part * row->weighted_us;
        }
    }
}

static int compare_lines(const void *left, const void *right)
{
    const struct line_group *a = left, *b = right;
    if (a->weighted_us != b->weighted_us)
        return a->weighted_us > b->weighted_us ? -1 : 1;
    if (a->instructions != b->instructions)
        return a->instructions > b->instructions ? -1 : 1;
    return source_line_order(a->source, b->source);
}

struct neff_groups neff_groups_of(const struct neff_ranking *ranking, const cJSON *config)
{
    struct neff_groups groups = {0};
    struct map places = {0};
    vec_each (row, &ranking->rows) {
        struct neff_family *family =
            row - ranking->rows.items < NEFF_MAX_FILES ? family_for(&groups, row, config) : NULL;
        groups.has_causes |= row->summary || !isnan(row->neff->software_packets);
        if (family)
            vec_push(&family->members, row);
        if (row->graph)
            add_lines(&groups, &places, row);
        groups.graphs += row->graph != NULL;
    }
    vec_each (family, &groups.families)
        sum_up(family);
    vec_sort(&groups.families, compare_families);
    vec_sort(&groups.lines, compare_lines);
    choose_targets(&groups);
    map_free(&places);
    return groups;
}

void neff_groups_free(struct neff_groups *groups)
{
    vec_each (family, &groups->families)
        vec_free(&family->members);
    vec_free(&groups->families);
    vec_free(&groups->targets);
    vec_free(&groups->lines);
}
