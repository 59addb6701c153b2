/* Any bytes, as a stretch of a log that is read ahead: what the scanner says of each line is what the rules say. */
#include "base/redact.h"
#include "parse/scanner.h"
#include "tests/fuzz/fuzz.h"

struct verdict {
    const struct rule *rule;
    struct slice fields[FIELDS];
};

static struct rules *rules;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void keep_first(void *context, const struct event *event)
{
    struct verdict *verdict = context;
    for (int field = 0; field < FIELDS && !verdict->rule; field++)
        verdict->fields[field] = event_text(event, (enum field)field);
    verdict->rule = verdict->rule ? verdict->rule : event->rule;
}

static void match_line(void *context, struct line *line)
{
    rules_match(rules, line, NULL, false, keep_first, context);
}

static struct verdict usual_verdict(struct slice stored)
{
    struct unwrapper unwrapper = {.k9s = K9S_NOT};
    struct verdict verdict = {0};
    unwrap(&unwrapper, stored, false, match_line, &verdict);
    unwrapper_free(&unwrapper);
    return verdict;
}

static void check(struct slice text, const struct scanned_line *scanned)
{
    struct slice rest = slice_after(text, scanned->chatter_start),
                 stored = {text.data + scanned->start, scanned->length};
    for (uint32_t left = scanned->chatter_lines; left; left--) {
        struct slice line = {rest.data, (size_t)((const char *)memchr(rest.data, '\n', rest.length) - rest.data)};
        const struct rule *rule = usual_verdict(line).rule;
        require(!rule || rule->event == EVENT_chatter ||
                (scanned->compiling && (rule->event == EVENT_compiling || redact_may_mask(line))));
        rest = slice_after(rest, line.length + 1);
    }
    require(rest.data == stored.data && stored.data[stored.length] == '\n');
    if (!scanned->match.found)
        return;
    if (rules->all.items[scanned->match.rule].event == EVENT_block && redact_may_mask(stored))
        return; /* it gives only numbers, which the usual way finds in a masked copy */
    struct verdict usual = usual_verdict(stored), replayed = {0};
    rules_replay(rules, &scanned->line, &scanned->match, keep_first, &replayed);
    require(usual.rule == replayed.rule && !memcmp(usual.fields, replayed.fields, sizeof usual.fields));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct scanner *scanner;
    static scanned_lines lines;
    struct slice text = {(const char *)data, size};
    if (!rules) {
        rules = rules_load(NULL, &(struct error){0});
        scanner = scanner_new(rules);
    }
    while (text.length && text.data[text.length - 1] != '\n')
        text.length--;
    scanner_scan(scanner, text, false, &lines);
    vec_each (scanned, &lines)
        check(text, scanned);
    return 0;
}
