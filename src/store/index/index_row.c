#include "store/index/index_row.h"

#include <stddef.h>

#include "base/map.h"
#include "base/redact.h"

/* Packed, a row is its members up to `texts`, then each text, then the key, value and hash of each entry of its set-up.
 * A text is a tag byte, its characters and a NUL. */
#define FIXED_BYTES offsetof(struct index_row, texts)
#define ABSENT (-1)

char *index_safe_copy(const char *text)
{
    struct buf line = {0}, safe = {0};
    if (!text)
        return NULL;
    text_add_safe(&line, text, strlen(text));
    redact_add_safe(&safe, slice_of(buf_text(&line)));
    buf_free(&line);
    return buf_take(&safe);
}

static void add_text(struct buf *out, int tag, const char *text)
{
    buf_add_char(out, (char)(text ? tag + 1 : 0));
    buf_add_text(out, text ? text : "");
    buf_add_char(out, '\0');
}

/* Returns false if the bytes end first. */
static bool take_text(struct slice *bytes, int *tag, const char **text)
{
    const char *end = bytes->length > 1 ? memchr(bytes->data + 1, '\0', bytes->length - 1) : NULL;
    if (!end)
        return false;
    *tag = (unsigned char)bytes->data[0] - 1;
    *text = *tag == ABSENT ? NULL : bytes->data + 1;
    *bytes = slice_after(*bytes, (size_t)(end + 1 - bytes->data));
    return true;
}

static struct diagnosis bare_diagnosis(const struct diagnosis *whole, const char *no_text)
{
    return (struct diagnosis){
        .kind = whole->kind, .rank = whole->rank, .pass = NO_PASS, .message = no_text, .advice = no_text};
}

struct index_row *index_row_copy(const struct index_row *draft)
{
    struct index_row fixed = *draft;
    struct buf packed = {0};
    fixed.summary.diagnosis = bare_diagnosis(&draft->summary.diagnosis, NULL);
    fixed.summary.setup.entries.items = NULL;
    fixed.summary.silence_text = fixed.summary.alert.code = NULL;
    fixed.alert = 0;
    for (int at = 0; resource_alert_codes[at]; at++)
        if (text_equal(resource_alert_codes[at], draft->summary.alert.code))
            fixed.alert = at + 1;
    buf_add(&packed, &fixed, FIXED_BYTES);
    for (size_t at = 0; at < ROW_TEXTS; at++)
        add_text(&packed, 0, draft->texts[at]);
    vec_each (entry, &draft->summary.setup.entries) {
        add_text(&packed, (int)entry->origin, entry->key);
        add_text(&packed, 0, entry->value ? entry->value : "");
        uint64_t hash = map_hash(slice_of(entry->value)); /* not the entry's own, which may be a secret's */
        buf_add(&packed, &hash, sizeof hash);
    }
    size_t length = packed.length;
    char *owned = mem_resize(buf_take(&packed), length, 1);
    struct index_row *row = index_row_unpack(&(struct slice){owned, length});
    if (!row)
        abort(); /* it was packed just above */
    row->owned = owned;
    return row;
}

static bool take_texts(struct index_row *row, struct slice *bytes)
{
    int tag, unused;
    for (size_t at = 0; at < ROW_TEXTS; at++)
        if (!take_text(bytes, &tag, &row->texts[at]))
            return false;
    vec_each (entry, &row->summary.setup.entries) {
        const char *key, *value;
        if (!take_text(bytes, &tag, &key) || !take_text(bytes, &unused, &value) || !key || !value ||
            bytes->length < sizeof entry->hash)
            return false;
        *entry = (struct setup_entry){(char *)key, (char *)value, (enum setup_origin)tag};
        memcpy(&entry->hash, bytes->data, sizeof entry->hash);
        *bytes = slice_after(*bytes, sizeof entry->hash);
    }
    return row->texts[ROW_ID] && row->texts[ROW_SOURCE];
}

struct index_row *index_row_unpack(struct slice *bytes)
{
    struct index_row fixed = {0};
    if (bytes->length < FIXED_BYTES)
        return NULL;
    memcpy(&fixed, bytes->data, FIXED_BYTES);
    struct slice rest = slice_after(*bytes, FIXED_BYTES);
    size_t entries = fixed.summary.setup.entries.count;
    if (entries > rest.length / 4)
        return NULL;
    struct index_row *row = mem_alloc(sizeof *row + entries * sizeof(struct setup_entry));
    *row = fixed;
    row->summary.diagnosis = bare_diagnosis(&fixed.summary.diagnosis, "");
    row->summary.silence_text = "";
    row->summary.alert.code = NULL;
    for (int at = 0; resource_alert_codes[at]; at++)
        if (fixed.alert == at + 1)
            row->summary.alert.code = resource_alert_codes[at];
    row->summary.setup.entries.items = (struct setup_entry *)(row + 1);
    if (!take_texts(row, &rest)) {
        free(row);
        return NULL;
    }
    row->packed = (struct slice){bytes->data, bytes->length - rest.length};
    *bytes = rest;
    return row;
}

void index_row_free(struct index_row *row)
{
    if (row)
        free(row->owned);
    free(row);
}
