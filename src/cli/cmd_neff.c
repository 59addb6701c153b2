#include <math.h>

#include "action/pull/fetch_neffs.h"
#include "analysis/summary.h"
#include "cli/fetching.h"
#include "cli/headless.h"
#include "report/neff_detail.h"
#include "report/neff_json.h"
#include "report/neff_tables.h"
#include "session/job_facts.h"
#include "session/profile_files.h"
#include "source/open.h"

enum { LEAST_PREFIX = 4 };

struct wanted {
    const strings *ids;
    uint64_t largest_trace, left_trace;
};

static void choose(void *context, pull_files *files)
{
    struct wanted *wanted = context;
    wanted->left_trace = fetch_choose_neffs(files, wanted->ids, wanted->largest_trace);
}

static void fetch_files(const struct invocation *invocation, struct session *session, const strings *ids)
{
    struct wanted wanted = {ids, .largest_trace = option_given(invocation, "calls") ? UINT64_MAX : FETCH_SMALL_TRACE};
    fetching_wait(invocation, session, choose, &wanted);
    if (wanted.left_trace)
        cli_say("counting calls takes the system trace, of %s. Add --calls to fetch it.",
                units_bytes((double)wanted.left_trace).text);
    session_add_kept_files(session);
    while (session_read_profile_files(session, SECOND))
        continue;
}

/* Fetches what the row lacks. If the baseline has no NEFF of its id, its old self is looked for among the heaviest that
 * this run no longer has. Returns whether anything was asked for. */
static bool fetch_missing(const struct invocation *invocation, struct session *session, struct session *baseline,
                          const struct neff_findings *findings, const struct ranked_neff *row)
{
    const struct neff_profile *profile = session->run->neff_profile;
    bool lacks_calls = option_given(invocation, "calls") && !(profile && profile->traced);
    strings own = {0}, old = {0};
    if (session->run->info.run_dir && (!row->graph || lacks_calls))
        strings_add(&own, row->neff->id);
    if (baseline && baseline->run->info.run_dir && findings->matches &&
        !findings->matches[row - findings->ranking.rows.items].base)
        vec_each (was, &findings->base_ranking.rows)
            if (old.count < NEFF_PRIORITIES && !was->graph && !neff_ranking_find(&findings->ranking, was->neff->id))
                strings_add(&old, was->neff->id);
    bool any = own.count || old.count;
    if (own.count)
        fetch_files(invocation, session, &own);
    if (old.count)
        fetch_files(invocation, baseline, &old);
    strings_free(&own);
    strings_free(&old);
    return any;
}

/* An id as any output gives it, the start of one, or a place in the ranking such as P1. */
static const struct ranked_neff *find_row(const struct neff_ranking *ranking, const char *id, const char *source,
                                          struct error *error)
{
    const struct ranked_neff *found = id ? neff_ranking_find(ranking, id) : NULL;
    double place = id && id[0] == 'P' ? slice_number(slice_of(id + 1)) : NAN;
    size_t starting = 0;
    if (found || (!id && ranking->rows.count == 1))
        return found ? found : ranking->rows.items;
    if (place >= 1 && place <= (double)ranking->rows.count)
        return &ranking->rows.items[(size_t)place - 1];
    vec_each (row, &ranking->rows)
        if (id && strlen(id) >= LEAST_PREFIX && text_starts(row->neff->id, id) && !starting++)
            found = row;
    if (starting == 1)
        return found;
    if (!ranking->rows.count)
        error_format(error, STATUS_USAGE,
                     "%s has no NEFFs. Give a .neff file, a profile summary, or a run that reached its NEFF table.",
                     source);
    else if (starting)
        error_format(error, STATUS_USAGE, "%zu NEFFs of %s start with %s. Give more of the id.", starting, source, id);
    else
        error_format(
            error, STATUS_USAGE,
            "%s has %s%s%s. Give an id, such as %s or P1 for the heaviest; `rftop report -o csv-neffs` lists them.",
            source, words_count(ranking->rows.count, "NEFF").text, id ? ", but none is " : "", id ? id : "",
            ranking->rows.items[0].neff->id);
    return NULL;
}

static void print_neff(const struct invocation *invocation, const struct session *session,
                       struct neff_findings *findings, const struct ranked_neff *row)
{
    const char *format = option_value(invocation, "output", "text");
    struct summary summary = summary_of(session->run, identity_job_facts(&session->identity));
    findings->fps = summary_fps(&summary);
    findings->texts = source_texts_new(invocation->loop, session->run->info.commit, NULL, NULL);
    cJSON_Delete(json_of_source_lines(row->graph, SIZE_MAX, findings->texts)); /* asks for each file's text */
    source_texts_await(findings->texts);
    if (text_equal(format, "json")) {
        struct neff_table table;
        struct table_source source = neff_table_source(&table, findings, NEFF_TABLE_ROWS);
        cJSON *object = table_json_row(&source, (size_t)(row - findings->ranking.rows.items));
        json_add_neff_depth(object, row, invocation->settings.config, findings->texts);
        json_add_text(object, "basis", neff_basis_names[findings->ranking.basis]);
        json_add_number(object, "ceiling_fps",
                        neff_fps_ceiling(&findings->ranking, row->weighted_waste_us, findings->fps));
        json_print(object, stdout);
        cJSON_Delete(object);
    } else {
        neff_detail_write_page(&(struct page){stdout, text_equal(format, "markdown")}, findings, row,
                               NEFF_FILE_NOT_AT_HAND);
    }
    source_texts_free(findings->texts);
    summary_free(&summary);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *source = invocation->arguments.items[0],
               *id = invocation->arguments.count > 1 ? invocation->arguments.items[1] : NULL;
    struct session *baseline, *session = session_load(invocation->loop, &invocation->settings, source, error);
    if (!session || !headless_load_baseline(invocation, invocation->settings.baseline, &session, 1, &baseline, error)) {
        session_close(session);
        return error->status;
    }
    const struct run *run = session->run, *base = baseline ? baseline->run : NULL;
    struct neff_findings findings = neff_findings_of(run, base, &invocation->settings);
    const struct ranked_neff *row = find_row(&findings.ranking, id, source, error);
    if (row && !option_given(invocation, "no-fetch") && fetch_missing(invocation, session, baseline, &findings, row)) {
        id = row->neff->id;
        neff_findings_free(&findings);
        findings = neff_findings_of(run, base, &invocation->settings);
        row = find_row(&findings.ranking, id, source, error);
    }
    if (run->neff_profile)
        vec_each (problem, &run->neff_profile->problems)
            cli_say("%s", *problem);
    if (row && isnan(row->neff->total_us) && row->graph && !*row->graph->uuid && isnan(row->graph->instructions) &&
        !row->graph->inputs.count)
        error_format(error, STATUS_USAGE, "nothing could be read from %s: %s. Check that it is a whole NEFF file.",
                     source, row->graph->problem);
    else if (row)
        print_neff(invocation, session, &findings, row);
    neff_findings_free(&findings);
    session_close(session);
    session_close(baseline);
    return error->status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json markdown", "what to write; text unless given"},
    {"calls", 0, NULL, NULL, "fetch the system trace whatever its size, to count calls"},
    FETCHING_OPTIONS,
    {0},
};

const struct command command_neff = {
    .name = "neff",
    .arguments = "SOURCE [ID]",
    .summary = "show one NEFF: its source lines, its calls, and why it is slow",
    .order = 55,
    .least_arguments = 1,
    .most_arguments = 2,
    .options = options,
    .run = run,
};
