#include "action/exchange/import.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "action/exchange/masked_copy.h"
#include "action/pull/names.h"
#include "base/file.h"
#include "base/redact.h"
#include "parse/rules.h"
#include "source/open.h"
#include "store/index/catalog_query.h"
#include "store/recording_archive.h"
#include "store/recording_notes.h"

#define FINGERPRINT "fingerprint"
#define PRINTED "printed_fingerprint"
#define FNV_START 0xcbf29ce484222325

/* ---- What the ledger has ---- */

/* A run from the cluster is known by its pod, and a saved one by what it holds. The caller frees it. */
static char *fingerprint_of(const struct recording *recording)
{
    static const char *const keys[] = {"job_uid", "pod_uid", "job", "pod", "container", "created"};
    if (json_text(recording->facts, FINGERPRINT))
        return mem_strdup(json_text(recording->facts, FINGERPRINT));
    struct buf identity = {0};
    for (size_t at = 0; at < COUNT_OF(keys); at++)
        buf_printf(&identity, "%s/", json_text_or(recording->facts, keys[at], ""));
    buf_printf(&identity, "%d", json_int_or(recording->facts, "attempt", 0));
    uint64_t hash = map_hash(slice_of(identity.data));
    buf_free(&identity);
    return mem_printf("%016" PRIx64, hash);
}

static struct known_run known_run_of(const struct recording *recording, const struct summary *summary)
{
    const char *named = summary && *summary->run_directory ? summary->run_directory : recording->run_directory;
    return (struct known_run){mem_strdup(recording->id),
                              mem_strdup(named),
                              mem_strdup(summary ? setup_value(&summary->setup, "commit") : NULL),
                              mem_strdup(json_text(recording->facts, PRINTED)),
                              summary ? summary->objective.value : NAN,
                              summary ? summary->dit_ms : NAN,
                              summary ? summary->last_line : 0,
                              recording->scope == RECORDING_OF_IMPORT && !recording->run_directory};
}

static void free_known(struct known_run *run)
{
    free(run->id);
    free(run->run_directory);
    free(run->commit);
    free(run->printed);
}

/* Takes the run. */
static void remember(struct importer *importer, const struct recording *recording, struct known_run run)
{
    char *fingerprint = fingerprint_of(recording);
    map_insert(&importer->fingerprints, slice_of(fingerprint), importer->known.count);
    vec_push(&importer->known, run);
    free(fingerprint);
}

void importer_open(struct importer *importer)
{
    struct catalog *catalog = catalog_load(importer->loop, importer->settings);
    vec_each (entry, &catalog->entries) {
        struct recording *recording = recording_open(entry->recording, &(struct error){0});
        if (recording)
            remember(importer, recording, known_run_of(recording, entry->summary));
        recording_close(recording);
    }
    catalog_close(catalog);
}

void importer_free(struct importer *importer)
{
    vec_each (run, &importer->known)
        free_known(run);
    vec_free(&importer->known);
    map_free(&importer->fingerprints);
}

const char *importer_find_directory(const struct importer *importer, const char *name)
{
    vec_each (run, &importer->known)
        if (text_equal(run->run_directory, name))
            return run->id;
    return NULL;
}

/* One run may come as a recording, as its saved log and as its run directory. Two saved logs are the same only if their
 * lines are, and their stamps do not gainsay it: one crash may print the same on two days. */
static bool is_same_run(const struct known_run *a, const struct known_run *b)
{
    bool stamped = a->last_line && b->last_line;
    if (a->saved_log && b->saved_log)
        return a->printed && text_equal(a->printed, b->printed) &&
               (!stamped || llabs(a->last_line - b->last_line) < SECOND);
    /* One that crashed has no run directory, but no other run wrote its last line in the same nanosecond. */
    bool tied = a->run_directory || b->run_directory
                    ? text_equal(a->run_directory, b->run_directory)
                    : stamped && a->last_line == b->last_line && a->saved_log != b->saved_log;
    return tied && (fabs(a->value - b->value) < 1e-9 || (!a->run_directory && isnan(a->value) && isnan(b->value))) &&
           !(fabs(a->dit_ms - b->dit_ms) > 1e-9) && (!a->commit || !b->commit || text_equal(a->commit, b->commit));
}

static const char *find_same(const struct importer *importer, const struct recording *draft,
                             const struct known_run *run)
{
    char *fingerprint = fingerprint_of(draft);
    const struct map_entry *found = map_find(&importer->fingerprints, slice_of(fingerprint));
    free(fingerprint);
    if (found)
        return importer->known.items[found->value].id;
    vec_each (known, &importer->known)
        if (is_same_run(known, run))
            return known->id;
    return NULL;
}

