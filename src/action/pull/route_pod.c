/* The volume through shells in the helper pod, which run helper.sh.in. Small files go in batches, since a process for
 * each would cost more than its bytes. */
#include <inttypes.h>

#include "action/pull/helper.h"
#include "action/pull/route.h"
#include "base/embedded.h"
#include "kube/exec.h"

#define MAX_SHELLS 4
#define BATCH_FILES 200
#define BATCH_BYTES ((uint64_t)16 << 20)
#define BATCH_COMMAND ((size_t)32 << 10)
#define MAX_TEXT ((size_t)256 << 10)
#define STALL_CHECK (15 * SECOND)
#define STALL_CHECKS 4
#define RECORD_END "//\n"
#define MD5_DIGITS 32

enum { EXIT_CHANGED = 65, EXIT_UNREADABLE = 66, EXIT_NO_TOOL = 127 };

struct shell {
    struct pod_route *route;
    struct kube_exec *exec;
    bool listing;
    VEC(struct pull_file *) batch;
    size_t filling; /* the batch's first file that is not whole */
    struct buf text;
    struct timer stall;
    int quiet_checks;
};

struct pod_route {
    struct route route;
    struct helper *helper;
    struct transfer *transfer;
    char *directory;
    bool shallow;
    size_t parallel;
    struct shell shells[MAX_SHELLS];
};

static void add_quoted(struct buf *out, const char *prefix, const char *text)
{
    buf_printf(out, " '%s", prefix);
    for (; *text; text++)
        if (*text == '\'')
            buf_add_text(out, "'\\''");
        else
            buf_add_char(out, *text);
    buf_add_char(out, '\'');
}

static void make_idle(struct shell *shell)
{
    timer_stop(&shell->stall);
    buf_free(&shell->text);
    vec_free(&shell->batch);
    shell->filling = 0;
    shell->listing = false;
}

static void hang_up(struct shell *shell)
{
    kube_exec_free(shell->exec);
    shell->exec = NULL;
    make_idle(shell);
}

static void break_off(struct shell *shell, const struct error *error, bool transient)
{
    struct pod_route *route = shell->route;
    if (shell->listing)
        route->route.listener.listed(route->route.listener.context, error, transient);
    vec_each (file, &shell->batch)
        transfer_return(route->transfer, *file);
    if (shell->batch.count)
        (transient ? transfer_back_off : transfer_abort)(route->transfer, error);
    hang_up(shell);
}

/* Some file in the batch is at fault, and only one that was alone can be blamed. */
static void blame_batch(struct shell *shell, const char *why)
{
    vec_each (file, &shell->batch) {
        (*file)->alone = true;
        if (shell->batch.count == 1)
            transfer_restart(shell->route->transfer, *file, why);
        else
            transfer_return(shell->route->transfer, *file);
    }
    hang_up(shell);
}

static void on_ended(void *context, const struct kube_exec_result *result)
{
    struct shell *shell = context;
    struct error error = result->error;
    int code = result->exit_code;
    if (!error.status)
        error_format(&error, STATUS_FAILED, "the helper pod's output ended early");
    if (code == EXIT_NO_TOOL)
        error_format(&error, STATUS_FAILED, "%s; name an image like busybox with --image", result->error.message);
    if (shell->batch.count && (code == EXIT_CHANGED || code == EXIT_UNREADABLE))
        blame_batch(shell, code == EXIT_CHANGED ? TRANSFER_CHANGED : error.message);
    else
        break_off(shell, &error,
                  code != EXIT_NO_TOOL && code != EXIT_UNREADABLE && result->http_status != 401 &&
                      result->http_status != 403);
}

