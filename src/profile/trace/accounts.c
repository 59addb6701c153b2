#include "profile/trace/accounts.h"

#include "base/redact.h"

#define MAX_TEXT_BYTES ((size_t)16 << 20)
#define MAX_ID 100
#define NOT_A_NAME SIZE_MAX

void accounts_free(struct accounts *accounts)
{
    vec_free(&accounts->rows);
    vec_free(&accounts->tracks);
    vec_free(&accounts->names);
    map_free(&accounts->texts);
    map_free(&accounts->spellings);
    map_free(&accounts->track_ids);
    map_free(&accounts->row_ids);
    map_free(&accounts->process_names);
}

static bool is_string(struct slice json)
{
    return json.length >= 2 && json.data[0] == '"';
}

static struct slice unquoted(struct slice json)
{
    return is_string(json) ? (struct slice){json.data + 1, json.length - 2} : json;
}

static struct map_entry *keep_text(struct accounts *accounts, struct slice text, size_t longest)
{
    struct buf safe = {0}, scratch = {0};
    text_add_safe(&safe, text.data, text.length);
    struct slice masked = redact((struct slice){buf_text(&safe), safe.length}, &scratch);
    accounts->names_cut += masked.length > longest && longest == ACCOUNTS_LONGEST_NAME;
    if (masked.length > longest)
        for (masked.length = longest; (masked.data[masked.length] & 0xC0) == 0x80;)
            masked.length--;
    struct map_entry *entry = map_insert(&accounts->texts, masked, NOT_A_NAME);
    buf_free(&safe);
    buf_free(&scratch);
    return entry;
}

static struct map_entry *keep_json(struct accounts *accounts, struct slice json, size_t longest)
{
    bool escaped = is_string(json) && memchr(json.data, '\\', json.length);
    cJSON *decoded = escaped ? cJSON_ParseWithLength(json.data, json.length) : NULL;
    struct map_entry *entry = keep_text(accounts, decoded ? slice_of(decoded->valuestring) : unquoted(json), longest);
    cJSON_Delete(decoded);
    return entry;
}

static uint32_t as_name(struct accounts *accounts, struct map_entry *text)
{
    if (text->value == NOT_A_NAME) {
        text->value = accounts->names.count;
        accounts->text_bytes += text->length;
        vec_push(&accounts->names, (struct accounts_name){text->key, ACCOUNTS_NONE, ACCOUNTS_NONE});
    }
    return (uint32_t)text->value;
}

static uint32_t other_name(struct accounts *accounts)
{
    accounts->crowded = true;
    return as_name(accounts, map_insert(&accounts->texts, slice_of(TRACE_OTHER_NAME), NOT_A_NAME));
}

static bool has_room_for_names(const struct accounts *accounts)
{
    return accounts->names.count + accounts->spellings.count < TRACE_MAX_NAMES && accounts->text_bytes < MAX_TEXT_BYTES;
}

static uint32_t find_name(struct accounts *accounts, struct slice json)
{
    if (!unquoted(json).length)
        json = slice_of("(unnamed)");
    struct slice plain = unquoted(json);
    const struct map_entry *known = map_find(&accounts->spellings, json);
    if (!known)
        known = map_find(&accounts->texts, plain);
    if (known && known->value != NOT_A_NAME)
        return (uint32_t)known->value;
    if (!has_room_for_names(accounts))
        return other_name(accounts);
    struct map_entry *text = keep_json(accounts, json, ACCOUNTS_LONGEST_NAME);
    uint32_t name = as_name(accounts, text);
    if (!slice_is(plain, text->key)) {
        map_insert(&accounts->spellings, json, name);
        accounts->text_bytes += json.length;
    }
    return name;
}

uint32_t accounts_row(struct accounts *accounts, uint32_t track, struct slice name)
{
    uint32_t pair[2] = {track, find_name(accounts, name)};
    struct slice key = {(const char *)pair, sizeof pair};
    if (accounts->names.items[pair[1]].last_track == track)
        return accounts->names.items[pair[1]].last_row;
    if (accounts->rows.count >= TRACE_MAX_ROWS && !map_find(&accounts->row_ids, key))
        pair[1] = other_name(accounts);
    uint32_t row = (uint32_t)map_insert(&accounts->row_ids, key, accounts->rows.count)->value;
    if (row == accounts->rows.count)
        vec_push(&accounts->rows, (struct accounts_row){.track = track, .name = pair[1]});
    accounts->names.items[pair[1]].last_track = track;
    accounts->names.items[pair[1]].last_row = row;
    return row;
}

uint32_t accounts_track(struct accounts *accounts, const struct scan_event *event)
{
    struct slice pid = unquoted(event->pid), tid = unquoted(event->tid);
    size_t pid_length = MIN_OF(pid.length, MAX_ID), tid_length = MIN_OF(tid.length, MAX_ID);
    char bytes[2 * MAX_ID + 1];
    memcpy(bytes, pid_length ? pid.data : "", pid_length);
    bytes[pid_length] = '\0';
    memcpy(bytes + pid_length + 1, tid_length ? tid.data : "", tid_length);
    struct slice key = {bytes, pid_length + 1 + tid_length};

    const struct map_entry *known = map_find(&accounts->track_ids, key);
    if (known)
        return (uint32_t)known->value;
    if (accounts->tracks.count >= TRACE_MAX_TRACKS) {
        accounts->crowded = true;
        return ACCOUNTS_NONE;
    }
    struct accounts_track *track = vec_add(&accounts->tracks);
    track->pid = keep_json(accounts, event->pid, MAX_ID)->key;
    track->tid = keep_json(accounts, event->tid, MAX_ID)->key;
    return (uint32_t)map_insert(&accounts->track_ids, key, accounts->tracks.count - 1)->value;
}

void accounts_describe(struct accounts *accounts, const struct scan_event *event)
{
    enum { LONGEST_ARGS = 65536 };
    bool of_process = slice_is(event->name, "\"process_name\"");
    if (!(of_process || slice_is(event->name, "\"thread_name\"")) || event->args.length > LONGEST_ARGS)
        return;
    cJSON *args = cJSON_ParseWithLength(event->args.data, event->args.length);
    struct slice text = slice_trim(slice_of(json_text(args, "name")));
    uint32_t index = text.length && has_room_for_names(accounts) ? accounts_track(accounts, event) : ACCOUNTS_NONE;
    if (index != ACCOUNTS_NONE) {
        struct accounts_track *track = &accounts->tracks.items[index];
        uint32_t name = as_name(accounts, keep_text(accounts, text, ACCOUNTS_LONGEST_NAME));
        if (of_process)
            map_insert(&accounts->process_names, slice_of(track->pid), name)->value = name;
        else
            track->name = accounts->names.items[name].text;
    }
    cJSON_Delete(args);
}
