#include "report/table.h"

#include <math.h>

#include "base/vec.h"

void table_cell_printf(struct table_cell *cell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell->buffer, sizeof cell->buffer, format, arguments);
    va_end(arguments);
    cell->text = cell->buffer;
}

bool table_has_column(const struct table_column *column, enum table_output output)
{
    if (column->except & output)
        return false;
    return output == TABLE_SCREEN ? column->width > 0
           : output & TABLE_PAGE  ? column->title != NULL
                                  : column->key != NULL;
}

struct table_heading table_heading(const struct table_column *column, enum table_output output)
{
    struct table_heading heading;
    snprintf(heading.text, sizeof heading.text, "%s%s%s",
             output & TABLE_PAGE && column->page_title ? column->page_title : column->title, column->unit ? " " : "",
             column->unit ? column->unit : "");
    return heading;
}

void table_read_cell(const struct table_source *source, size_t row, int column, enum table_output output,
                     struct table_cell *cell)
{
    cell->output = output;
    cell->text = NULL;
    cell->json = NULL;
    cell->number = cell->bar = NAN;
    cell->style = cell->bar_style = 0;
    source->cell(source->context, source->chosen ? source->chosen[row] : row, column, cell);
}

const char *table_cell_text(const struct table_column *column, struct table_cell *cell)
{
    if (cell->text)
        return cell->text;
    struct units_text number = column->format && !isnan(cell->number) ? column->format(cell->number)
                                                                      : units_number(cell->number, column->decimals);
    return memcpy(cell->buffer, number.text, sizeof number.text);
}

static bool gives_text(const struct table_column *column, const struct table_cell *cell)
{
    return cell->text && !column->numeric && !column->flag;
}

cJSON *table_json_row(const struct table_source *source, size_t row)
{
    cJSON *object = cJSON_CreateObject();
    for (int at = 0; at < source->column_count; at++) {
        const struct table_column *column = &source->columns[at];
        struct table_cell cell;
        if (!table_has_column(column, TABLE_JSON))
            continue;
        table_read_cell(source, row, at, TABLE_JSON, &cell);
        if (cell.json)
            cJSON_AddItemToObject(object, column->key, cell.json);
        else if (gives_text(column, &cell))
            json_add_text(object, column->key, cell.text);
        else if (column->flag && !isnan(cell.number))
            cJSON_AddBoolToObject(object, column->key, cell.number != 0);
        else
            json_add_number(object, column->key, cell.number);
    }
    return object;
}

cJSON *table_json(const struct table_source *source)
{
    cJSON *array = cJSON_CreateArray();
    for (size_t row = 0; row < source->rows; row++)
        cJSON_AddItemToArray(array, table_json_row(source, row));
    return array;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

/* An apostrophe keeps a spreadsheet from taking text for a formula. In some locales a semicolon starts a cell too. */
static void put_text(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fputs(quote, out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quote, out);
}

typedef VEC(int) column_numbers;

static void choose_column(column_numbers *order, const struct table_source *source, int column)
{
    vec_each (chosen, order)
        if (*chosen == column)
            return;
    if (table_has_column(&source->columns[column], TABLE_CSV))
        vec_push(order, column);
}

static column_numbers csv_columns(const struct table_source *source)
{
    column_numbers order = {0};
    for (const char *keys = source->csv_order; keys && *keys; keys += *keys == ',') {
        struct slice key = {keys, strcspn(keys, ",")};
        for (int column = 0; column < source->column_count; column++)
            if (source->columns[column].key && slice_is(key, source->columns[column].key))
                choose_column(&order, source, column);
        keys += key.length;
    }
    for (int column = 0; column < source->column_count; column++)
        choose_column(&order, source, column);
    return order;
}

void table_csv_header(FILE *out, const struct table_source *source)
{
    column_numbers order = csv_columns(source);
    vec_each (column, &order) {
        if (column != order.items)
            fputc(',', out);
        put_text(out, source->columns[*column].key);
    }
    fputc('\n', out);
    vec_free(&order);
}

void table_csv_rows(FILE *out, const struct table_source *source)
{
    column_numbers order = csv_columns(source);
    for (size_t row = 0; row < source->rows; row++) {
        vec_each (column, &order) {
            struct table_cell cell;
            table_read_cell(source, row, *column, TABLE_CSV, &cell);
            if (column != order.items)
                fputc(',', out);
            if (gives_text(&source->columns[*column], &cell))
                put_text(out, cell.text);
            else if (isfinite(cell.number))
                fprintf(out, "%.12g", cell.number);
        }
        fputc('\n', out);
    }
    vec_free(&order);
}

void table_csv(FILE *out, const struct table_source *source)
{
    table_csv_header(out, source);
    table_csv_rows(out, source);
}
