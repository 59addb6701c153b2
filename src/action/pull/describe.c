#include "action/pull/describe.h"

#include <math.h>

#include "action/pull/helper.h"
#include "base/units.h"

#define NAMES_SHOWN 5

static const char *const route_names[] = {
    [PULL_MOUNT] = "a local mount", [PULL_S3] = "S3", [PULL_POD] = "a helper pod"};

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_name(struct buf *out, const char *name)
{
    text_add_safe(out, name, strlen(name));
}

const char *pull_describe_unnamed(const struct pull *pull)
{
    return pull->run_going ? "the run is still going, and has not named its run directory yet"
                           : "the log names no run directory: the run died, or the log stops, before it archived";
}

struct timestamp_text pull_describe_date(nanos date)
{
    struct timestamp_text stamp = timestamp_format_seconds(date), text;
    snprintf(text.text, sizeof text.text, "%-10.10s %-8.8s", date ? stamp.text : "-", date ? stamp.text + 11 : "");
    return text;
}

static void add_passed_over(const struct pull *pull, enum pull_via before, struct buf *out)
{
    for (enum pull_via via = PULL_MOUNT; via < before && via <= PULL_POD; via++)
        if (pull->passed_over[via].status)
            buf_printf(out, "\n  not %s: %s", route_names[via], pull->passed_over[via].message);
}

void pull_describe_route(const struct pull *pull, struct buf *out)
{
    static const char *const reasons[] = {[PULL_MOUNT] = "the volume is mounted here",
                                          [PULL_S3] = "the volume is a bucket that you can read",
                                          [PULL_POD] = "no direct route is open"};
    buf_printf(out, "via %s (%s): %s", route_names[pull->via], pull->way.place,
               pull->options->via == PULL_AUTO ? reasons[pull->via] : "as asked");
    add_passed_over(pull, pull->via, out);
}

void pull_explain_no_route(const struct pull *pull, struct error *error)
{
    enum pull_via asked = pull->options->via;
    struct buf reasons = {0};
    if (asked != PULL_AUTO) {
        error_format(error, pull->passed_over[asked].status, "cannot pull via %s: %s", route_names[asked],
                     pull->passed_over[asked].message);
        return;
    }
    add_passed_over(pull, PULL_POD + 1, &reasons);
    error_format(error, pull->passed_over[PULL_POD].status, "no route reaches %s%s",
                 pull->run_dir ? pull->run_dir : "the run directories", buf_text(&reasons));
    buf_free(&reasons);
}

static double describe_copying(const struct pull *pull, struct buf *out)
{
    const struct transfer_totals *totals = &pull->totals;
    const char *trouble = transfer_trouble(pull->transfer);
    double left = (double)(totals->bytes - totals->bytes_done);
    buf_printf(out, "%zu/%zu files, %s of %s", totals->pulled + totals->present, totals->wanted,
               units_bytes((double)totals->bytes_done).text, units_bytes((double)totals->bytes).text);
    if (trouble)
        buf_printf(out, ", retrying: %s", trouble);
    else if (left == 0)
        buf_add_text(out, ", verifying");
    else if (pull->rate > 0)
        buf_printf(out, ", %s/s, %s left", units_bytes(pull->rate).text, units_duration(ceil(left / pull->rate)).text);
    return totals->bytes ? (double)totals->bytes_done / (double)totals->bytes : NAN;
}

double pull_describe_progress(const struct pull *pull, struct buf *out)
{
    const char *waiting = pull->way.helper ? helper_waiting(pull->way.helper) : NULL;
    if (pull->state == PULL_COPYING)
        return describe_copying(pull, out);
    if (pull->state == PULL_PICKING || pull->state == PULL_CHOOSING)
        buf_add_text(out, "waiting for your choice");
    else if (pull->state >= PULL_CLEANING)
        buf_add_text(out, pull->way.helper ? "removing the helper pod" : "finishing");
    else if (waiting)
        buf_printf(out, "waiting for the helper pod: %s", waiting);
    else if (pull->way.route)
        buf_printf(out, "listing %s", pull->way.place);
    else
        buf_add_text(out, "looking up the Job's volume");
    return NAN;
}

static void add_pulled(const struct pull *pull, struct buf *out)
{
    const struct transfer_totals *totals = &pull->totals;
    double seconds = (double)pull->copy_time / (double)SECOND;
    buf_printf(out, "Pulled %zu file%s into %s", totals->pulled, plural(totals->pulled), pull->destination);
    if (totals->received)
        buf_printf(out, ": %s in %s, %s/s", units_bytes((double)totals->received).text, units_duration(seconds).text,
                   units_bytes((double)totals->received / seconds).text);
    buf_add_text(out, ".\n");
    if (totals->checksummed && totals->checksummed < totals->pulled)
        buf_printf(out, "Verified by size, and %zu of them by checksum.\n", totals->checksummed);
    else if (totals->pulled)
        buf_printf(out, "Verified by size%s.\n", totals->checksummed ? " and checksum" : "");
    if (totals->present)
        buf_printf(out, "Skipped %zu file%s already there.\n", totals->present, plural(totals->present));
    if (totals->replaced)
        buf_printf(out, "Replaced %zu file%s whose size or time differed.\n", totals->replaced,
                   plural(totals->replaced));
}

static void add_left_out(const struct pull *pull, struct buf *out)
{
    size_t count = 0;
    double bytes = 0;
    const struct pull_file *largest = NULL;
    vec_each (file, &pull->files)
        if (!file->wanted) {
            count++;
            bytes += (double)file->size;
            largest = largest && largest->size >= file->size ? largest : file;
        }
    if (!largest)
        return;
    buf_printf(out, "Left out %zu file%s, %s%s", count, plural(count), units_bytes(bytes).text,
               count > 1 ? ", the largest being " : ": ");
    add_name(out, largest->path);
    buf_add_text(out, pull->options->only.count ? ".\n" : " (--all takes everything).\n");
}

static void add_not_pulled(struct buf *out, size_t *count, const char *path, const char *why)
{
    if (++*count > NAMES_SHOWN)
        return;
    buf_add_text(out, "Not pulled: ");
    add_name(out, path);
    buf_printf(out, ": %s\n", why);
}

void pull_describe_result(const struct pull *pull, struct buf *out)
{
    size_t count = 0;
    if (!pull->copy_start)
        return;
    add_pulled(pull, out);
    add_left_out(pull, out);
    vec_each (file, &pull->files)
        if (file->state == FILE_FAILED)
            add_not_pulled(out, &count, file->path, file->problem);
    vec_each (path, &pull->refused)
        add_not_pulled(out, &count, *path, "it is a link or special file, or its name is not a safe one");
    if (count > NAMES_SHOWN)
        buf_printf(out, "Not pulled: %zu more.\n", count - NAMES_SHOWN);
    if (pull->bundle_judged)
        buf_printf(out, "%s\n",
                   pull->bundle_problem
                       ? pull->bundle_problem
                       : "harmony_bundle/ is fit to upload: trace_info.pb is there, and no trace.json.");
}

bool pull_describe_leftover(const struct pull *pull, struct buf *out)
{
    const char *pod = pull->way.helper ? helper_leftover(pull->way.helper) : NULL;
    if (pod)
        buf_printf(out,
                   "the helper pod could not be removed. It stops by itself within %s; to remove it now: "
                   "kubectl --context %s -n %s delete pod %s",
                   units_duration((double)pull->options->deadline / (double)SECOND).text,
                   kube_context(pull->origin.kube), kube_namespace(pull->origin.kube), pod);
    return pod != NULL;
}
