#include "action/pull/ways.h"

#include <sys/stat.h>

#include "action/pull/helper.h"
#include "base/file.h"
#include "kube/aws_hints.h"
#include "s3/bucket.h"

enum pull_via way_via(enum way way)
{
    return way == WAY_POD ? PULL_POD : way == WAY_S3 ? PULL_S3 : PULL_MOUNT;
}

static bool find_sub_path(const struct origin *origin, const char **sub_path, struct error *error)
{
    *sub_path = origin->mount ? json_text(origin->mount, "subPath") : "";
    return *sub_path || error_set(error, STATUS_FAILED, "the mount's subPathExpr cannot be worked out");
}

static bool open_mount(struct loop *loop, const char *root, const char *sub_path, struct opened_way *opened)
{
    struct stat status;
    char *path = mem_printf("%s%s%s", root, *sub_path ? "/" : "", sub_path);
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        free(path);
        return false;
    }
    *opened = (struct opened_way){route_mount(loop, path), NULL, path};
    return true;
}

static bool open_named_mount(struct loop *loop, const struct origin *origin, const struct pull_options *options,
                             struct opened_way *opened, struct error *error)
{
    const char *sub_path;
    if (!options->mount || !find_sub_path(origin, &sub_path, error))
        return false;
    char *root = file_expand_home(options->mount);
    bool ok = open_mount(loop, root, sub_path, opened) ||
              error_set(error, STATUS_FAILED, "%s/%s is not a directory", root, sub_path);
    free(root);
    return ok;
}

static const char *host_path(const struct origin *origin)
{
    const char *path = json_text_or(origin->mount, "hostPath", json_text(origin->mount, "pv.hostPath.path"));
    return json_text_or(origin->mount, "pv.local.path", path);
}

static bool open_host_path(struct loop *loop, const struct origin *origin, struct opened_way *opened)
{
    const char *sub_path = json_text(origin->mount, "subPath");
    return host_path(origin) && sub_path && open_mount(loop, host_path(origin), sub_path, opened);
}

static bool find_bucket(const struct origin *origin, const struct pull_options *options, struct s3_bucket *bucket,
                        struct error *error)
{
    if (options->s3)
        return s3_bucket_parse(bucket, options->s3, error);
    if (json_at(origin->mount, "pv"))
        return s3_bucket_of_volume(bucket, json_at(origin->mount, "pv"), error);
    if (origin->mapping && !json_text(origin->mount, "claim"))
        return error_set(error, STATUS_FAILED,
                         "the volume is not known to be an S3 bucket; if it is, name it with --s3");
    if (!origin->mount && !origin->job_name && !origin->pod_name)
        return error_set(error, STATUS_FAILED, "the bucket is not known; name it with --s3 s3://BUCKET/PREFIX");
    return error_set(error, origin->mount ? STATUS_FAILED : origin->unknown.status,
                     "the bucket is not known (%s); name it with --s3 s3://BUCKET/PREFIX",
                     json_text_or(origin->mount, "problem", origin->unknown.message));
}

static bool open_s3(struct loop *loop, const struct origin *origin, const struct pull_options *options,
                    struct opened_way *opened, struct error *error)
{
    struct s3_bucket bucket = {0};
    const char *sub_path;
    if (!find_bucket(origin, options, &bucket, error) || !find_sub_path(origin, &sub_path, error)) {
        s3_bucket_free(&bucket);
        return false;
    }
    char *prefix = mem_printf("%s%s%s", bucket.prefix, sub_path, !*sub_path || text_ends(sub_path, "/") ? "" : "/");
    free(bucket.prefix);
    bucket.prefix = prefix;
    *opened = (struct opened_way){.place = mem_printf("s3://%s/%s", bucket.name, prefix)};
    const char *profile = origin->kube ? kube_plugin_env(origin->kube, "AWS_PROFILE") : NULL;
    char *region = origin->kube ? kube_aws_region(origin->kube) : NULL;
    s3_bucket_guess_from_profile(&bucket, profile);
    s3_bucket_guess_region(&bucket, region);
    free(region);
    opened->route = route_s3(loop, &bucket, profile, options->parallel);
    return true;
}

static bool open_pod(const struct origin *origin, const struct pull_options *options, struct opened_way *opened,
                     struct error *error)
{
    const char *claim = json_text(origin->mount, "claim"), *sub_path;
    if (origin->kube && kube_read_only(origin->kube))
        return error_set(error, STATUS_FAILED, "read-only allows no pod to be created, and no exec");
    if (origin->mapping && !origin->mount)
        return error_set(error, STATUS_FAILED, "the directory is on no claim of the Job");
    if (!origin->kube || origin->unreachable || !origin->pod || !origin->mount) {
        *error = origin->unknown;
        return false;
    }
    if (!claim)
        return error_set(error, STATUS_FAILED, "the volume is not a claim, but of type %s",
                         json_text_or(origin->mount, "type", "hostPath"));
    if (!find_sub_path(origin, &sub_path, error))
        return false;
    *opened = (struct opened_way){.helper = helper_new(origin, options), .place = mem_printf("claim %s", claim)};
    opened->route = route_pod(opened->helper, options->parallel);
    return true;
}

bool way_open(enum way way, struct loop *loop, const struct origin *origin, const struct pull_options *options,
              struct opened_way *opened, struct error *error)
{
    switch (way) {
    case WAY_NAMED_MOUNT:
        return open_named_mount(loop, origin, options, opened, error);
    case WAY_SAME_PATH:
        return !options->mount && open_mount(loop, origin->mount_path, "", opened);
    case WAY_HOST_PATH:
        return !options->mount && (open_host_path(loop, origin, opened) ||
                                   error_set(error, STATUS_FAILED,
                                             "the volume is not mounted here; if it is, say where with --mount DIR"));
    case WAY_S3:
        return open_s3(loop, origin, options, opened, error);
    default:
        return open_pod(origin, options, opened, error);
    }
}
