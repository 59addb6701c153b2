#include <unistd.h>

#include "action/exchange/import_volume.h"
#include "action/pull/describe.h"
#include "cli/pulling.h"
#include "cli/sources.h"
#include "report/words.h"
#include "source/open.h"
#include "store/index/catalog_query.h"

struct tally {
    size_t added, known, empty, failed;
    enum status status;
};

static void tell(void *context, const char *path, const char *id, bool added, const struct error *error)
{
    struct tally *tally = context;
    if (id) {
        printf("%s run/%s  (%s)\n", added ? "added  " : "already", words_name(id, SIZE_MAX).text,
               words_name(path, SIZE_MAX).text);
        fflush(stdout);
        *(added ? &tally->added : &tally->known) += 1;
    } else if (error->status) {
        cli_say("%s is not imported: %s", path, error->message);
        tally->failed++;
        tally->status = MAX_OF(tally->status, error->status);
    } else {
        tally->empty++;
    }
}

static void import_source(struct invocation *invocation, struct importer *importer, const char *source,
                          struct tally *tally)
{
    struct error error = {0};
    bool added = false;
    if (sources_is_local(source)) {
        const char *id = importer_add(importer, &(struct import_request){source}, &added, &error);
        tell(tally, source, id, added, &error);
        return;
    }
    char *id = sources_recording(invocation, source, &error);
    added = true;
    vec_each (known, &importer->known)
        added = added && !text_equal(known->id, id);
    tell(tally, source, id, added, &error);
    free(id);
}

static void on_signal(void *pull)
{
    pull_stop(pull, &(struct error){STATUS_FAILED, "interrupted. Import again to go on from here."});
}

static void ignore_progress(void *context)
{
    (void)context;
}

static void import_from_volume(struct invocation *invocation, struct importer *importer, struct tally *tally,
                               struct error *error)
{
    struct pull_options options = {0};
    struct session *session = NULL;
    struct buf leftover = {0};
    if (pulling_read_options(invocation, &options, error))
        session =
            session_open(invocation->loop, &invocation->settings, option_value(invocation, "volume", NULL), 0, error);
    while (session && !session->finished)
        loop_turn(invocation->loop);
    /* Only the Job's volume is wanted of it, so its log need not say anything yet. */
    if (session && session->error.status && !session->identity.manifest) {
        *error = session->error;
    } else if (session) {
        importer_open(importer);
        struct pull *pull = pull_new(session, &options, ignore_progress, NULL);
        cli_on_stop_signals(invocation->loop, on_signal, pull);
        import_volume(&(struct volume_import){importer, session, pull, tell, tally});
        cli_on_stop_signals(invocation->loop, NULL, NULL);
        if (pull_describe_leftover(pull, &leftover))
            cli_say("%s", leftover.data);
        *error = pull->error;
        pull_free(pull);
    }
    buf_free(&leftover);
    session_close(session);
    pull_options_free(&options);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct importer importer = {invocation->loop, &invocation->settings};
    struct tally tally = {0};
    if (option_given(invocation, "volume") == (invocation->arguments.count > 0)) {
        error_format(error, STATUS_USAGE,
                     "give either logs, run directories and exports, or --volume job/NAME for all on a Job's volume.");
        return error->status;
    }
    invocation->settings.no_tap = true;
    if (invocation->arguments.count)
        importer_open(&importer);
    else
        import_from_volume(invocation, &importer, &tally, error);
    vec_each (source, &invocation->arguments)
        import_source(invocation, &importer, *source, &tally);
    importer_free(&importer);
    if (tally.added) /* now, so that the board need not read them when it first opens */
        catalog_close(catalog_load(invocation->loop, &invocation->settings));
    if (tally.added + tally.known + tally.empty + tally.failed > 1 || tally.empty)
        printf("%s added, %zu already there%s%s.\n", words_count(tally.added, "run").text, tally.known,
               tally.empty ? words_printf(", %zu with no results to read", tally.empty).text : "",
               tally.failed ? words_printf(", %zu failed", tally.failed).text : "");
    return error->status ? error->status : tally.status;
}

static const struct option_spec options[] = {
    {"volume", 0, "SOURCE", NULL, "import every run directory on this Job's volume"},
    PULLING_ROUTE_OPTIONS,
    {0},
};

const struct command command_import = {
    "import", "[SOURCE...]", "add saved logs, run directories or exports to the ledger", 62, 0, ANY_NUMBER,
    options,  run,
};
