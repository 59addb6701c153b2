#include "cli/sources.h"

#include <unistd.h>

#include "source/open.h"
#include "source/pod/catch_up.h"
#include "store/index/catalog_query.h"
#include "store/recording.h"

/* What follows the prefix, unless the SOURCE lacks it or is a path that exists. */
static const char *name_after(const char *source, const char *prefix)
{
    return source && text_starts(source, prefix) && access(source, F_OK) != 0 ? source + strlen(prefix) : NULL;
}

/* Returns false if the cluster cannot be asked, which is no reason to stop: a recording opens without it. */
static bool catch_up(struct invocation *invocation, const char *id)
{
    struct error error = {0};
    if (!catch_up_recording(invocation->loop, &invocation->settings, id, &error))
        cli_say("%s", error.message);
    return !error.status;
}

static void resolve(struct invocation *invocation, const char **source, strings *kept)
{
    const char *name = name_after(*source, "run/");
    char *id = name ? recording_find_id(name, &(struct error){0}) : NULL;
    struct recording *found = id ? recording_open(id, &(struct error){0}) : NULL;
    if (found && text_equal(found->run_directory, name)) /* the ledger may list a recording of its Job instead */
        mem_replace(&id, NULL);
    recording_close(found);
    if (name && !id) {
        struct catalog *catalog = catalog_load(invocation->loop, &invocation->settings);
        vec_each (entry, &catalog->entries)
            if (!id && text_equal(entry->run_directory, name))
                id = mem_strdup(entry->recording);
        catalog_close(catalog);
        if (id) {
            vec_push(kept, mem_printf("run/%s", id));
            *source = kept->items[kept->count - 1];
        }
    }
    if (id)
        catch_up(invocation, id);
    free(id);
}

void sources_resolve(struct invocation *invocation, strings *kept)
{
    const struct command *command = invocation->command;
    /* Past the first, the arguments of most commands are not SOURCEs: a note's text, or a file to write. */
    bool all = command->most_arguments == ANY_NUMBER || text_starts(command->arguments, "BASE");
    if (!command->summary)
        return; /* completion must answer at once */
    for (size_t at = 0; at < invocation->arguments.count && (all || at == 0); at++)
        resolve(invocation, &invocation->arguments.items[at], kept);
    resolve(invocation, &invocation->settings.baseline, kept);
}

bool sources_expand(struct invocation *invocation, const char *source, strings *sources, struct error *error)
{
    const char *sweep = name_after(source, "sweep/");
    size_t before = sources->count;
    if (!sweep) {
        strings_add(sources, source);
        return true;
    }
    struct catalog *catalog =
        catalog_open(invocation->loop, &invocation->settings, CATALOG_NO_CLUSTER | CATALOG_NAMES_ONLY, NULL, NULL);
    for (size_t at = catalog->entries.count; at-- > 0;)
        if (text_equal(catalog->entries.items[at].sweep, sweep))
            strings_add(sources, catalog->entries.items[at].source);
    catalog_close(catalog);
    for (size_t at = before; at < sources->count && catch_up(invocation, sources->items[at] + strlen("run/")); at++)
        continue;
    return sources->count > before ||
           error_set(error, STATUS_USAGE,
                     "no run of %s is recorded here. `rftop runs --where 'sweep=*'` lists those that are.", source);
}

struct catalog *sources_catalog(struct invocation *invocation)
{
    struct catalog *catalog = catalog_open(invocation->loop, &invocation->settings, 0, NULL, NULL);
    strings behind = {0};
    while (!catalog->listed)
        loop_turn(invocation->loop);
    vec_each (entry, &catalog->entries)
        if (entry->in_cluster && entry->recording && catch_up_is_needed(entry->recording))
            strings_add(&behind, entry->recording);
    if (behind.count) {
        /* The first stays open meanwhile, so that its credentials serve them all. */
        struct catalog *outdated = catalog;
        vec_each (id, &behind)
            catch_up(invocation, *id);
        catalog = catalog_open(invocation->loop, &invocation->settings, 0, NULL, NULL);
        catalog_close(outdated);
    }
    strings_free(&behind);
    while (!catalog->complete)
        loop_turn(invocation->loop);
    return catalog;
}

bool sources_is_local(const char *source)
{
    static const char *const prefixes[] = {"job/", "jobs/", "job.batch/", "pod/", "pods/", "run/", "sweep/"};
    for (size_t at = 0; at < COUNT_OF(prefixes); at++)
        if (name_after(source, prefixes[at]))
            return false;
    return true;
}

char *sources_recording(struct invocation *invocation, const char *source, struct error *error)
{
    const char *name = name_after(source, "run/");
    if (name)
        return recording_find_id(name, error);
    /* A Job that has printed nothing yet cannot be reported on, but has a recording all the same. */
    struct session *session = session_open(invocation->loop, &invocation->settings, source, 0, error);
    while (session && session->identity.kind == SOURCE_POD && !session->finished)
        loop_turn(invocation->loop);
    char *id = session ? mem_strdup(session->identity.recording) : NULL;
    if (session && !id && session->identity.kind == SOURCE_POD && session->error.status)
        *error = session->error;
    else if (session && !id)
        error_format(error, STATUS_USAGE, "%s is not in the ledger. `rftop import` adds it, and prints its run/ID.",
                     source);
    session_close(session);
    return id;
}

struct repeats sources_repeats(struct invocation *invocation)
{
    struct catalog *catalog = catalog_load(invocation->loop, &invocation->settings);
    struct repeats repeats = catalog_repeats(catalog);
    catalog_close(catalog);
    return repeats;
}
