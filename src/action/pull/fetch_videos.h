/* Where a run's videos are on this machine, and which files to fetch if they are not. */
#ifndef RFTOP_ACTION_PULL_FETCH_VIDEOS_H
#define RFTOP_ACTION_PULL_FETCH_VIDEOS_H

#include "action/pull/transfer.h"
#include "session/session.h"

/* The source itself, or where fetched ones are kept. The caller frees its path, which is NULL if there is no session or
 * it has none at hand. */
struct video_place session_video_place(const struct session *session);
/* Whether its videos would come from the run directory that its log names. */
bool session_can_fetch_videos(const struct session *session);
/* Whether a fetch of all of them has ended well, so that another would be wasted. */
bool session_videos_are_kept(const struct session *session);
void session_mark_videos_kept(const struct session *session);
/* A fetch's `choose`. It needs no context. */
void fetch_choose_videos(void *context, pull_files *files);

#endif
