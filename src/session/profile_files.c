#include "session/profile_files.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"

struct neff_loader *session_profile_loader(struct session *session)
{
    if (!session->profile_loader) {
        session->run->neff_profile = mem_alloc(sizeof *session->run->neff_profile);
        session->profile_loader = neff_loader_new(session->run->neff_profile);
    }
    return session->profile_loader;
}

/* The directory's path is the log's word, so only its hash is used. Some Jobs write every run to one directory, so the
 * time of the last phase tells their runs apart; the first line's would not outlive a rotated log. */
char *session_kept_directory(const struct session *session)
{
    const struct run *run = session->run;
    if (!run->info.run_dir)
        return NULL;
    nanos time = run->phases.count ? run->phases.items[run->phases.count - 1].time : run->first_time;
    char *name = mem_printf("files/%016" PRIx64 "-%" PRId64, map_hash(slice_of(run->info.run_dir)), time / SECOND);
    char *path = file_state_path(name);
    free(name);
    return path;
}

bool session_add_kept_files(struct session *session)
{
    char *directory = session_kept_directory(session);
    bool any = directory && access(directory, F_OK) == 0 &&
               neff_loader_add_directory(session_profile_loader(session), directory, false);
    if (any)
        neff_loader_end_batch(session->profile_loader);
    free(directory);
    return any;
}

bool session_read_profile_files(struct session *session, nanos duration)
{
    if (!neff_loader_busy(session->profile_loader))
        return session->source_ended && !session->finished && session_add_kept_files(session);
    unsigned long before = session->run->neff_profile->revision;
    neff_loader_step(session->profile_loader, duration);
    session->revision += session->run->neff_profile->revision != before;
    return true;
}
