#include "parse/rules_share.h"

struct compiled {
    strings user_files;
    struct rules *rules;
    unsigned holders;
};

static VEC(struct compiled) all_compiled;

static bool same_files(const strings *a, const strings *b)
{
    bool same = a->count == b->count;
    for (size_t at = 0; same && at < a->count; at++)
        same = text_equal(a->items[at], b->items[at]);
    return same;
}

static struct compiled *find_or_compile(const strings *user_files, struct error *error)
{
    vec_each (compiled, &all_compiled)
        if (same_files(&compiled->user_files, user_files))
            return compiled;
    struct rules *rules = rules_load(user_files, error);
    if (!rules)
        return NULL;
    struct compiled *compiled = vec_add(&all_compiled);
    compiled->rules = rules;
    vec_each (path, user_files)
        strings_add(&compiled->user_files, *path);
    return compiled;
}

struct rules *rules_share(const strings *user_files, struct error *error)
{
    struct compiled *compiled = find_or_compile(user_files ? user_files : &(strings){0}, error);
    if (!compiled)
        return NULL;
    struct rules *rules = mem_alloc(sizeof *rules);
    *rules = *compiled->rules;
    rules->all.items = mem_array(rules->all.count, sizeof *rules->all.items);
    rules->all.capacity = rules->all.count;
    memcpy(rules->all.items, compiled->rules->all.items, rules->all.count * sizeof *rules->all.items);
    compiled->holders++;
    return rules;
}

void rules_release(struct rules *rules)
{
    if (!rules)
        return;
    size_t at = 0;
    while (all_compiled.items[at].rules->keywords != rules->keywords)
        at++;
    /* A built-in pattern is compiled when it is first tried, and is then the holder's own. */
    for (size_t rule = 0; rule < rules->all.count; rule++)
        if (rules->all.items[rule].regex != all_compiled.items[at].rules->all.items[rule].regex)
            regex_free(rules->all.items[rule].regex);
    vec_free(&rules->all);
    buf_free(&rules->masked);
    free(rules);
    if (--all_compiled.items[at].holders)
        return;
    rules_free(all_compiled.items[at].rules);
    strings_free(&all_compiled.items[at].user_files);
    vec_remove(&all_compiled, at);
    if (!all_compiled.count)
        vec_free(&all_compiled);
}
