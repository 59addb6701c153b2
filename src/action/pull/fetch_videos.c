#include "action/pull/fetch_videos.h"

#include <unistd.h>

#include "base/file.h"
#include "session/profile_files.h"
#include "video/video_files.h"

struct video_place session_video_place(const struct session *session)
{
    if (session && session->identity.videos)
        return (struct video_place){mem_strdup(session->identity.videos), &session->identity.packed_videos};
    char *kept = session ? session_kept_directory(session) : NULL;
    if (video_files_exist(kept))
        return (struct video_place){kept};
    free(kept);
    return (struct video_place){0};
}

bool session_can_fetch_videos(const struct session *session)
{
    return !session->identity.videos && session->run->info.run_dir;
}

static char *mark_path(const struct session *session)
{
    char *kept = session_kept_directory(session), *path = mem_printf("%s/.all-videos", kept);
    free(kept);
    return path;
}

bool session_videos_are_kept(const struct session *session)
{
    char *mark = mark_path(session), *place = session_video_place(session).path;
    bool kept = place && access(mark, F_OK) == 0;
    free(mark);
    free(place);
    return kept;
}

void session_mark_videos_kept(const struct session *session)
{
    char *mark = mark_path(session);
    file_write(mark, "", 0, 0600, &(struct error){0});
    free(mark);
}

/* One over the limit, so that the survey can tell that there are more. */
void fetch_choose_videos(void *context, pull_files *files)
{
    size_t chosen = 0;
    (void)context;
    vec_each (file, files)
        file->wanted = video_container(file->path) && chosen++ <= VIDEO_MAX_FILES;
}
