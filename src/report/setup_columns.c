#include "report/setup_columns.h"

#include <math.h>

#include "report/words.h"

#define LONGEST_IN_TEXT 32
#define WIDEST_ON_SCREEN 24
#define ROWS_MEASURED 200
#define DIGEST_PREFIX "sha256:"

void setup_key_cell(const struct setup *setup, const char *key, struct table_cell *cell)
{
    const char *value = cell->text = setup ? setup_value(setup, key) : NULL;
    if (cell->output & TABLE_DATA)
        return;
    if (!value)
        cell->text = setup && setup_is_unset(setup, key) ? "(unset)" : NULL;
    else if (text_equal(key, "commit"))
        table_cell_printf(cell, "%.7s", value);
    else if (text_equal(key, "image digest") && text_starts(value, DIGEST_PREFIX))
        table_cell_printf(cell, "%.12s", value + strlen(DIGEST_PREFIX));
    else if (!*value)
        cell->text = "(empty)";
    else if (cell->output != TABLE_MARKDOWN && strlen(value) > LONGEST_IN_TEXT)
        table_cell_printf(cell, "%s", words_name(value, LONGEST_IN_TEXT).text);
    else
        cell->number = slice_number(slice_of(value));
}

static int width_of(const struct setup *const *setups, size_t count, const char *key)
{
    size_t width = strlen(key);
    for (size_t at = 0; at < MIN_OF(count, ROWS_MEASURED); at++) {
        struct table_cell cell = {.output = TABLE_SCREEN};
        setup_key_cell(setups[at], key, &cell);
        width = MAX_OF(width, cell.text ? strlen(cell.text) : 0);
    }
    return (int)MIN_OF(width, WIDEST_ON_SCREEN);
}

/* NULL where a fixed column has the same value already. A variable that only shares its name is told apart. */
static char *csv_key_of(const char *key, const struct table_column *fixed, int fixed_count)
{
    static const char *const same[] = {"branch", "commit", "ranks", "pass"};
    bool taken = false;
    for (int at = 0; at < fixed_count; at++)
        taken = taken || (table_has_column(&fixed[at], TABLE_CSV) && text_equal(fixed[at].key, key));
    for (size_t at = 0; taken && at < COUNT_OF(same); at++)
        if (text_equal(key, same[at]))
            return NULL;
    return mem_printf("%s%s", taken ? "env." : "", key);
}

struct setup_columns setup_columns_of(const struct setup *const *setups, size_t count, const struct table_column *fixed,
                                      int fixed_count)
{
    struct setup_columns made = {0};
    setup_differing_keys(setups, count, &made.keys);
    vec_each (key, &made.keys) {
        vec_push(&made.csv_keys, csv_key_of(*key, fixed, fixed_count));
        vec_push(&made.columns,
                 (struct table_column){*key, width_of(setups, count, *key), .optional = (int)made.csv_keys.count,
                                       .key = made.csv_keys.items[made.csv_keys.count - 1], .except = TABLE_JSON});
    }
    return made;
}

void setup_columns_free(struct setup_columns *columns)
{
    strings_free(&columns->keys);
    strings_free(&columns->csv_keys);
    vec_free(&columns->columns);
}

bool setup_columns_have(const struct setup_columns *columns, const char *key)
{
    vec_each (each, &columns->keys)
        if (text_equal(*each, key))
            return true;
    return false;
}

void setup_write_shared(struct page *page, const struct setup_columns *columns, const struct setup *const *setups,
                        size_t count)
{
    static const char *const keys[] = {"branch", "commit", "ranks"};
    struct buf shared = {0};
    bool all_known = true;
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        struct table_cell cell = {.output = TABLE_TEXT};
        size_t known = 0;
        for (size_t at = 0; at < count && !setup_columns_have(columns, keys[key]); at++)
            if (setup_value(setups[at], keys[key]) && !known++)
                setup_key_cell(setups[at], keys[key], &cell);
        if (known)
            buf_printf(&shared, ", %s %s", keys[key], cell.text);
        all_known = all_known && (!known || known == count);
    }
    if (shared.length)
        page_note(page, "In every run%s:%s.", all_known ? "" : " that says", shared.data + 1);
    buf_free(&shared);
}
