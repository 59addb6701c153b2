#include "source/tap/storage.h"

#include <math.h>

#include "base/redact.h"

#define KIBIBYTE 1024.0
#define LEAST_BYTES (1024 * KIBIBYTE)
#define LEAST_PART 0.1 /* of its parent, for a folder to be named apart from it */

static double next_bytes(struct slice *rest)
{
    double bytes = slice_number(slice_next_word(rest)) * KIBIBYTE;
    return bytes >= 0 && bytes < 1e18 ? bytes : NAN;
}

/* "FILESYSTEM SIZE USED AVAILABLE PERCENT MOUNT" */
void storage_space_line(struct slice line, cJSON *record)
{
    slice_next_word(&line);
    double size = next_bytes(&line), used = next_bytes(&line), available = next_bytes(&line);
    slice_next_word(&line);
    if (isnan(size + used + available))
        return;
    if (slice_is(slice_trim(line), "/dev/shm")) {
        json_set(record, "shm", cJSON_CreateNumber(used));
        json_set(record, "shm_limit", cJSON_CreateNumber(size));
    } else if (slice_is(slice_trim(line), "/")) {
        json_set(record, "node_disk_free", cJSON_CreateNumber(available));
    }
}

static bool is_inside(const struct folder *inner, const struct folder *outer)
{
    return text_starts(inner->path, outer->path) && inner->path[strlen(outer->path)] == '/';
}

/* Leaves each folder the bytes that are not in one which is named apart. A cache's 256 small folders are not. */
static void share_out(struct storage *storage)
{
    for (size_t at = 0; at < storage->folders.count; at++) {
        struct folder *outer = &storage->folders.items[at];
        double least = outer->bytes * LEAST_PART;
        for (size_t inner = at; inner && is_inside(&storage->folders.items[inner - 1], outer); inner--) {
            double *bytes = &storage->folders.items[inner - 1].bytes;
            if (*bytes < least)
                *bytes = 0;
            else if (*bytes <= outer->bytes) /* or else it is another file system, which du counted apart */
                outer->bytes -= *bytes;
        }
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct folder *first = a, *second = b;
    return first->bytes != second->bytes ? (first->bytes < second->bytes ? 1 : -1) : strcmp(first->path, second->path);
}

static cJSON *describe_largest(struct storage *storage)
{
    cJSON *rows = cJSON_CreateArray();
    share_out(storage);
    vec_sort(&storage->folders, largest_first);
    vec_each (folder, &storage->folders) {
        if (folder - storage->folders.items == STORAGE_LARGEST || folder->bytes < LEAST_BYTES)
            break;
        struct buf path = {0};
        cJSON *row = cJSON_CreateDoubleArray(&folder->bytes, 1);
        redact_add_safe(&path, slice_of(folder->path));
        cJSON_AddItemToArray(row, cJSON_CreateString(buf_text(&path)));
        cJSON_AddItemToArray(rows, row);
        buf_free(&path);
    }
    return rows;
}

/* "KIBIBYTES PATH" */
void storage_folder_line(struct storage *storage, struct slice line, cJSON *record)
{
    double bytes = next_bytes(&line);
    struct slice path = slice_trim(line);
    if (slice_is(path, "total") && !isnan(bytes)) {
        json_set(record, "disk", cJSON_CreateNumber(bytes));
        json_set(record, "folders", describe_largest(storage));
        storage_free(storage);
    } else if (bytes >= LEAST_BYTES && slice_starts(path, "/") && path.length <= STORAGE_MAX_PATH &&
               storage->folders.count < STORAGE_MAX_FOLDERS) {
        vec_push(&storage->folders, (struct folder){mem_strndup(path.data, path.length), bytes});
    }
}

void storage_free(struct storage *storage)
{
    vec_each (folder, &storage->folders)
        free(folder->path);
    vec_free(&storage->folders);
}
