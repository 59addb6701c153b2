#include "parse/scanner.h"

#include "base/redact.h"

enum { MOST_CHATTER_LINES = 64, MOST_SCANNED = 4096, AHEAD = 4 };

struct scanner {
    const struct rules *rules;
    struct keywords *telling; /* chatter's keywords are the commonest, and most lines can do without them */
    size_t first_chatter;     /* the first rule whose keywords are missing from those */
    struct keyword_finds finds;
    struct regex *regexes[RULES_MAX]; /* its own, since a regex holds its last match */
    uint64_t candidates[RULES_MAX / 64];
};

struct scanner *scanner_new(const struct rules *rules)
{
    struct scanner *scanner = mem_alloc(sizeof *scanner);
    scanner->rules = rules;
    scanner->telling = keywords_subset(rules->keywords, rules->telling);
    vec_each (rule, &rules->all) {
        if (rule->event == EVENT_chatter && json_at(rule->source, "keyword"))
            break;
        scanner->first_chatter++;
    }
    redact_may_mask(slice_of("")); /* loads what the other thread will then only read */
    return scanner;
}

void scanner_free(struct scanner *scanner)
{
    for (size_t at = 0; at < scanner->rules->all.count; at++)
        regex_free(scanner->regexes[at]);
    keywords_free(scanner->telling);
    vec_free(&scanner->finds.all);
    free(scanner);
}

/* Returns false if surely no rule takes the line. Whatever is not simple is left to rules_match, with no match here:
 * text that may have to be masked, a user's pattern, which may have to be switched off, and a rule after which others
 * are tried. */
static bool try_candidates(struct scanner *scanner, struct slice text, struct rule_match *match)
{
    const struct rules *rules = scanner->rules;
    match->found = false;
    for (size_t word = 0; word * 64 < rules->all.count; word++)
        for (uint64_t left = scanner->candidates[word]; left; left &= left - 1) {
            size_t number = word * 64 + (size_t)__builtin_ctzll(left);
            const struct rule *rule = &rules->all.items[number];
            struct regex **regex = &scanner->regexes[number];
            if (!*regex && !rule->users_own)
                *regex = regex_compile(json_text(rule->source, "pattern"), 0, &(struct error){0});
            if (!*regex)
                return true;
            if (regex_search(*regex, text, 0) != REGEX_MATCH)
                continue;
            bool takes_text = rule->event != EVENT_block && rule->event != EVENT_compiling;
            match->found =
                !rule->continues && !(takes_text && redact_may_mask(text)) && regex_save(*regex, &match->groups);
            match->rule = (uint16_t)number;
            return true;
        }
    return redact_may_mask(text);
}

static bool is_wanted(struct scanner *scanner, struct slice text, struct rule_match *match)
{
    const struct rules *rules = scanner->rules;
    if (!keywords_scan(scanner->telling, text, &scanner->finds, scanner->candidates))
        return false;
    bool wanted = rules_weigh(rules, scanner->candidates) && try_candidates(scanner, text, match);
    if (match->found && match->rule >= scanner->first_chatter) { /* a rule for chatter may go before that one */
        keywords_scan(rules->keywords, text, NULL, scanner->candidates);
        try_candidates(scanner, text, match);
    }
    for (size_t word = 0; word * 64 < rules->all.count; word++)
        scanner->candidates[word] = 0;
    return wanted;
}

void scanner_scan(struct scanner *scanner, struct slice text, bool plain, scanned_lines *lines)
{
    struct unwrapper unwrapper = {0};
    struct scanned_line *open = NULL; /* its line is chatter too, so a later one may take its place */
    if (!lines->items)
        lines->items = mem_resize(NULL, lines->capacity = MOST_SCANNED + AHEAD, sizeof *lines->items);
    lines->count = 0;
    keywords_find(scanner->telling, text, &scanner->finds);
    for (size_t at = 0, length; at < text.length && lines->count < MOST_SCANNED; at += length + 1) {
        length = (size_t)((const char *)memchr(text.data + at, '\n', text.length - at) - (text.data + at));
        struct slice stored = {text.data + at, length};
        struct line line;
        if (!(plain || unwrap_is_plain(stored)) || !unwrap_aside(&unwrapper, stored, &line)) {
            open = NULL;
            continue;
        }
        if (open && open->chatter_lines < MOST_CHATTER_LINES && line.time >= open->line.time &&
            !line.time == !open->line.time) {
            open->chatter_lines++;
        } else {
            open = &lines->items[lines->count++];
            __builtin_prefetch(open + AHEAD, 1); /* it was last read on the other core */
            __builtin_prefetch(&open[AHEAD].line, 1);
            open->chatter_start = (uint32_t)at;
            open->chatter_lines = 0;
            open->compiling = open->match.found = false;
        }
        open->start = (uint32_t)at;
        open->length = (uint32_t)length;
        open->line.time = line.time;
        bool wanted = is_wanted(scanner, line.text, &open->match);
        if (open->match.found && scanner->rules->all.items[open->match.rule].event == EVENT_compiling) {
            open->compiling = true;
            open->match.found = false;
        } else if (wanted) {
            open->line = line;
            open = NULL;
        }
    }
    unwrapper_free(&unwrapper);
}
