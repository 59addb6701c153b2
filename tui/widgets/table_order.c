#include "tui/widgets/table_order.h"

#include <math.h>
#include <strings.h>

#include "base/regex.h"

/* A pattern that is slow on every row would hold up the screen, so after this many it is taken as plain text. */
#define COSTLY_MATCHES 2

struct term {
    char *word;
    bool negated;
    struct regex *pattern; /* NULL for a comparison */
    int costly;
    int column;
    bool less, equal, greater;
    double limit;
};
typedef VEC(struct term) terms;

struct key {
    size_t row;
    double number;
    char *text;
};

static bool read_comparison(const struct table_source *source, const char *word, struct term *term)
{
    size_t name = strcspn(word, "<=>"), signs = strspn(word + name, "<=>");
    term->limit = slice_number(slice_of(word + name + signs));
    term->less = memchr(word + name, '<', signs);
    term->equal = memchr(word + name, '=', signs);
    term->greater = memchr(word + name, '>', signs);
    for (term->column = 0; name && !isnan(term->limit) && term->column < source->column_count; term->column++)
        if (table_has_column(&source->columns[term->column], TABLE_SCREEN) &&
            strncasecmp(source->columns[term->column].title, word, name) == 0)
            return true;
    return false;
}

/* What is not a pattern, perhaps because it is half typed, is looked for as it stands. */
static struct regex *compile(const char *word, bool literal)
{
    struct error ignored = {0};
    struct regex *pattern = literal ? NULL : regex_compile(word, REGEX_CASELESS | REGEX_UNTRUSTED, &ignored);
    return pattern ? pattern : regex_compile(word, REGEX_CASELESS | REGEX_LITERAL, &ignored);
}

static terms read_filter(const struct table_source *source, const char *filter)
{
    terms all = {0};
    struct slice rest = slice_of(filter ? filter : "");
    for (struct slice word; (word = slice_next_word(&rest)).length;) {
        struct term term = {.negated = word.data[0] == '!' && word.length > 1};
        term.word = mem_strndup(word.data + term.negated, word.length - term.negated);
        if (read_comparison(source, term.word, &term) || (term.pattern = compile(term.word, false)))
            vec_push(&all, term);
        else
            free(term.word);
    }
    return all;
}

static bool found_in(struct term *term, const char *text)
{
    enum regex_result result = regex_search(term->pattern, slice_of(text), 0);
    struct regex *plain =
        result == REGEX_TOO_COSTLY && ++term->costly == COSTLY_MATCHES ? compile(term->word, true) : NULL;
    if (plain) {
        regex_free(term->pattern);
        term->pattern = plain;
    }
    return result == REGEX_MATCH;
}

static bool holds(const struct table_source *source, size_t row, struct term *term)
{
    struct table_cell cell;
    if (!term->pattern) {
        table_read_cell(source, row, term->column, TABLE_SCREEN, &cell);
        return (term->less && cell.number < term->limit) || (term->equal && cell.number == term->limit) ||
               (term->greater && cell.number > term->limit);
    }
    for (int column = 0; column < source->column_count; column++) {
        if (source->columns[column].numeric || !table_has_column(&source->columns[column], TABLE_SCREEN))
            continue;
        table_read_cell(source, row, column, TABLE_SCREEN, &cell);
        if (cell.text && found_in(term, cell.text))
            return true;
    }
    return false;
}

static void filter_rows(struct table *table, const struct table_source *source)
{
    terms filter = read_filter(source, table->filter);
    table->order.count = 0;
    for (size_t row = 0; row < source->rows; row++) {
        size_t met = 0;
        while (met < filter.count && holds(source, row, &filter.items[met]) != filter.items[met].negated)
            met++;
        if (met == filter.count)
            vec_push(&table->order, row);
    }
    vec_each (term, &filter) {
        if (term->pattern)
            regex_free(term->pattern);
        free(term->word);
    }
    vec_free(&filter);
}

static int compare_keys(const struct key *a, const struct key *b, int direction)
{
    int kind_a = !isnan(a->number) ? 0 : a->text ? 1 : 2, kind_b = !isnan(b->number) ? 0 : b->text ? 1 : 2;
    if (kind_a != kind_b)
        return kind_a - kind_b;
    int order = a->text && b->text ? strcasecmp(a->text, b->text) : (a->number > b->number) - (a->number < b->number);
    return order ? order * direction : (a->row > b->row) - (a->row < b->row);
}

static int ascending(const void *a, const void *b)
{
    return compare_keys(a, b, 1);
}

static int descending(const void *a, const void *b)
{
    return compare_keys(a, b, -1);
}

bool table_descending(const struct table *table, const struct table_source *source)
{
    return source->columns[table->sort_column].numeric != table->reversed;
}

static void sort_rows(struct table *table, const struct table_source *source)
{
    struct key *keys = mem_array(table->order.count + 1, sizeof *keys);
    for (size_t i = 0; i < table->order.count; i++) {
        struct table_cell cell;
        table_read_cell(source, table->order.items[i], table->sort_column, TABLE_SCREEN, &cell);
        keys[i] = (struct key){table->order.items[i], cell.number, isnan(cell.number) ? mem_strdup(cell.text) : NULL};
    }
    qsort(keys, table->order.count, sizeof *keys, table_descending(table, source) ? descending : ascending);
    for (size_t i = 0; i < table->order.count; i++) {
        table->order.items[i] = keys[i].row;
        free(keys[i].text);
    }
    free(keys);
}

void table_arrange(struct table *table, const struct table_source *source)
{
    filter_rows(table, source);
    if (table->sorted && table->sort_column < source->column_count) {
        sort_rows(table, source);
        return;
    }
    for (size_t i = 0, count = table->order.count; table->reversed && i < count / 2; i++) {
        size_t first = table->order.items[i];
        table->order.items[i] = table->order.items[count - 1 - i];
        table->order.items[count - 1 - i] = first;
    }
}
