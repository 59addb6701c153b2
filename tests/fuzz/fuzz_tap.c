/* Any bytes, as what the tap's script sent, with "@" for the mark. Whole or a byte at a time they must read the same,
 * and whatever processes they describe, the probe lists its ranks once each and in order. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "model/run.h"
#include "source/tap/devices.h"
#include "source/tap/sampler.h"
#include "source/tap/storage.h"
#include "source/tap/tap_wire.h"

struct reader {
    struct buf transcript;
    struct sampler sampler;
    struct devices devices;
    struct storage storage;
    cJSON *resources;
};

static void check_ranks(const struct probe *probe)
{
    for (size_t at = 0; at < probe->ranks.count; at++) {
        const struct probe_rank *entry = &probe->ranks.items[at];
        if (entry->rank < 0 || entry->rank >= RUN_MAX_RANKS || (at && entry->rank != entry[-1].rank + 1))
            abort();
    }
}

static void on_record(void *context, struct slice word, struct slice arguments)
{
    struct reader *reader = context;
    buf_printf(&reader->transcript, "<%zu %zu>", word.length, arguments.length);
    if (slice_is(word, "sample")) {
        sampler_begin(&reader->sampler, slice_number(slice_trim(arguments)));
    } else if (slice_is(word, "memory")) {
        sampler_memory(&reader->sampler, arguments);
    } else if (slice_is(word, "captures")) {
        sampler_captures(&reader->sampler, arguments);
    } else if (slice_is(word, "sampled")) {
        sampler_end(&reader->sampler, SECOND);
        check_ranks(&reader->sampler.probe);
        sampler_largest(&reader->sampler, (struct process[SAMPLER_LARGEST]){{0}});
    } else if (slice_is(word, "devices")) {
        devices_begin(&reader->devices, arguments);
    } else if (slice_is(word, "measured")) {
        devices_end(&reader->devices, reader->resources);
    }
}

static void on_body(void *context, struct slice text, bool ends_line)
{
    struct reader *reader = context;
    buf_add(&reader->transcript, text.data, text.length);
    buf_add(&reader->transcript, "\n", ends_line);
    if (text.length)
        sampler_line(&reader->sampler, text);
    devices_line(&reader->devices, text);
    storage_space_line(text, reader->resources);
    storage_folder_line(&reader->storage, text, reader->resources);
}

static struct buf transcribe(struct slice input, size_t step)
{
    struct reader reader = {.resources = cJSON_CreateObject()};
    struct tap_wire wire = {.record = on_record, .body = on_body, .context = &reader, .mark = "@"};
    for (size_t at = 0; at < input.length; at += step)
        tap_wire_feed(&wire, (struct slice){input.data + at, MIN_OF(step, input.length - at)});
    tap_wire_free(&wire);
    sampler_free(&reader.sampler);
    devices_free(&reader.devices);
    storage_free(&reader.storage);
    cJSON_Delete(reader.resources);
    return reader.transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = {(const char *)data, size};
    struct buf whole = transcribe(input, size), bytewise = transcribe(input, 1);
    if (whole.length != bytewise.length || memcmp(buf_text(&whole), buf_text(&bytewise), whole.length) != 0)
        abort();
    buf_free(&whole);
    buf_free(&bytewise);
    return 0;
}
