/* Any bytes as a Chrome trace: the sums must agree with each other, and the scanner must find the same events
 * wherever the bytes are split. */
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "profile/trace/scan.h"
#include "profile/trace/trace.h"

static void check(bool holds)
{
    if (!holds)
        abort();
}

static void note_event(void *context, const struct scan_event *event)
{
    uint64_t *hash = context;
    *hash = *hash * 31 + map_hash(event->name) + map_hash(event->ts) + map_hash(event->args) + 1;
}

static uint64_t scan_in_pieces(const uint8_t *data, size_t size, size_t piece)
{
    struct scan scan = {0};
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += piece) {
        buf_add(&scan.window, data + at, MIN_OF(piece, size - at));
        scan_window(&scan, note_event, &hash);
    }
    buf_free(&scan.window);
    return hash + scan.state;
}

static void check_sums(const struct trace *trace)
{
    uint64_t spans = 0;
    vec_each (op, &trace->ops) {
        check(op->count > 0 && op->self_us >= 0 && op->self_us <= op->total_us * (1 + 1e-9));
        check(!strchr(op->name, '\033'));
        spans += op->count;
    }
    check(spans == trace->spans && spans <= trace->events);
    vec_each (track, &trace->tracks)
        check(track->busy_us <= trace->span_us * (1 + 1e-9));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check(scan_in_pieces(data, size, size) == scan_in_pieces(data, size, 1 + size / 64));

    struct error error = {0};
    int fd = file_temporary();
    check(fd >= 0 && file_write_all(fd, data, size) && lseek(fd, 0, SEEK_SET) == 0);
    char *path = mem_printf("/dev/fd/%d", fd);
    struct trace_loader *loader = trace_loader_open(path, &error);
    enum trace_step step = loader ? TRACE_MORE : TRACE_FAILED;
    for (int steps = 0; step == TRACE_MORE && steps < 20; steps++)
        step = trace_loader_step(loader, &error);
    struct trace *trace = step == TRACE_DONE ? trace_loader_take(loader) : NULL;
    if (trace)
        check_sums(trace);
    trace_free(trace);
    trace_loader_close(loader);
    free(path);
    close(fd);
    return 0;
}
