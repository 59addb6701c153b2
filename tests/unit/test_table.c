/* One description of a table, in each output. */
#include <math.h>

#include "report/page.h"
#include "unit.h"

enum { NAME, TIME, LATE, FIXED };
#define EXTRA 40 /* columns made at run time */

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    (void)context;
    if (column == NAME)
        cell->text = row ? "=1+1" : "a|b,c";
    else if (column == TIME)
        cell->number = row ? NAN : 1.25;
    else
        cell->number = column == LATE ? (double)row : column;
}

static const struct table_column columns[FIXED] = {
    [NAME] = {"name", .key = "name"},
    [TIME] = {"time", .numeric = true, .decimals = 1, .key = "time_ms", .unit = "ms"},
    [LATE] = {.key = "late", .flag = true},
};

static void assert_written(const struct table_source *source, enum table_output output, const char *expected)
{
    char *text = NULL;
    size_t length;
    struct page page = {open_memstream(&text, &length), output == TABLE_MARKDOWN};
    if (output == TABLE_CSV) {
        table_csv(page.out, source);
    } else if (output == TABLE_JSON) {
        cJSON *rows = table_json(source);
        char *printed = cJSON_PrintUnformatted(rows);
        fputs(printed, page.out);
        cJSON_free(printed);
        cJSON_Delete(rows);
    } else {
        page_table(&page, source);
    }
    fclose(page.out);
    assert_contains(text, expected);
    free(text);
}

TEST(every_output_draws_from_the_one_description)
{
    struct table_source source = {columns, FIXED, 2, read_cell};
    assert_written(&source, TABLE_TEXT, "  name   time ms\n  a|b,c      1.2\n  =1+1         -\n");
    assert_written(&source, TABLE_MARKDOWN, "| name   | time ms |\n| ------ | ------: |\n| a\\|b,c |     1.2 |\n");
    assert_written(&source, TABLE_CSV, "name,time_ms,late\n\"a|b,c\",1.25,0\n'=1+1,,1\n");
    assert_written(&source, TABLE_JSON,
                   "[{\"name\":\"a|b,c\",\"time_ms\":1.25,\"late\":false},"
                   "{\"name\":\"=1+1\",\"time_ms\":null,\"late\":true}]");
}

TEST(columns_made_at_run_time_follow_the_released_ones_in_csv)
{
    struct table_column all[FIXED + EXTRA];
    strings keys = {0};
    memcpy(all, columns, sizeof columns);
    for (int at = 0; at < EXTRA; at++) {
        vec_push(&keys, mem_printf("K%d", at));
        all[FIXED + at] = (struct table_column){keys.items[at], .key = keys.items[at]};
    }
    struct table_source source = {all, FIXED + EXTRA, 1, read_cell, .chosen = (size_t[]){1}, .csv_order = "late,name"};
    assert_written(&source, TABLE_CSV, "late,name,time_ms,K0,K1,");
    assert_written(&source, TABLE_CSV, "K39\n1,'=1+1,,3,4,");
    assert_written(&source, TABLE_JSON, "\"K39\":42}]");
    strings_free(&keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_output_draws_from_the_one_description),
        cmocka_unit_test(columns_made_at_run_time_follow_the_released_ones_in_csv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
