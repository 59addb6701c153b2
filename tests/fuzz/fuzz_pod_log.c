/* A reply of the log API: any chunking gives the same lines, and merging them, twice over, is safe. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "source/pod/pod_merge.h"
#include "store/pod_lines.h"

static void frame(struct slice reply, size_t chunk, struct buf *out)
{
    struct pod_lines lines = {0};
    struct buf complaint = {0};
    for (size_t at = 0; at < reply.length; at += chunk)
        pod_lines_feed(&lines, (struct slice){reply.data + at, MIN_OF(chunk, reply.length - at)}, out);
    pod_lines_end(&lines, out, &complaint);
    buf_free(&complaint);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf whole = {0}, pieces = {0};
    struct pod_merge merge = {.stream = stream_new(STREAM_NO_FILE), .started = SECOND};
    frame((struct slice){(const char *)data, size}, size, &whole);
    frame((struct slice){(const char *)data, size}, 1 + size % 7, &pieces);
    if (whole.length != pieces.length || memcmp(buf_text(&whole), buf_text(&pieces), whole.length) != 0)
        abort();
    for (size_t part = 2; part > 0; part--) {
        pod_merge_begin(&merge);
        pod_merge_take(&merge, (struct slice){buf_text(&whole), whole.length / part});
    }
    pod_merge_mark_gap(&merge, "fuzzing");
    stream_free(merge.stream);
    pod_merge_free(&merge);
    buf_free(&whole);
    buf_free(&pieces);
    return 0;
}
