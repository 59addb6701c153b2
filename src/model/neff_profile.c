#include "model/neff_profile.h"

#include <math.h>

#include "base/redact.h"

#define LONGEST_TEXT 1000
#define MOST_PROBLEMS 20

void neff_summary_free(struct neff_summary *summary)
{
    if (summary)
        vec_free(&summary->values);
    free(summary);
}

void neff_graph_free(struct neff_graph *graph)
{
    if (!graph)
        return;
    vec_free(&graph->inputs);
    vec_free(&graph->outputs);
    vec_free(&graph->lines);
    free(graph);
}

void neff_profile_free(struct neff_profile *profile)
{
    if (!profile)
        return;
    vec_each (summary, &profile->summaries)
        neff_summary_free(*summary);
    vec_each (graph, &profile->graphs)
        neff_graph_free(*graph);
    vec_free(&profile->summaries);
    vec_free(&profile->graphs);
    vec_free(&profile->calls);
    vec_free(&profile->problems);
    map_free(&profile->texts);
    free(profile);
}

const char *neff_profile_text(struct neff_profile *profile, struct slice text)
{
    const struct map_entry *known = text.data ? map_find(&profile->texts, text) : NULL;
    if (known || !text.data)
        return known ? known->key : NULL;
    struct buf scratch = {0}, safe = {0};
    struct slice masked = redact(text, &scratch);
    text_add_safe(&safe, masked.data, MIN_OF(masked.length, LONGEST_TEXT));
    const char *kept = map_insert(&profile->texts, slice_of(buf_text(&safe)), 0)->key;
    buf_free(&scratch);
    buf_free(&safe);
    return kept;
}

void neff_profile_add_problem(struct neff_profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    if (profile->problems.count < MOST_PROBLEMS)
        vec_push(&profile->problems, neff_profile_text(profile, slice_of(text)));
    profile->revision++;
    free(text);
}

static int compare_key(const void *key, const void *value)
{
    return strcmp(key, ((const struct summary_value *)value)->key);
}

static const struct summary_value *find_value(const struct neff_summary *summary, const char *key)
{
    static const struct summary_value none = {.number = NAN};
    const struct summary_value *found =
        summary && summary->values.count
            ? bsearch(key, summary->values.items, summary->values.count, sizeof none, compare_key)
            : NULL;
    return found ? found : &none;
}

double neff_summary_number(const struct neff_summary *summary, const char *key)
{
    return find_value(summary, key)->number;
}

const char *neff_summary_text(const struct neff_summary *summary, const char *key)
{
    return find_value(summary, key)->text;
}

const struct source_line *neff_graph_hottest_line(const struct neff_graph *graph)
{
    if (graph)
        vec_each (line, &graph->lines)
            if (!line->compilers_own)
                return line;
    return NULL;
}

int source_line_order(const struct source_line *a, const struct source_line *b)
{
    return a->file != b->file ? strcmp(a->file, b->file) : (a->line > b->line) - (a->line < b->line);
}

bool neff_ids_match(const char *a, const char *b)
{
    bool one_is_short = strlen(a) == NEFF_SHORT_ID || strlen(b) == NEFF_SHORT_ID;
    return one_is_short ? strncmp(a, b, NEFF_SHORT_ID) == 0 : strcmp(a, b) == 0;
}
