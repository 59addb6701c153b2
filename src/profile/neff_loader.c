#include "profile/neff_loader.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/neff_reader.h"
#include "profile/summary_reader.h"
#include "profile/system_trace.h"

enum { LONGEST_ID = 128, DEEPEST_FOLDER = 4, MOST_ENTRIES = 100000, TRACE_PIECE = 256 << 10 };

/* It has a descriptor, or else a place from which to open it when its turn comes. */
struct queued {
    enum profile_file kind;
    char *path, *place;
    int fd;
};

struct neff_loader {
    struct neff_profile *profile;
    VEC(struct queued) queue;
    size_t next;
    struct map seen;              /* paths that were added */
    struct map summaries, graphs; /* ids that were read */
    struct map folder_ids;        /* the first .neff in each folder, as an index into `queue` */
    VEC(struct queued) unnamed;   /* summaries that take their id from the .neff beside them */
    struct queued info, events;   /* of the one trace that is read */
    bool batch_ended;
    size_t captures, failed_captures;
    char *failed_capture;
    struct neff_reader *reader;
    struct system_trace *trace;
};

/* ---- Names ---- */

enum profile_file profile_file_kind(const char *path)
{
    static const char *const summaries[] = {"*/perneff_json/*.json", "*/summary_json/*.json", "*/pairs/*/summary.json",
                                            "*/pairs/*/summary.txt", "*/summary_text/*.txt",  "*/hotspots_*.txt"};
    const char *name = file_base_name(path);
    char *rooted = mem_printf("/%s", path);
    enum profile_file kind = name[0] == '.'                          ? PROFILE_NONE
                             : text_ends(name, ".neff")              ? PROFILE_NEFF
                             : text_equal(name, SYSTEM_TRACE_EVENTS) ? PROFILE_TRACE
                             : text_equal(name, SYSTEM_TRACE_INFO)   ? PROFILE_TRACE_INFO
                                                                     : PROFILE_NONE;
    for (size_t at = 0; at < COUNT_OF(summaries) && !kind && name[0] != '.'; at++)
        if (fnmatch(summaries[at], rooted, 0) == 0)
            kind = PROFILE_SUMMARY;
    free(rooted);
    return kind;
}

char *profile_file_id(const char *path)
{
    const char *name = file_base_name(path);
    name += text_starts(name, "hotspots_") ? strlen("hotspots_") : 0;
    const char *tags = strstr(name, "__"), *dot = strrchr(name, '.');
    size_t length = tags ? (size_t)(tags - name) : dot ? (size_t)(dot - name) : strlen(name);
    char *id = mem_strndup(name, MIN_OF(length, LONGEST_ID));
    for (char *at = id; *at; at++)
        if ((unsigned char)*at >= 0x80 || !(isalnum((unsigned char)*at) || strchr("+-.", *at)))
            *at = '_';
    if (*id && !text_equal(id, "summary"))
        return id;
    free(id);
    return NULL;
}

/* The part of a hash in a folder's name such as "rank04_6bd210aa__1MB", or an empty slice. */
static struct slice hash_in_folder(const char *path)
{
    const char *name = file_base_name(path), *folder = name - (name > path);
    while (folder > path && folder[-1] != '/')
        folder--;
    const char *hash = text_starts(folder, "rank") ? memchr(folder, '_', (size_t)(name - folder)) : NULL;
    return hash ? (struct slice){hash + 1, strcspn(hash + 1, "_/")} : (struct slice){0};
}

bool profile_file_is_of(const char *path, const char *id)
{
    char *own = profile_file_id(path);
    struct slice hash = hash_in_folder(path);
    /* A NEFF that only the trace names has the model's number, and its file has the core's after that. */
    bool is = own ? neff_ids_match(own, id) || (text_starts(own, id) && text_starts(own + strlen(id), "_vnc_"))
                  : hash.length && strncmp(id, hash.data, hash.length) == 0;
    free(own);
    return is;
}

static struct slice folder_of(const char *path)
{
    return (struct slice){path, (size_t)(file_base_name(path) - path)};
}

static double number_after(const char *name, const char *tag)
{
    const char *found = strstr(name, tag);
    if (!found)
        return NAN;
    found += strlen(tag);
    return slice_number((struct slice){found, strspn(found, "0123456789")});
}

/* ---- The queue ---- */

static void forget(struct queued *file)
{
    if (file->kind && file->fd >= 0)
        close(file->fd);
    free(file->path);
    free(file->place);
    *file = (struct queued){0};
}

/* One process's trace stands for all. The harmony bundle's is preferred, and both files must come from one folder. */
static void offer_trace(struct neff_loader *loader, struct queued file)
{
    struct queued *own = file.kind == PROFILE_TRACE ? &loader->events : &loader->info;
    const char *chosen = loader->events.kind ? loader->events.path : loader->info.path;
    struct slice folder = folder_of(file.path);
    bool beside =
        !chosen || (folder_of(chosen).length == folder.length && memcmp(chosen, folder.data, folder.length) == 0);
    bool better = !beside && strstr(file.path, "harmony_bundle/") && !strstr(chosen, "harmony_bundle/");
    if (loader->trace || loader->profile->traced || !(beside || better)) {
        forget(&file);
        return;
    }
    if (better) {
        forget(&loader->events);
        forget(&loader->info);
    }
    forget(own);
    *own = file;
}

