/* Contact sheets as one image. */
#ifndef RFTOP_VIDEO_SHEET_H
#define RFTOP_VIDEO_SHEET_H

#include "video/survey.h"

/* Those tiles side by side, in a row of `columns` places. Empty if there are none. */
struct image sheet_strip(const struct tile *tiles, int count, int columns);
/* A strip for each of the run's videos, in order. One with no picture leaves its row black. */
struct image sheet_of_survey(const struct video_survey *survey);

#endif
