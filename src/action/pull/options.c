#include "action/pull/options.h"

#include "action/pull/names.h"
#include "base/yaml.h"
#include "s3/bucket.h"

#define DAY_SECONDS 86400

const char *const pull_via_names[] = {"auto", "mount", "s3", "pod", NULL};

static const char *const keys[] = {"via",  "mount", "s3",       "mount-path",       "image",         "into",
                                   "runs", "skip",  "parallel", "deadline-seconds", "retry-seconds", NULL};
static const char *const default_runs[] = {"rolling-forcing/runs", "rolling_forcing/runs", NULL};
static const char *const default_skip[] = {"trace.json.gz",    "rf_results.tar.gz", "/trace.json", "/pixels/",
                                           "/perneff_traces/", "/hbm_debug/",       NULL};

struct section {
    const char *path;
    const cJSON *mapping;
    struct error *error;
};

static bool read_text(const struct section *section, const char *key, const char **into)
{
    const cJSON *value = json_at(section->mapping, key);
    if (value && !*json_text_or(value, "", ""))
        return yaml_mistake(section->error, section->path, value, "%s must be text, and not empty", key);
    *into = json_text_or(value, "", *into);
    return true;
}

static bool read_whole(const struct section *section, const char *key, int least, int most, int *into)
{
    const cJSON *value = json_at(section->mapping, key);
    double number = json_number(value, "");
    if (value && !(number >= least && number <= most && number == (int)number))
        return yaml_mistake(section->error, section->path, value, "%s must be a whole number from %d to %d", key, least,
                            most);
    if (value)
        *into = (int)number;
    return true;
}

static bool read_list(const struct section *section, const char *key, const char *const *defaults, strings *into)
{
    const cJSON *list = json_at(section->mapping, key), *item;
    if (list && (!cJSON_IsArray(list) || (!list->child && defaults == default_runs)))
        return yaml_mistake(section->error, section->path, list, "%s must be a list, such as [%s]", key, defaults[0]);
    for (; !list && *defaults; defaults++)
        strings_add(into, *defaults);
    cJSON_ArrayForEach (item, list) {
        if (!cJSON_IsString(item))
            return yaml_mistake(section->error, section->path, item, "each of %s must be text; quote it", key);
        strings_add(into, item->valuestring);
    }
    return true;
}

static bool check_places(const struct section *section, const struct pull_options *options)
{
    struct s3_bucket bucket = {0};
    struct error wrong;
    bool bucket_ok = !options->s3 || s3_bucket_parse(&bucket, options->s3, &wrong);
    s3_bucket_free(&bucket);
    if (!bucket_ok)
        return yaml_mistake(section->error, section->path, json_at(section->mapping, "s3"), "%s", wrong.message);
    if (options->mount_path && options->mount_path[0] != '/')
        return yaml_mistake(section->error, section->path, json_at(section->mapping, "mount-path"),
                            "mount-path must be absolute, such as /var/mdl");
    return true;
}

bool pull_options_load(struct pull_options *options, const struct settings *settings, struct error *error)
{
    const cJSON *mapping = json_at(settings->config, "pull"), *via = json_at(mapping, "via");
    struct section section = {settings->config_path, mapping, error};
    int route = PULL_AUTO, parallel = 8, deadline = 1800, patience = 300;
    *options = (struct pull_options){.image = "busybox:stable"};
    if ((mapping && !cJSON_IsNull(mapping) && !yaml_check_keys(section.path, mapping, keys, error)) ||
        (via && (route = yaml_choice(section.path, via, pull_via_names, error)) < 0) ||
        !read_text(&section, "mount", &options->mount) || !read_text(&section, "s3", &options->s3) ||
        !read_text(&section, "mount-path", &options->mount_path) || !read_text(&section, "image", &options->image) ||
        !read_text(&section, "into", &options->into) || !read_list(&section, "runs", default_runs, &options->runs) ||
        !read_list(&section, "skip", default_skip, &options->skip) ||
        !read_whole(&section, "parallel", 1, PULL_MAX_PARALLEL, &parallel) ||
        !read_whole(&section, "deadline-seconds", 1, DAY_SECONDS, &deadline) ||
        !read_whole(&section, "retry-seconds", 0, DAY_SECONDS, &patience))
        return false;
    options->via = (enum pull_via)route;
    options->parallel = (size_t)parallel;
    options->deadline = deadline * SECOND;
    options->patience = patience * SECOND;
    return check_places(&section, options);
}

void pull_options_free(struct pull_options *options)
{
    strings_free(&options->runs);
    strings_free(&options->skip);
    strings_free(&options->only);
}

bool pull_options_select(const struct pull_options *options, const char *path)
{
    if (options->only.count)
        return pull_name_matches_any(&options->only, path);
    return options->all || !pull_name_matches_any(&options->skip, path);
}