/* "MODE SIZE SECONDS ./PATH", with the mode in hexadecimal. */
static bool take_entry(struct pod_route *route, const char *record)
{
    char *rest;
    unsigned long type = strtoul(record, &rest, 16) & 0170000;
    struct route_entry entry = {type == 0100000 ? ENTRY_FILE : type == 0040000 ? ENTRY_DIRECTORY : ENTRY_OTHER};
    entry.size = strtoull(rest, &rest, 10);
    char *seconds = rest + (*rest == ' ');
    long long modified = strtoll(seconds, &rest, 10);
    if (!text_starts(rest, " ./"))
        return false;
    *rest = '\0';
    entry.path = rest + strlen(" ./");
    entry.version = seconds;
    entry.modified = modified > 0 && modified < INT64_MAX / SECOND ? modified * SECOND : 0;
    route->route.listener.found(route->route.listener.context, &entry);
    return true;
}

static bool take_listing(struct shell *shell)
{
    struct pod_route *route = shell->route;
    char *record = shell->text.data;
    for (char *end; (end = strstr(record, RECORD_END)); record = end + strlen(RECORD_END)) {
        *end = '\0';
        if (text_equal(record, "end")) {
            make_idle(shell);
            route->route.listener.listed(route->route.listener.context, NULL, false);
            return true;
        }
        if (!take_entry(route, record))
            return false;
    }
    buf_drop_front(&shell->text, (size_t)(record - shell->text.data));
    return shell->text.length < MAX_TEXT;
}

static void take_sums(struct shell *shell)
{
    const char *line = shell->text.data;
    if (strncmp(line, "sums\n", MIN_OF(shell->text.length, strlen("sums\n"))) != 0 || shell->text.length > MAX_TEXT) {
        blame_batch(shell, TRANSFER_CHANGED); /* there were more bytes than had been listed */
        return;
    }
    if (!text_ends(line, "\nend" RECORD_END))
        return;
    vec_each (file, &shell->batch) {
        struct checksum checksum = {0};
        line += strcspn(line, "\n");
        line += *line == '\n';
        if (checksum_from_hex(&checksum, CHECKSUM_MD5, (struct slice){line, strnlen(line, MD5_DIGITS)}))
            transfer_finish(shell->route->transfer, *file, &checksum);
        else
            transfer_restart(shell->route->transfer, *file, "the helper pod gave no checksum for it");
    }
    make_idle(shell);
}

/* Returns what is left after the batch's last file. */
static struct slice take_bytes(struct shell *shell, struct slice bytes)
{
    for (; shell->filling < shell->batch.count; shell->filling++) {
        struct pull_file *file = shell->batch.items[shell->filling];
        size_t length = (size_t)MIN_OF(bytes.length, file->size - file->have);
        transfer_write(shell->route->transfer, file, (struct slice){bytes.data, length});
        bytes = slice_after(bytes, length);
        if (file->have < file->size)
            break;
    }
    return bytes;
}

static void on_output(void *context, struct slice bytes)
{
    struct shell *shell = context;
    struct error error;
    shell->quiet_checks = 0;
    bytes = take_bytes(shell, bytes);
    if (!bytes.length)
        return;
    buf_add(&shell->text, bytes.data, bytes.length);
    if (shell->batch.count) {
        take_sums(shell);
    } else if (!shell->listing || !take_listing(shell)) {
        error_format(&error, STATUS_FAILED, "the helper pod's listing is garbled");
        break_off(shell, &error, true);
    }
}

/* Only while bytes are due: a listing or a checksum may rightly be silent for long, and the pod has its deadline. */
static void check_stall(void *context)
{
    struct shell *shell = context;
    struct error error;
    if (++shell->quiet_checks > STALL_CHECKS && shell->filling < shell->batch.count) {
        error_format(&error, STATUS_FAILED, "the helper pod stopped sending");
        break_off(shell, &error, true);
    } else {
        timer_start(&shell->stall, kube_loop(helper_kube(shell->route->helper)), STALL_CHECK, check_stall, shell);
    }
}