static bool enqueue(struct neff_loader *loader, struct queued file)
{
    size_t before = loader->seen.count;
    if (before < MOST_ENTRIES)
        map_insert(&loader->seen, slice_of(file.path), 0);
    if (loader->seen.count == before) {
        forget(&file);
        return false;
    }
    char *id = profile_file_id(file.path);
    if (file.kind == PROFILE_NEFF)
        map_insert(&loader->folder_ids, folder_of(file.path), loader->queue.count);
    if (file.kind >= PROFILE_TRACE_INFO)
        offer_trace(loader, file);
    else if (file.kind == PROFILE_SUMMARY && !id)
        vec_push(&loader->unnamed, file);
    else
        vec_push(&loader->queue, file);
    free(id);
    return true;
}

void neff_loader_add(struct neff_loader *loader, enum profile_file kind, const char *path, int fd)
{
    enqueue(loader, (struct queued){kind, mem_strdup(path), NULL, fd});
}

struct walk {
    struct neff_loader *loader;
    size_t added, entries;
    bool all_json;
};

/* Only folders that are known to hold profiles are entered, so that opening a large directory stays quick. */
static bool may_hold_profiles(const char *path)
{
    static const char *const words[] = {"neff",    "harmony_bundle", "analysis", "summary_", "pairs",
                                        "profile", "results",        "upload",   "trace"};
    for (size_t at = 0; at < COUNT_OF(words); at++)
        if (strstr(path, words[at]))
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_FOLDER */
static void walk_directory(struct walk *walk, const char *directory, const char *prefix, int depth)
{
    strings names = {0};
    file_list(directory, &names, &(struct error){0});
    vec_each (name, &names) {
        if (++walk->entries > MOST_ENTRIES)
            break;
        struct stat status;
        char *place = mem_printf("%s/%s", directory, *name), *path = mem_printf("%s%s", prefix, *name);
        enum profile_file kind = profile_file_kind(path);
        if (!kind && (depth ? text_starts(*name, "summary.") && hash_in_folder(path).length
                            : walk->all_json && text_ends(*name, ".json") && !text_starts(*name, "trace")))
            kind = PROFILE_SUMMARY;
        bool worth_a_look = kind || may_hold_profiles(path) || text_starts(*name, "rank");
        mode_t type = worth_a_look && stat(place, &status) == 0 ? status.st_mode : 0;
        if (S_ISREG(type) && kind) {
            walk->added += enqueue(walk->loader, (struct queued){kind, mem_strdup(path), mem_strdup(place), -1});
        } else if (S_ISDIR(type) && depth < DEEPEST_FOLDER) {
            char *below = mem_printf("%s/", path);
            walk_directory(walk, place, below, depth + 1);
            free(below);
        }
        free(place);
        free(path);
    }
    strings_free(&names);
}

size_t neff_loader_add_directory(struct neff_loader *loader, const char *directory, bool all_json)
{
    struct walk walk = {loader, .all_json = all_json};
    walk_directory(&walk, directory, "", 0);
    return walk.added;
}

void neff_loader_end_batch(struct neff_loader *loader)
{
    vec_each (file, &loader->unnamed)
        vec_push(&loader->queue, *file);
    loader->unnamed.count = 0;
    loader->batch_ended = true;
}

/* ---- Reading ---- */

static bool open_file(struct neff_loader *loader, struct queued *file)
{
    if (file->fd < 0 && (file->fd = open(file->place, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) < 0)
        neff_profile_add_problem(loader->profile, "%s cannot be read: %s. Check its permissions.", file->place,
                                 strerror(errno));
    return file->fd >= 0;
}

/* Empty if the file is over the limit. */
static struct buf read_whole(int fd, size_t limit)
{
    struct buf bytes = {0};
    off_t size = lseek(fd, 0, SEEK_END);
    ssize_t got = size > 0 && (size_t)size <= limit ? pread(fd, buf_reserve(&bytes, (size_t)size), (size_t)size, 0) : 0;
    if (got > 0)
        buf_commit(&bytes, (size_t)got);
    return bytes;
}

/* Whether a file for this id is the first, and there is room for it. */
static bool is_first(struct neff_loader *loader, struct map *ids, const char *id)
{
    size_t before = ids->count;
    if (before > NEFF_MAX_FILES || (map_insert(ids, slice_of(id), 0), ids->count == before))
        return false;
    if (before == NEFF_MAX_FILES)
        neff_profile_add_problem(loader->profile, "Only the files of the first %d NEFFs were read.", NEFF_MAX_FILES);
    return before < NEFF_MAX_FILES;
}

static char *summary_id(const struct neff_loader *loader, const char *path)
{
    char *id = profile_file_id(path);
    const struct map_entry *beside = map_find(&loader->folder_ids, folder_of(path));
    struct slice hash = hash_in_folder(path);
    if (!id && beside)
        id = profile_file_id(loader->queue.items[beside->value].path);
    return id || !hash.length ? id : mem_strndup(hash.data, hash.length);
}

static void read_summary(struct neff_loader *loader, const struct queued *file)
{
    char *id = summary_id(loader, file->path);
    struct buf bytes = read_whole(file->fd, SUMMARY_MAX_BYTES);
    struct neff_summary *summary = summary_read(loader->profile, id, (struct slice){bytes.data, bytes.length});
    loader->captures++;
    if (!summary && !loader->failed_captures++)
        mem_replace(&loader->failed_capture, file_base_name(file->path));
    if (summary && is_first(loader, &loader->summaries, summary->id)) {
        summary->population = number_after(file_base_name(file->path), "__pop");
        summary->size_bytes = number_after(file_base_name(file->path), "__sz");
        vec_push(&loader->profile->summaries, summary);
        loader->profile->revision++;
    } else {
        neff_summary_free(summary);
    }
    buf_free(&bytes);
    free(id);
}

static void start_file(struct neff_loader *loader, struct queued *file)
{
    if (!open_file(loader, file))
        return;
    char *id = profile_file_id(file->path);
    if (file->kind == PROFILE_SUMMARY)
        read_summary(loader, file);
    if (file->kind == PROFILE_NEFF && is_first(loader, &loader->graphs, id ? id : "_"))
        loader->reader = neff_reader_new(loader->profile, id ? id : "_", file->fd);
    else
        close(file->fd);
    file->fd = -1;
    free(id);
}

static void end_graph(struct neff_loader *loader)
{
    vec_push(&loader->profile->graphs, neff_reader_finish(loader->reader));
    loader->profile->revision++;
    loader->reader = NULL;
}

static void finish_batch(struct neff_loader *loader)
{
    if (loader->failed_captures)
        neff_profile_add_problem(loader->profile,
                                 "%zu of %zu summary-json files, such as %s, had no readable total_time. Capture those "
                                 "NEFFs again.",
                                 loader->failed_captures, loader->captures, loader->failed_capture);
    loader->captures = loader->failed_captures = 0;
    loader->batch_ended = false;
    if (loader->info.kind && !loader->events.kind && !loader->profile->traced && !loader->profile->problems.count)
        neff_profile_add_problem(loader->profile, SYSTEM_TRACE_EVENTS " is missing, so calls cannot be counted.");
    if (!loader->events.kind)
        return;
    struct buf info = {0};
    if (loader->info.kind && open_file(loader, &loader->info))
        info = read_whole(loader->info.fd, SYSTEM_TRACE_MAX_INFO);
    if (open_file(loader, &loader->events) && lseek(loader->events.fd, 0, SEEK_SET) == 0)
        loader->trace = system_trace_new(loader->profile, (struct slice){info.data, info.length});
    if (!loader->trace)
        forget(&loader->events);
    buf_free(&info);
}

static void read_trace(struct neff_loader *loader)
{
    static char piece[TRACE_PIECE];
    ssize_t got = read(loader->events.fd, piece, sizeof piece);
    if (got > 0 && system_trace_feed(loader->trace, (struct slice){piece, (size_t)got}))
        return;
    system_trace_finish(loader->trace);
    loader->trace = NULL;
    forget(&loader->events);
}

bool neff_loader_busy(const struct neff_loader *loader)
{
    return loader && (loader->reader || loader->trace || loader->next < loader->queue.count || loader->batch_ended);
}

bool neff_loader_step(struct neff_loader *loader, nanos duration)
{
    for (nanos deadline = clock_steady() + duration; neff_loader_busy(loader) && clock_steady() < deadline;) {
        if (loader->reader) {
            if (!neff_reader_step(loader->reader))
                end_graph(loader);
        } else if (loader->next < loader->queue.count) {
            start_file(loader, &loader->queue.items[loader->next++]);
        } else if (loader->trace) {
            read_trace(loader);
        } else {
            finish_batch(loader);
        }
    }
    return neff_loader_busy(loader);
}

struct neff_loader *neff_loader_new(struct neff_profile *profile)
{
    struct neff_loader *loader = mem_alloc(sizeof *loader);
    loader->profile = profile;
    return loader;
}

void neff_loader_free(struct neff_loader *loader)
{
    if (!loader)
        return;
    if (loader->reader)
        end_graph(loader);
    if (loader->trace)
        system_trace_finish(loader->trace);
    neff_loader_end_batch(loader);
    vec_each (file, &loader->queue)
        forget(file);
    forget(&loader->info);
    forget(&loader->events);
    vec_free(&loader->queue);
    vec_free(&loader->unnamed);
    map_free(&loader->seen);
    map_free(&loader->summaries);
    map_free(&loader->graphs);
    map_free(&loader->folder_ids);
    free(loader->failed_capture);
    free(loader);
}
