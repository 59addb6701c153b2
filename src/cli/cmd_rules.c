#include "base/file.h"
#include "base/redact.h"
#include "base/yaml.h"
#include "cli/command.h"
#include "fold/fold.h"
#include "session/session.h"
#include "source/open.h"

enum { PLACE_WIDTH = 7, RULE_WIDTH = 24 };

struct listing {
    const struct session *session;
    bool matched, unmatched, fields; /* what is shown */
    size_t counts[RULES_MAX], lines_unmatched;
    struct buf out;
};

static void add_padded(struct buf *out, const char *text, size_t width)
{
    size_t start = out->length;
    redact_add_safe(out, slice_of(text));
    do
        buf_add_char(out, ' ');
    while (out->length <= start + width);
}

static char *rule_place(const struct rule *rule)
{
    return mem_printf("%s:%d", file_base_name(rule->file), yaml_line(rule->source));
}

static void add_rule_name(struct buf *out, const struct rule *rule)
{
    char *place = rule && !rule->name ? rule_place(rule) : NULL;
    add_padded(out, !rule ? "-" : place ? place : rule->name, RULE_WIDTH);
    free(place);
}

static void print_line(struct buf *out)
{
    while (out->length && out->data[out->length - 1] == ' ')
        buf_truncate(out, out->length - 1);
    puts(buf_text(out));
    buf_truncate(out, 0);
}

static void print_fields(struct buf *out, const struct rule *rule)
{
    buf_printf(out, "%*s=> %s", PLACE_WIDTH + RULE_WIDTH + 3, "", event_names[rule->event]);
    /* A table's rows are read by its header, not by its pattern. */
    for (unsigned at = 0, number; rule->event != EVENT_table && at < regex_name_count(rule->regex); at++) {
        const char *name = regex_name(rule->regex, at, &number);
        struct slice value = regex_group(rule->regex, number);
        if (!value.data)
            continue;
        buf_printf(out, " %s=\"", name);
        redact_add_safe(out, value);
        buf_add_char(out, '"');
    }
    print_line(out);
}

static void observe(void *context, const struct line *line, const struct rule *rule)
{
    struct listing *listing = context;
    const struct run *run = listing->session->run;
    struct buf *out = &listing->out;
    if (rule)
        listing->counts[rule - listing->session->rules->all.items]++;
    else
        listing->lines_unmatched += line->text.length > 0;
    if (!line->text.length || !(rule ? listing->matched : listing->unmatched))
        return;
    struct place place = run_locate(run, run->now);
    if (run_stream_name(run, place.stream))
        buf_printf(out, "%s:%-*u  ", run_stream_name(run, place.stream), PLACE_WIDTH, place.line);
    else
        buf_printf(out, "%*u  ", PLACE_WIDTH, place.line);
    add_rule_name(out, rule);
    redact_add_safe(out, line->text);
    print_line(out);
    if (rule && listing->fields)
        print_fields(out, rule);
}

/* Every rule in the order in which they are tried; or with counts, those that matched. */
static void print_rules(const struct rules *rules, const struct listing *counted)
{
    enum { EVENT_WIDTH = 12 };
    struct buf out = {0};
    vec_each (rule, &rules->all) {
        size_t count = counted ? counted->counts[rule - rules->all.items] : 0;
        if (counted && !count)
            continue;
        char *place = rule_place(rule);
        if (counted)
            buf_printf(&out, "%*zu  ", PLACE_WIDTH, count);
        add_rule_name(&out, rule);
        add_padded(&out, event_names[rule->event], EVENT_WIDTH);
        add_padded(&out, place, 0);
        print_line(&out);
        free(place);
    }
    if (counted)
        printf("%*zu  -\n", PLACE_WIDTH, counted->lines_unmatched);
    buf_free(&out);
}

/* A rule of the user's own that does nothing is what this command is most often run to find. */
static void point_out_idle_rules(const struct listing *listing, const strings *own_files)
{
    const struct rules *rules = listing->session->rules;
    vec_each (rule, &rules->all) {
        bool own = false;
        vec_each (path, own_files)
            own |= text_equal(*path, rule->file);
        if (rule->too_costly)
            cli_say("%s:%d: this rule was switched off because its pattern backtracks without end. Simplify it.",
                    rule->file, yaml_line(rule->source));
        else if (own && !listing->counts[rule - rules->all.items])
            cli_say("%s:%d: this rule matched no line", rule->file, yaml_line(rule->source));
    }
}

static void list_lines(struct invocation *invocation, struct session *session, struct error *error)
{
    const char *show = option_value(invocation, "show", "all");
    struct listing listing = {.session = session,
                              .matched = text_equal(show, "all") || text_equal(show, "matched"),
                              .unmatched = text_equal(show, "all") || text_equal(show, "unmatched"),
                              .fields = option_given(invocation, "fields")};
    fold_observe(session->fold, observe, &listing);
    while (!session->finished && !ferror(stdout))
        loop_turn(invocation->loop);
    fold_observe(session->fold, NULL, NULL);
    /* That no line matched is an answer here, not an error. */
    if (session->error.status != STATUS_OK &&
        !(session->run->now && strstr(session->error.message, SESSION_EXPECTED))) {
        *error = session->error;
    } else if (session->finished) {
        if (text_equal(show, "counts"))
            print_rules(session->rules, &listing);
        point_out_idle_rules(&listing, &invocation->settings.formats);
    }
    buf_free(&listing.out);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    if (!invocation->arguments.count) {
        struct rules *rules = rules_load(&invocation->settings.formats, error);
        if (rules)
            print_rules(rules, NULL);
        rules_free(rules);
        return error->status;
    }
    struct session *session =
        session_open(invocation->loop, &invocation->settings, invocation->arguments.items[0], 0, error);
    if (session)
        list_lines(invocation, session, error);
    session_close(session);
    return error->status;
}

static const struct option_spec options[] = {
    {"show", 0, "LINES", "all matched unmatched counts", "all lines (the default), matched, unmatched, or only counts"},
    {"fields", 0, NULL, NULL, "under each line, its event and what the pattern's groups took"},
    {0},
};

const struct command command_rules = {
    .name = "rules",
    .arguments = "[SOURCE]",
    .summary = "show which rule matches each line, or list the rules",
    .order = 120,
    .least_arguments = 0,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