/* Frees the command. */
static void run_command(struct shell *shell, const char *pod, struct buf *command)
{
    if (!shell->exec) {
        const struct embedded_file *script = embedded_find("src/action/pull/helper.sh.in");
        shell->exec = kube_exec_start(helper_kube(shell->route->helper),
                                      &(struct kube_exec_request){pod, HELPER_CONTAINER, (const char *[]){"sh", NULL},
                                                                  true, on_output, on_ended, shell});
        kube_exec_write(shell->exec, script->text, script->length);
    }
    buf_add_char(command, '\n');
    kube_exec_write(shell->exec, command->data, command->length);
    buf_free(command);
    shell->quiet_checks = 0;
    check_stall(shell);
}

static void start_listing(void *context, const struct error *error, bool transient)
{
    struct pod_route *route = context;
    struct buf command = {0};
    const char *pod = error ? NULL : helper_need(route->helper, start_listing, route);
    if (error)
        route->route.listener.listed(route->route.listener.context, error, transient);
    if (!pod)
        return;
    buf_add_text(&command, "list");
    add_quoted(&command, HELPER_MOUNT "/", route->directory);
    buf_add_text(&command, route->shallow ? " -maxdepth 1 -type d" : " ! -type d");
    route->shells[0].listing = true;
    run_command(&route->shells[0], pod, &command);
}

static void list(struct route *base, const char *directory, bool shallow)
{
    struct pod_route *route = (struct pod_route *)base;
    mem_replace(&route->directory, directory);
    route->shallow = shallow;
    start_listing(route, NULL, false);
}

static bool goes_alone(const struct pull_file *file)
{
    return file->alone || file->have || file->size >= BATCH_BYTES || strpbrk(file->path, "\n\r\\");
}

static void start_batch(struct shell *shell, const char *pod)
{
    struct transfer *transfer = shell->route->transfer;
    struct buf command = {0}, facts = {0}, names = {0};
    uint64_t bytes = 0;
    struct pull_file *file, *next;
    do {
        file = transfer_claim(transfer);
        transfer_expect(file, &(struct checksum){CHECKSUM_MD5});
        vec_push(&shell->batch, file);
        buf_printf(&facts, "%s%" PRIu64 " %s", facts.length ? "\n" : "", file->size, file->version);
        add_quoted(&names, "./", file->path);
        bytes += file->size;
    } while (!goes_alone(file) && (next = transfer_peek(transfer)) && !goes_alone(next) && bytes < BATCH_BYTES &&
             shell->batch.count < BATCH_FILES && names.length < BATCH_COMMAND);
    buf_add_text(&command, "get");
    add_quoted(&command, HELPER_MOUNT "/", shell->route->directory);
    buf_printf(&command, " %" PRIu64, file->have);
    add_quoted(&command, "", facts.data);
    buf_add_text(&command, names.data);
    buf_free(&facts);
    buf_free(&names);
    take_bytes(shell, slice_of(""));
    run_command(shell, pod, &command);
}

static void start_batches(void *context, const struct error *error, bool transient)
{
    struct pod_route *route = context;
    const char *pod = error ? NULL : helper_need(route->helper, start_batches, route);
    if (error)
        (transient ? transfer_back_off : transfer_abort)(route->transfer, error);
    for (size_t at = 0; pod && at < route->parallel && transfer_peek(route->transfer); at++)
        if (!route->shells[at].batch.count)
            start_batch(&route->shells[at], pod);
}

static void fetch(struct route *base, struct transfer *transfer)
{
    struct pod_route *route = (struct pod_route *)base;
    route->transfer = transfer;
    start_batches(route, NULL, false);
}

static void free_route(struct route *base)
{
    struct pod_route *route = (struct pod_route *)base;
    for (size_t at = 0; at < MAX_SHELLS; at++)
        hang_up(&route->shells[at]);
    free(route->directory);
    free(route);
}

struct route *route_pod(struct helper *helper, size_t parallel)
{
    struct pod_route *route = mem_alloc(sizeof *route);
    *route = (struct pod_route){{list, fetch, free_route}, helper, .parallel = MIN_OF(parallel, MAX_SHELLS)};
    for (size_t at = 0; at < MAX_SHELLS; at++)
        route->shells[at].route = route;
    return &route->route;
}
