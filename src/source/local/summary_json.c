#include "source/local/summary_json.h"

#include <ctype.h>
#include <math.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "session/session.h"

/* The Job's own table keeps this much of a hash, and a diff matches NEFFs by it. */
enum { ID_LENGTH = 14, ENGINES = 4 };

static const char *const engines[ENGINES] = {"tensor_engine", "gpsimd_engine", "vector_engine", "dma"};

struct row {
    char id[ID_LENGTH + 1];
    double population, size, total_us, percent[ENGINES];
    size_t order;
};

static cJSON *parse(struct slice bytes)
{
    struct decoder decoder = {0};
    struct buf text = {0};
    struct error unused;
    if (!bytes.length || bytes.length > JSON_MAX_BYTES)
        return NULL;
    decoder_feed(&decoder, bytes.data, bytes.length, &text);
    decoder_finish(&decoder, &text);
    cJSON *root = json_parse(buf_text(&text), text.length, &unused);
    /* The file is the tool's standard output, where its own messages may come first. */
    const char *later = root ? NULL : strstr(buf_text(&text), "\n{");
    if (later)
        root = json_parse(later, strlen(later), &unused);
    buf_free(&text);
    return root;
}

static bool has_time(const cJSON *summary)
{
    double seconds = json_number(summary, "total_time");
    return seconds >= 0 && isfinite(seconds * 1e6);
}

/* A file has a summary for each core that took part, and the slowest is the NEFF's. */
static const cJSON *slowest_summary(const cJSON *root)
{
    const cJSON *slowest = has_time(root) ? root : NULL, *summary;
    const cJSON *list = cJSON_IsArray(json_at(root, "summary")) ? json_at(root, "summary") : root;
    cJSON_ArrayForEach (summary, list)
        if (has_time(summary) && (!slowest || json_number(summary, "total_time") > json_number(slowest, "total_time")))
            slowest = summary;
    return slowest;
}

static double engine_field(const cJSON *summary, const char *engine, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "%s_active_time%s", engine, suffix);
    return json_number(summary, name);
}

static void read_figures(struct row *row, const cJSON *summary)
{
    double seconds = json_number(summary, "total_time"), scale = 100;
    row->total_us = seconds * 1e6;
    /* Captures give fractions where the schema promises percent. Only the latter can be well over 1. */
    for (int engine = 0; engine < ENGINES; engine++)
        if (engine_field(summary, engines[engine], "_percent") > 2)
            scale = 1;
    for (int engine = 0; engine < ENGINES; engine++) {
        double given = engine_field(summary, engines[engine], "_percent");
        row->percent[engine] =
            isnan(given) ? engine_field(summary, engines[engine], "") / seconds * 100 : given * scale;
    }
}

static double number_after(const char *name, const char *tag)
{
    const char *found = strstr(name, tag);
    if (!found)
        return NAN;
    found += strlen(tag);
    return slice_number((struct slice){found, strspn(found, "0123456789")});
}

/* A name may hold anything, and must come out as one cell. */
static void add_word(char *word, size_t size, const char *name, size_t length)
{
    length = MIN_OF(length, size - 1);
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)name[at];
        word[at] = byte < 0x80 && (isalnum(byte) || strchr("+-.", byte)) ? name[at] : '_';
    }
    word[length] = '\0';
}

static void read_name(struct row *row, const char *name)
{
    const char *tags = strstr(name, "__");
    size_t length = tags ? (size_t)(tags - name) : strlen(name) - (text_ends(name, ".json") ? strlen(".json") : 0);
    add_word(row->id, sizeof row->id, length ? name : "_", MAX_OF(length, 1));
    row->population = number_after(name, "__pop");
    row->size = number_after(name, "__sz");
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->total_us != b->total_us)
        return a->total_us > b->total_us ? -1 : 1;
    return strcmp(a->id, b->id) ? strcmp(a->id, b->id) : (a->order > b->order) - (a->order < b->order);
}

static void add_cell(struct buf *out, int width, double value)
{
    if (isfinite(value))
        buf_printf(out, " %*.15g", width, value);
    else
        buf_printf(out, " %*s", width, "-");
}

static void add_table(struct buf *out, const struct row *rows, size_t count)
{
    enum { NARROW = 9, WIDE = 17 };
    bool clustered = false;
    for (size_t at = 0; at < count; at++)
        clustered |= !isnan(rows[at].population);
    buf_printf(out, "%-*s%s %*s %*s %*s %*s %*s\n", ID_LENGTH, "neff", clustered ? "       pop    size_B" : "", WIDE,
               "tot_us", WIDE, "tensor%", WIDE, "gpsimd%", WIDE, "vector%", WIDE, "dma%");
    for (const struct row *row = rows; row < rows + count; row++) {
        buf_printf(out, "%-*s", ID_LENGTH, row->id);
        if (clustered) {
            add_cell(out, NARROW, isnan(row->population) ? 1 : row->population);
            add_cell(out, NARROW, row->size);
        }
        add_cell(out, WIDE, row->total_us);
        for (int engine = 0; engine < ENGINES; engine++)
            add_cell(out, WIDE, row->percent[engine]);
        buf_add_char(out, '\n');
    }
}

size_t summary_json_lines(const struct summary_file *files, size_t count, struct buf *out)
{
    VEC(struct row) rows = {0};
    char unread[80] = "";
    for (size_t at = 0; at < count; at++) {
        const char *name = file_base_name(files[at].name);
        cJSON *root = parse(files[at].bytes);
        const cJSON *summary = slowest_summary(root);
        if (summary) {
            struct row *row = vec_add(&rows);
            row->order = at;
            read_name(row, name);
            read_figures(row, summary);
        } else if (!*unread) {
            add_word(unread, sizeof unread, name, strlen(name));
        }
        cJSON_Delete(root);
    }
    size_t found = rows.count;
    vec_sort(&rows, compare_rows);
    if (found && found < count)
        buf_printf(out,
                   SESSION_LEFT_OUT_MARKER
                   "%zu of %zu summary-json files, such as %s, had no readable total_time. Capture "
                   "those NEFFs again.\n",
                   count - found, count, unread);
    if (found)
        add_table(out, rows.items, found);
    vec_free(&rows);
    return found;
}
