/* Measuring runs' videos for a command, and the gates on their quality. */
#ifndef RFTOP_CLI_VIDEOS_H
#define RFTOP_CLI_VIDEOS_H

#include "cli/command.h"
#include "session/session.h"
#include "video/survey.h"

/* clang-format off */
#define VIDEO_GATE_OPTIONS \
    {"min-psnr", 0, "DB", NULL, "exit 1 if a video is further from the baseline's"}, \
    {"max-blur", 0, "PERCENT", NULL, "exit 1 if a video's sharpness fell by more"}
/* clang-format on */

struct video_gates {
    double least_psnr_db, most_blur_percent; /* NAN unless given */
    bool any;
};
bool video_gates_read(const struct invocation *invocation, struct video_gates *gates, struct error *error);
/* Says each miss. What could not be compared is one, and so is a NULL survey. */
bool video_gates_met(const struct video_gates *gates, const struct video_survey *survey);

/* Fetches those that are not at hand yet, unless --no-fetch was given. */
void videos_fetch(const struct invocation *invocation, const struct session *session);
/* Measures the videos at hand, and waits. NULL if the run has none, or the baseline (which may be NULL) has none. */
struct video_survey *videos_measure(const struct invocation *invocation, const struct session *session,
                                    const struct session *baseline);

#endif
