/* A saved log of several pods or containers, as stern or `kubectl logs --prefix` writes it. Each container's lines are
 * a part, which is folded as a stream of its own. Kubernetes is not there to ask, so which container is the benchmark's
 * and which pod replaced which are told from the names and the lines. */
#include "fold/fold_state.h"

enum { SUFFIX = 6 }; /* "-x7k2p" */

/* The length of a pod's name without what is generated. */
static size_t stem_length(const char *pod)
{
    size_t length = strlen(pod);
    return length > SUFFIX && pod[length - SUFFIX] == '-' ? length - SUFFIX : length;
}

static bool same_stem(const char *a, const char *b)
{
    return stem_length(a) == stem_length(b) && memcmp(a, b, stem_length(a)) == 0;
}

/* The number in "JOB-INDEX-x7k2p", or -1. A Job's own name may end in a number, but that is seldom a small one. */
static int index_in_name(const char *pod)
{
    enum { MOST_DIGITS = 3 };
    size_t end = stem_length(pod), start = end;
    while (start && pod[start - 1] >= '0' && pod[start - 1] <= '9')
        start--;
    bool is_index = start > 1 && start < end && end - start <= MOST_DIGITS && pod[start - 1] == '-';
    return is_index ? (int)slice_number((struct slice){pod + start, end - start}) : -1;
}

/* Whether the Job made the one pod in place of the other. Pods with no index may also run side by side. */
static bool took_over(const struct fold_stream *later, const struct fold_stream *earlier)
{
    if (!earlier->identity.pod || earlier->identity.pod == later->identity.pod ||
        !same_stem(earlier->identity.pod, later->identity.pod))
        return false;
    if (!later->first_time || !earlier->first_time)
        return later->identity.indexed && later->number > earlier->number;
    return later->first_time > (later->identity.indexed ? earlier->first_time : earlier->last_time);
}

static void replace_if_taken_over(struct fold *fold, const struct fold_stream *later, const struct fold_stream *earlier)
{
    /* One that got to its end is one of several completions, or another run. */
    if (took_over(later, earlier) && !run_stream(fold->run, earlier->number)->done &&
        is_benchmark_log(&later->identity) && is_benchmark_log(&earlier->identity))
        fold_replace_pod(fold, earlier->identity.pod, later->first_time);
}

void fold_find_replaced_parts(struct fold *fold)
{
    vec_each (later, &fold->parts)
        vec_each (earlier, &fold->parts)
            replace_if_taken_over(fold, *later, *earlier);
}

static bool runs_benchmark(const struct fold *fold, const char *container)
{
    vec_each (part, &fold->parts)
        if ((*part)->measures && (*part)->identity.container == container)
            return true;
    return false;
}

/* A container is a sidecar if its pod has another, of a name that runs the benchmark there or in another pod. */
static void find_sidecars(struct fold *fold, const struct fold_stream *benchmark)
{
    vec_each (entry, &fold->parts) {
        struct fold_stream *part = *entry;
        if (part->identity.pod == benchmark->identity.pod && !runs_benchmark(fold, part->identity.container)) {
            part->identity.container_role = CONTAINER_SIDECAR;
            fold->run->stream_table.items[part->number].identity.container_role = CONTAINER_SIDECAR;
        }
    }
}

void fold_part_measures(struct fold *fold)
{
    fold->stream->measures = true;
    vec_each (part, &fold->parts)
        if ((*part)->identity.container == fold->stream->identity.container)
            find_sidecars(fold, *part);
    fold_update_done(fold);
}

static struct fold_stream *add_part(struct fold *fold, const struct unwrapper *unwrapper, nanos time)
{
    size_t number = fold->parts.count ? fold_new_stream(fold) : RUN_FIRST_LOG;
    struct fold_stream *part = fold->streams.items[number];
    int index = index_in_name(unwrapper->pod);
    fold->run->stream_table.items[number].stored_in = RUN_FIRST_LOG;
    fold_set_identity(fold, number,
                      (struct stream_identity){.pod = unwrapper->pod,
                                               .container = *unwrapper->container ? unwrapper->container : NULL,
                                               .indexed = index >= 0,
                                               .index = MAX_OF(index, 0)});
    part->first_time = part->last_time = time;
    vec_push(&fold->parts, part);
    vec_each (other, &fold->parts)
        if ((*other)->identity.pod == part->identity.pod && runs_benchmark(fold, (*other)->identity.container))
            find_sidecars(fold, *other);
    vec_each (earlier, &fold->parts)
        if (part->identity.indexed) /* with no index, only the whole log shows that the other had ended */
            replace_if_taken_over(fold, part, *earlier);
    return part;
}

static void note_change(struct fold *fold)
{
    struct run *run = fold->run;
    size_t count = run->part_changes.count;
    if (fold->parts.count > 1 && count < RUN_MAX_PART_CHANGES)
        vec_push(&run->part_changes,
                 (struct part_change){run_stream(run, RUN_FIRST_LOG)->lines,
                                      count + 1 < RUN_MAX_PART_CHANGES ? (uint32_t)fold->part->number : UINT32_MAX});
}

void fold_change_part(struct fold *fold, nanos time)
{
    struct fold_stream *log = fold->streams.items[RUN_FIRST_LOG];
    char key[sizeof log->unwrapper.pod + sizeof log->unwrapper.container];
    size_t pod = strlen(log->unwrapper.pod) + 1, container = strlen(log->unwrapper.container);
    log->unwrapper.writer_changed = false;
    if (log->identity.pod && !fold->parts.count) /* a pod's own log may quote others' */
        return;
    memcpy(key, log->unwrapper.pod, pod);
    memcpy(key + pod, log->unwrapper.container, container);
    const struct map_entry *known = map_find(&fold->part_names, (struct slice){key, pod + container});
    if (!known && !fold_has_room(fold, LIMIT_PARTS, fold->parts.count))
        return;
    if (!known) {
        fold_place_lines(fold, RUN_FIRST_LOG);
        known = map_insert(&fold->part_names, (struct slice){key, pod + container},
                           add_part(fold, &log->unwrapper, time)->number);
    }
    fold->part = fold->streams.items[known->value];
    note_change(fold);
}
