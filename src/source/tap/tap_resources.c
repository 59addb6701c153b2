#include "source/tap/tap_resources.h"

#include "source/tap/tap_telemetry.h"

static cJSON *round_record(struct tap_reader *reader)
{
    if (!reader->resources)
        reader->resources = tap_telemetry_new("resources");
    return reader->resources;
}

void tap_resources_space_line(struct tap_reader *reader, struct slice text, bool ends_line)
{
    (void)ends_line;
    storage_space_line(text, round_record(reader));
}

void tap_resources_folder_line(struct tap_reader *reader, struct slice text, bool ends_line)
{
    (void)ends_line;
    storage_folder_line(&reader->storage, text, round_record(reader));
}

void tap_resources_cache(struct tap_reader *reader, struct slice arguments)
{
    json_set(round_record(reader), "cache", cJSON_CreateNumber(slice_number(slice_trim(arguments))));
}

void tap_resources_devices(struct tap_reader *reader, struct slice arguments)
{
    devices_begin(&reader->devices, arguments);
}

void tap_resources_device_line(struct tap_reader *reader, struct slice text, bool ends_line)
{
    (void)ends_line;
    devices_line(&reader->devices, text);
}

void tap_resources_end(struct tap_reader *reader, struct slice arguments)
{
    (void)arguments;
    cJSON *record = round_record(reader);
    devices_end(&reader->devices, record);
    if (json_at(record, "disk") && reader->disk_limit > 0)
        json_add_number(record, "disk_limit", reader->disk_limit);
    tap_telemetry_add(&reader->files, tap_reader_now(reader), record);
    reader->resources = NULL;
    storage_free(&reader->storage);
}

void tap_resources_reset(struct tap_reader *reader)
{
    cJSON_Delete(reader->resources);
    reader->resources = NULL;
    storage_free(&reader->storage);
    devices_free(&reader->devices);
}