/* ---- A draft of a log or a run directory ---- */

/* Masked, for the caller to free. */
static char *origin_of(const struct import_request *request)
{
    bool is_input = text_equal(request->path, "-");
    char *whole = request->origin || is_input ? NULL : realpath(request->path, NULL);
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(request->origin ? request->origin
                                    : is_input      ? "standard input"
                                    : whole         ? whole
                                                    : request->path));
    free(whole);
    return buf_take(&safe);
}

/* Takes the facts. */
static bool save_facts(const char *folder, cJSON *facts, struct error *error)
{
    char *path = mem_printf("%s/" RECORDING_FACTS, folder), *text = cJSON_Print(facts);
    bool saved = file_write(path, text, strlen(text), 0600, error);
    cJSON_free(text);
    cJSON_Delete(facts);
    free(path);
    return saved;
}

/* A lone pass file is kept under its name too, since that says which pass it is. */
static bool copy_streams(const struct session *session, const char *folder, struct copy_hashes *hashes,
                         struct error *error)
{
    size_t copied = 0;
    for (size_t at = 0; at < session->streams.count; at++) {
        const struct stream *stream = session->streams.items[at];
        const struct stream_identity *identity = &run_stream(session->run, stream->number)->identity;
        if (!stream_size(stream))
            continue;
        bool named =
            identity->name && (identity->role == STREAM_PASS_FILE || rules_file(session->rules, identity->name));
        char *path = named ? mem_printf("%s/" RECORDING_RUN_DIRECTORY "/%s", folder, file_base_name(identity->name))
                           : mem_printf("%s/" RECORDING_LOG, folder);
        hashes->written += named ? map_hash(slice_of(identity->name)) : 0;
        hashes->printed += named ? map_hash(slice_of(identity->name)) : 0;
        bool written = masked_copy_stream(stream, NULL, path, hashes, error);
        free(path);
        if (!written)
            return false;
        copied++;
    }
    return copied || error_set(error, STATUS_USAGE, "%s has no log or pass file to import. Open it as it is.",
                               session->identity.name);
}

static nanos date_of(const struct session *session, const struct import_request *request, const char *directory)
{
    struct stat file;
    const struct run *run = session->run;
    const char *named = run->info.run_dir ? file_base_name(run->info.run_dir) : directory;
    nanos date = run->first_time ? run->first_time : named ? pull_name_date(named) : 0;
    if (!date)
        date = request->date ? request->date : stat(request->path, &file) == 0 ? file.st_mtime * SECOND : clock_wall();
    return date;
}

static bool draft_of_session(const struct session *session, const struct import_request *request, const char *folder,
                             struct error *error)
{
    struct copy_hashes hashes = {FNV_START, FNV_START};
    if (!copy_streams(session, folder, &hashes, error))
        return false;
    char *origin = origin_of(request), fingerprint[17];
    const char *directory = session->identity.kind == SOURCE_DIRECTORY ? file_base_name(origin) : NULL;
    /* Two run directories may hold the very same figures, but are two runs. */
    hashes.written += directory && pull_name_date(directory) ? map_hash(slice_of(directory)) : 0;
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, hashes.written);
    cJSON *facts = cJSON_CreateObject();
    json_add_number(facts, "format", RECORDING_FORMAT);
    json_add_text(facts, "scope", "import");
    json_add_text(facts, "created", timestamp_format_seconds(date_of(session, request, directory)).text);
    json_add_text(facts, "imported_from", origin);
    json_add_text(facts, "name", file_base_name(origin));
    json_add_text(facts, "run_directory", directory);
    json_add_text(facts, FINGERPRINT, fingerprint);
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, hashes.printed);
    json_add_text(facts, PRINTED, fingerprint);
    free(origin);
    return save_facts(folder, facts, error);
}

static bool draft_of_files(struct loop *loop, const struct settings *settings, const struct import_request *request,
                           const char *folder, struct error *error)
{
    struct session *session = session_open(loop, settings, request->path, SESSION_KEEP_LINES, error);
    while (session && !session->finished)
        loop_turn(loop);
    if (session && session->error.status)
        *error = session->error;
    bool made = session && !session->error.status && draft_of_session(session, request, folder, error);
    session_close(session);
    return made;
}

/* ---- A draft of a recording ---- */

/* It must not steer this rftop: by passing for a Job in the cluster, by becoming the baseline, or by saying where files
 * are to be fetched from. */
