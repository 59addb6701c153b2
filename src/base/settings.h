/* What the user asked for, from the config file and the global options. The command line owns the one instance,
 * which outlives everything that is given it. */
#ifndef RFTOP_BASE_SETTINGS_H
#define RFTOP_BASE_SETTINGS_H

#include "base/json.h"
#include "base/vec.h"

struct settings {
    const char *kubeconfig, *context, *namespace, *container; /* NULL unless given */
    const char *baseline, *theme;                             /* NULL unless given */
    const char *selector;  /* labels of the Jobs to attach to unasked, as in kubectl; NULL for all */
    const char *objective; /* the metric to judge runs by, perhaps with ":higher" or ":lower"; NULL for their own */
    const char *glyphs;    /* "auto", "braille", "blocks" or "ascii" */
    const char *graphics;  /* how to draw a video's frames: one of graphics_names, or NULL */
    bool mouse, no_tap;
    bool tap_only_ranks; /* tap a Job only once its spec or log shows ranks: for one that the user did not name */
    bool read_only;      /* everywhere; settings_read_only also knows about single contexts */
    double peak_tflops;  /* of one core; NAN unless given */
    double target_fps;
    strings formats; /* files of line rules, weakest first */

    /* The config file as a tree (yaml.h), never NULL. A module reads and checks its own section, such as "pull". */
    cJSON *config;
    char *config_path;
};

/* Whether writes and exec are forbidden in the named kubeconfig context. */
bool settings_read_only(const struct settings *settings, const char *context);

#endif
