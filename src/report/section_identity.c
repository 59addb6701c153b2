/* Which run it is: its source, its revision and its set-up. */
#include "report/sections.h"

/* "claim m-trn2; cpu 24; memory 500Gi". The rest of the set-up is too long for a page. */
static void write_resources(struct page *page, const struct setup *setup)
{
    static const char *const keys[] = {"claim", "cpu", "memory", "node"};
    struct buf text = {0};
    for (size_t at = 0; at < COUNT_OF(keys); at++)
        if (setup_value(setup, keys[at]))
            buf_printf(&text, "%s%s %s", text.length ? "; " : "", keys[at], setup_value(setup, keys[at]));
    if (text.length)
        page_fact(page, "Set-up", "%s", buf_text(&text));
    buf_free(&text);
}

static void write_identity(struct page *page, const struct findings *findings)
{
    const struct run_info *info = &findings->run->info;
    const struct session_identity *identity = findings->identity;
    const struct pass_info *pass = findings->pass ? &findings->pass->info : &(struct pass_info){0};
    page_fact(page, "Source", "%s%s%s%s", words_name(identity->name, SIZE_MAX).text, identity->pod ? ", pod " : "",
              identity->pod ? words_name(identity->pod, SIZE_MAX).text : "",
              identity->kind == SOURCE_DEMO ? " (generated data)" : "");
    if (identity->recording)
        page_fact(page, "Recording", "run/%s", words_name(identity->recording, SIZE_MAX).text);
    if (info->branch || info->commit)
        page_fact(page, "Commit", "%s  %s", words_revision(findings->run).text, info->subject ? info->subject : "");
    if (findings->summary.ranks)
        page_fact(page, "Ranks", "%d%s%s", findings->summary.ranks,
                  pass->tp && pass->sp
                      ? words_printf(" (TP%d x %s%d)", pass->tp, pass->context_parallel ? "CP" : "SP", pass->sp).text
                      : "",
                  pass->sequence_length ? words_printf(", sequence length %d", pass->sequence_length).text : "");
    write_resources(page, &findings->summary.setup);
    if (info->run_dir)
        page_fact(page, "Run dir", "%s", info->run_dir);
    if (info->bundle)
        page_fact(page, "Bundle", "trace_info.pb is %s", text_equal(info->bundle, "PRESENT") ? "present" : "missing");
}

cJSON *json_of_source(const struct session_identity *identity)
{
    cJSON *source = cJSON_CreateObject();
    json_add_name(source, "name", identity->name);
    json_add_name(source, "context", identity->context);
    json_add_name(source, "namespace", identity->namespace);
    json_add_name(source, "job", identity->job);
    json_add_name(source, "pod", identity->pod);
    json_add_name(source, "recording", identity->recording);
    cJSON_AddBoolToObject(source, "generated", identity->kind == SOURCE_DEMO);
    return source;
}

static cJSON *provenance(const struct run_info *info)
{
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "branch", info->branch);
    json_add_text(object, "commit", info->commit);
    json_add_text(object, "requested_branch", info->requested_branch);
    json_add_text(object, "subject", info->subject);
    return object;
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "source", json_of_source(findings->identity));
    json_put(out, "provenance", provenance(&findings->run->info));
    json_put(out, "setup", setup_json(&findings->summary.setup));
    json_put_text(out, "run_dir", findings->run->info.run_dir);
}

const struct section section_identity = {write_identity, put_json};