static bool disown(const struct recording *theirs, const struct import_request *request, const char *folder,
                   struct error *error)
{
    struct recording copy = {.directory = (char *)folder};
    char *fingerprint = fingerprint_of(theirs), *origin = origin_of(request), tag[] = TAG_BASELINE;
    char *volumes = recording_path(&copy, RECORDING_VOLUMES);
    cJSON *facts = recording_load(folder, RECORDING_FACTS);
    bool disowned =
        facts || error_set(error, STATUS_USAGE, "its " RECORDING_FACTS " is a link. Copy the folder whole.");
    if (disowned) {
        json_set(facts, FINGERPRINT, cJSON_CreateString(fingerprint));
        json_set(facts, "imported_from", cJSON_CreateString(origin));
        while (json_at(facts, "job_uid") || json_at(facts, "pod_uid")) {
            cJSON_DeleteItemFromObjectCaseSensitive(facts, "job_uid");
            cJSON_DeleteItemFromObjectCaseSensitive(facts, "pod_uid");
        }
        unlink(volumes);
        disowned = save_facts(folder, facts, error) &&
                   recording_notes_apply(&copy, &(struct notes_edit){.remove = {(char *[]){tag}, 1}}, error);
    }
    free(volumes);
    free(origin);
    free(fingerprint);
    return disowned;
}

static bool draft_of_recording(const char *directory, const struct import_request *request, const char *folder,
                               struct error *error)
{
    struct recording *theirs = recording_open_named(directory, request->path, error);
    bool made = theirs && masked_copy_recording(theirs, folder, true, error) && disown(theirs, request, folder, error);
    recording_close(theirs);
    return made;
}

static bool draft_of_archive(const struct import_request *request, const char *folder, struct error *error)
{
    char *unpacked = file_temporary_directory(NULL, error);
    bool made = unpacked && recording_archive_unpack(request->path, unpacked, error) &&
                draft_of_recording(unpacked, request, folder, error);
    file_remove_tree(unpacked);
    free(unpacked);
    return made;
}

/* `parent` is where its folder is made, or NULL. */
static struct recording *make_draft(struct loop *loop, const struct settings *settings,
                                    const struct import_request *request, const char *parent, struct error *error)
{
    char *folder = file_temporary_directory(parent, error);
    bool made =
        folder && (recording_is_at(request->path)           ? draft_of_recording(request->path, request, folder, error)
                   : recording_archive_is_at(request->path) ? draft_of_archive(request, folder, error)
                                                            : draft_of_files(loop, settings, request, folder, error));
    struct recording *draft = made ? recording_open_path(folder, error) : NULL;
    if (!draft)
        file_remove_tree(folder);
    free(folder);
    return draft;
}

struct recording *import_draft(struct loop *loop, const struct settings *settings, const char *path,
                               struct error *error)
{
    return make_draft(loop, settings, &(struct import_request){path}, NULL, error);
}

/* ---- Adding it ---- */

static bool move_into_place(struct recording *draft, struct error *error)
{
    char *usual = recording_usual_id(draft);
    bool moved = false;
    for (int number = 1; !moved; number++) {
        free(draft->id);
        draft->id = number == 1 ? mem_strdup(usual) : mem_printf("%s-%d", usual, number);
        char *place = recording_directory(draft->id);
        moved = rename(draft->directory, place) == 0;
        int why = errno;
        free(place);
        if (!moved && why != EEXIST && why != ENOTEMPTY) {
            error_format(error, STATUS_FAILED, "cannot add run/%s: %s. Check the state directory.", draft->id,
                         strerror(why));
            break;
        }
    }
    free(usual);
    return moved;
}

/* The figures are those of the draft, and so what the ledger will show. */
static bool describe(struct importer *importer, const struct recording *draft, struct known_run *run,
                     struct error *error)
{
    struct session *session = session_open(importer->loop, importer->settings, draft->directory, 0, error);
    if (!session)
        return false;
    while (!session->finished)
        loop_turn(importer->loop);
    struct summary summary = summary_of(session->run, (struct job_facts){0});
    *run = known_run_of(draft, &summary);
    summary_free(&summary);
    session_close(session);
    return true;
}

const char *importer_add(struct importer *importer, const struct import_request *request, bool *added,
                         struct error *error)
{
    char *runs = recording_directory("");
    struct known_run run = {0};
    struct recording *draft = file_make_directories(runs, 0700, error)
                                  ? make_draft(importer->loop, importer->settings, request, runs, error)
                                  : NULL;
    bool described = draft && describe(importer, draft, &run, error);
    const char *id = described ? find_same(importer, draft, &run) : NULL;
    *added = described && !id && move_into_place(draft, error);
    if (*added) {
        mem_replace(&run.id, draft->id);
        id = run.id;
        remember(importer, draft, run);
    } else {
        free_known(&run);
        file_remove_tree(draft ? draft->directory : NULL);
    }
    recording_close(draft);
    free(runs);
    return id;
}
