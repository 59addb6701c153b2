#include "profile/trace/ledger.h"

#include "base/redact.h"

#define MAX_TEXT_BYTES ((size_t)16 << 20)
#define MAX_ID 100
#define NOT_A_NAME SIZE_MAX

void ledger_free(struct ledger *ledger)
{
    vec_free(&ledger->rows);
    vec_free(&ledger->tracks);
    vec_free(&ledger->names);
    map_free(&ledger->texts);
    map_free(&ledger->spellings);
    map_free(&ledger->track_ids);
    map_free(&ledger->row_ids);
    map_free(&ledger->process_names);
}

static bool is_string(struct slice json)
{
    return json.length >= 2 && json.data[0] == '"';
}

static struct slice unquoted(struct slice json)
{
    return is_string(json) ? (struct slice){json.data + 1, json.length - 2} : json;
}

static struct map_entry *keep_text(struct ledger *ledger, struct slice text, size_t longest)
{
    struct buf safe = {0}, scratch = {0};
    text_add_safe(&safe, text.data, text.length);
    struct slice masked = redact((struct slice){buf_text(&safe), safe.length}, &scratch);
    ledger->names_cut += masked.length > longest && longest == LEDGER_LONGEST_NAME;
    if (masked.length > longest)
        for (masked.length = longest; (masked.data[masked.length] & 0xC0) == 0x80;)
            masked.length--;
    struct map_entry *entry = map_insert(&ledger->texts, masked, NOT_A_NAME);
    buf_free(&safe);
    buf_free(&scratch);
    return entry;
}

static struct map_entry *keep_json(struct ledger *ledger, struct slice json, size_t longest)
{
    bool escaped = is_string(json) && memchr(json.data, '\\', json.length);
    cJSON *decoded = escaped ? cJSON_ParseWithLength(json.data, json.length) : NULL;
    struct map_entry *entry = keep_text(ledger, decoded ? slice_of(decoded->valuestring) : unquoted(json), longest);
    cJSON_Delete(decoded);
    return entry;
}

static uint32_t as_name(struct ledger *ledger, struct map_entry *text)
{
    if (text->value == NOT_A_NAME) {
        text->value = ledger->names.count;
        ledger->text_bytes += text->length;
        vec_push(&ledger->names, (struct ledger_name){text->key, LEDGER_NONE, LEDGER_NONE});
    }
    return (uint32_t)text->value;
}

static uint32_t other_name(struct ledger *ledger)
{
    ledger->crowded = true;
    return as_name(ledger, map_insert(&ledger->texts, slice_of(TRACE_OTHER_NAME), NOT_A_NAME));
}

static bool has_room_for_names(const struct ledger *ledger)
{
    return ledger->names.count + ledger->spellings.count < TRACE_MAX_NAMES && ledger->text_bytes < MAX_TEXT_BYTES;
}

static uint32_t find_name(struct ledger *ledger, struct slice json)
{
    if (!unquoted(json).length)
        json = slice_of("(unnamed)");
    struct slice plain = unquoted(json);
    const struct map_entry *known = map_find(&ledger->spellings, json);
    if (!known)
        known = map_find(&ledger->texts, plain);
    if (known && known->value != NOT_A_NAME)
        return (uint32_t)known->value;
    if (!has_room_for_names(ledger))
        return other_name(ledger);
    struct map_entry *text = keep_json(ledger, json, LEDGER_LONGEST_NAME);
    uint32_t name = as_name(ledger, text);
    if (!slice_is(plain, text->key)) {
        map_insert(&ledger->spellings, json, name);
        ledger->text_bytes += json.length;
    }
    return name;
}

uint32_t ledger_row(struct ledger *ledger, uint32_t track, struct slice name)
{
    uint32_t pair[2] = {track, find_name(ledger, name)};
    struct slice key = {(const char *)pair, sizeof pair};
    if (ledger->names.items[pair[1]].last_track == track)
        return ledger->names.items[pair[1]].last_row;
    if (ledger->rows.count >= TRACE_MAX_ROWS && !map_find(&ledger->row_ids, key))
        pair[1] = other_name(ledger);
    uint32_t row = (uint32_t)map_insert(&ledger->row_ids, key, ledger->rows.count)->value;
    if (row == ledger->rows.count)
        vec_push(&ledger->rows, (struct ledger_row){.track = track, .name = pair[1]});
    ledger->names.items[pair[1]].last_track = track;
    ledger->names.items[pair[1]].last_row = row;
    return row;
}

uint32_t ledger_track(struct ledger *ledger, const struct scan_event *event)
{
    struct slice pid = unquoted(event->pid), tid = unquoted(event->tid);
    size_t pid_length = MIN_OF(pid.length, MAX_ID), tid_length = MIN_OF(tid.length, MAX_ID);
    char bytes[2 * MAX_ID + 1];
    memcpy(bytes, pid_length ? pid.data : "", pid_length);
    bytes[pid_length] = '\0';
    memcpy(bytes + pid_length + 1, tid_length ? tid.data : "", tid_length);
    struct slice key = {bytes, pid_length + 1 + tid_length};

    const struct map_entry *known = map_find(&ledger->track_ids, key);
    if (known)
        return (uint32_t)known->value;
    if (ledger->tracks.count >= TRACE_MAX_TRACKS) {
        ledger->crowded = true;
        return LEDGER_NONE;
    }
    struct ledger_track *track = vec_add(&ledger->tracks);
    track->pid = keep_json(ledger, event->pid, MAX_ID)->key;
    track->tid = keep_json(ledger, event->tid, MAX_ID)->key;
    return (uint32_t)map_insert(&ledger->track_ids, key, ledger->tracks.count - 1)->value;
}

void ledger_describe(struct ledger *ledger, const struct scan_event *event)
{
    enum { LONGEST_ARGS = 65536 };
    bool of_process = slice_is(event->name, "\"process_name\"");
    if (!(of_process || slice_is(event->name, "\"thread_name\"")) || event->args.length > LONGEST_ARGS)
        return;
    cJSON *args = cJSON_ParseWithLength(event->args.data, event->args.length);
    struct slice text = slice_trim(slice_of(json_text(args, "name")));
    uint32_t index = text.length && has_room_for_names(ledger) ? ledger_track(ledger, event) : LEDGER_NONE;
    if (index != LEDGER_NONE) {
        struct ledger_track *track = &ledger->tracks.items[index];
        uint32_t name = as_name(ledger, keep_text(ledger, text, LEDGER_LONGEST_NAME));
        if (of_process)
            map_insert(&ledger->process_names, slice_of(track->pid), name)->value = name;
        else
            track->name = ledger->names.items[name].text;
    }
    cJSON_Delete(args);
}
