#include "unit.h"

#include "analysis/sample.h"
#include "tui/widgets/heatmap.h"
#include "tui/widgets/plot.h"
#include "tui/widgets/plot_window.h"
#include "tui/widgets/sheet.h"
#include "tui/widgets/table.h"

static struct canvas canvas;
static struct buf text;

static struct rect blank(int width, int height, enum glyphs glyphs)
{
    canvas_reset(&canvas, width, height, glyphs);
    return canvas_area(&canvas);
}

static const char *drawn(void)
{
    buf_truncate(&text, 0);
    canvas_dump(&canvas, &text);
    return buf_text(&text);
}

TEST(a_scale_holds_its_values_and_labels_each_row_truly)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        double unit = pow(10, (double)sample_draw(&seed, 16) - 8);
        double low = ((double)sample_draw(&seed, 2000) - 500) * unit;
        struct extent extent = {low, low + (double)sample_draw(&seed, round % 2 ? 3000 : 20) * unit};
        int rows = 1 + (int)sample_draw(&seed, 40);
        struct plot_scale scale = plot_scale_fit(extent, rows, round % 5 == 0);
        assert_true(plot_scale_height(&scale, extent.low) > -1e-6);
        assert_true(plot_scale_height(&scale, extent.high) < rows + 1e-6);
        for (int row = 0; row < rows && !scale.log; row++) {
            if (!plot_scale_is_labelled(&scale, row))
                continue;
            struct units_text label = plot_scale_label(&scale, row);
            char *suffix;
            double value = strtod(label.text, &suffix);
            value *= *suffix ? pow(1000, (double)strcspn("pnum kMGT", suffix) - 4) : 1;
            assert_in_range(strlen(label.text), 1, PLOT_GUTTER);
            assert_near(value, plot_scale_value(&scale, row), scale.step / 100);
        }
    }
}

static void plot_values(const double *values, size_t count, struct extent extent, enum glyphs glyphs)
{
    struct plot plot = {.slots = count, .line = values, .extent = extent, .cursor = PLOT_NO_CURSOR};
    plot_draw(&plot, &canvas, blank(12, 6, glyphs), false);
}

TEST(a_point_is_in_the_same_cell_in_braille_blocks_and_ascii)
{
    static const double values[] = {10, NAN, 20, NAN, 30, NAN, 40, 900};
    plot_values(values, 8, (struct extent){10, 40}, GLYPHS_BRAILLE);
    assert_string_equal(drawn(),
                        "      ┌────┐\n    40┤   ⠂│\n    30┤  ⠂ │\n    20┤ ⠂  │\n    10┤⠂   │\n      └────┘\n");
    plot_values(values, 8, (struct extent){10, 40}, GLYPHS_BLOCKS);
    assert_contains(drawn(), "40┤   ▀│\n    30┤  ▀ │\n    20┤ ▀  │\n    10┤▀   │");
    plot_values(values, 8, (struct extent){10, 40}, GLYPHS_ASCII);
    assert_contains(drawn(), "40+   -|\n    30+  - |\n    20+ -  |\n    10+-   |");
}

TEST(points_that_share_a_column_keep_their_extremes)
{
    double values[4000];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = i == 1234 ? 40 : i == 2345 ? 10 : 20;
    plot_values(values, COUNT_OF(values), (struct extent){10, 40}, GLYPHS_ASCII);
    assert_int_not_equal(canvas_at(&canvas, 8, 1).character, ' ');
    assert_int_not_equal(canvas_at(&canvas, 9, 4).character, ' ');
    assert_int_equal(canvas_at(&canvas, 7, 1).character, ' ');
}

TEST(points_off_the_scale_are_marked_at_its_edge_and_counted)
{
    static const double values[] = {1e9, 20, 20, -5};
    struct plot plot = {.slots = 4, .line = values, .extent = {10, 40}, .cursor = PLOT_NO_CURSOR};
    struct plot_overflow overflow = plot_draw(&plot, &canvas, blank(12, 6, GLYPHS_BRAILLE), false);
    assert_int_equal(overflow.above, 1);
    assert_int_equal(overflow.below, 1);
    assert_contains(drawn(), "40┤▲   │");
    assert_contains(drawn(), "10┤   ▼│");
}

TEST(a_curve_is_unbroken_across_holes_and_its_last_value_is_on_the_axis)
{
    static const double values[] = {10, NAN, 30, 30}, flat[] = {40, 40, 40, 40};
    struct plot plot = {.slots = 4,
                        .curves = {{values, STROKE_HEAVY, 0, "30.0"}, {flat, STROKE_DASHED}},
                        .extent = {10, 40},
                        .cursor = PLOT_NO_CURSOR};
    plot_draw(&plot, &canvas, blank(12, 6, GLYPHS_BRAILLE), false);
    assert_contains(drawn(), "40┤╌╌╌╌│\n  30.0►  ┏━│\n    20┤ ┏┛ │\n    10┤━┛  │");
    plot_draw(&plot, &canvas, blank(12, 6, GLYPHS_ASCII), false);
    assert_contains(drawn(), "40+~~~~|\n  30.0>  +=|\n    20+ ++ |\n    10+=+  |");
}

TEST(a_window_always_shows_its_cursor_or_the_newest_point)
{
    static const enum action actions[] = {ACTION_LEFT, ACTION_RIGHT, ACTION_PAGE_UP, ACTION_PAGE_DOWN, ACTION_FIRST,
                                          ACTION_LAST, ACTION_BACK,  ACTION_BACK,    ACTION_ZOOM_IN,   ACTION_ZOOM_OUT};
    struct plot_window window = {0};
    uint64_t seed = 2;
    size_t count = 1;
    for (int round = 0; round < 50000; round++) {
        count = sample_draw(&seed, 50) ? count + sample_draw(&seed, 3) : 1 + sample_draw(&seed, 900);
        plot_window_place(&window, count, (size_t[]){0, count, 112}[sample_draw(&seed, 3)], 256);
        assert_in_range(window.has_cursor ? window.cursor : count - 1, window.first, window.first + window.slots - 1);
        plot_window_act(&window, actions[sample_draw(&seed, COUNT_OF(actions))]);
    }
}

TEST(a_growing_window_seldom_moves)
{
    struct plot_window window = {0};
    int moves = 0;
    for (size_t count = 1; count <= 1000; count++) {
        struct plot_window before = window;
        plot_window_place(&window, count, 0, 256);
        moves += before.first != window.first || before.slots != window.slots;
    }
    assert_in_range(moves, 1, 12);
}

static void fruit_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    static const char *const names[] = {"pear", "Apple", "fig", "plum(red"};
    static const double weights[] = {5, 9, NAN, 5};
    (void)context;
    cell->text = column ? NULL : names[row];
    cell->number = column ? weights[row] : NAN;
}

static const struct table_column fruit_columns[] = {{"name", 8}, {"weight", 7, .numeric = true}};
static const struct table_source fruit = {fruit_columns, 2, 4, fruit_cell};

static const char *fruit_order(struct table *table)
{
    table_draw(table, &fruit, &canvas, blank(20, 6, GLYPHS_ASCII));
    buf_truncate(&text, 0);
    vec_each (row, &table->order)
        buf_printf(&text, "%zu", *row);
    return buf_text(&text);
}

TEST(a_table_sorts_with_ties_in_order_and_unknowns_last)
{
    static const struct {
        enum action action;
        const char *order;
    } steps[] = {{ACTION_NONE, "0123"},
                 {ACTION_SORT, "1203"},
                 {ACTION_SORT, "1032"},
                 {ACTION_REVERSE, "0312"},
                 {ACTION_SORT, "0123"}};
    struct table table = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        table_act(&table, &fruit, steps[i].action, &(struct request){0});
        assert_string_equal(fruit_order(&table), steps[i].order);
    }
    assert_contains(drawn(), "fig            -\n");
    table_free(&table);
}

TEST(a_table_filters_by_patterns_and_comparisons)
{
    static const char *const cases[][2] = {{"^p", "03"},        {"APPLE", "1"}, {"!p", "2"},  {"weight>5", "1"},
                                           {"w<=5 !pear", "3"}, {"(r", "3"},    {"none", ""}, {" ", "0123"}};
    struct table table = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        table_typed(&table, TYPING_CHANGED, cases[i][0]);
        assert_string_equal(fruit_order(&table), cases[i][1]);
    }
    table_free(&table);
}

TEST(a_click_sorts_by_a_title_or_selects_a_row)
{
    struct table table = {0};
    fruit_order(&table);
    table_click(&table, &fruit, 12, 0);
    assert_string_equal(fruit_order(&table), "1032");
    table_click(&table, &fruit, 1, 3);
    assert_int_equal(table_selected(&table, &fruit), 3);
    table_free(&table);
}

TEST(a_heat_cell_shows_the_highest_of_its_values_in_a_shape_of_its_own)
{
    static const float percents[] = {0, -3, 0, 3, 7, 0, 12, 12, 0, 50, NAN, NAN};
    struct heatmap map = {&(struct heatmap_row){"r0"}, 1, COUNT_OF(percents), percents, -1};
    heatmap_draw(&map, &canvas, blank(11, 1, GLYPHS_BRAILLE));
    assert_string_equal(drawn(), "r0   ·░▒▓█\n");
    heatmap_draw(&map, &canvas, blank(11, 1, GLYPHS_ASCII));
    assert_string_equal(drawn(), "r0   .:=%#\n");
}

TEST(a_sheet_says_what_is_hidden_and_scrolls_to_its_last_row)
{
    for (int top = 0; top <= 100; top += 100) {
        struct sheet sheet = sheet_open(&canvas, blank(20, 4, GLYPHS_ASCII), 20);
        for (int row = 0; row < 10; row++)
            sheet_pair(&sheet, "row", ROLE_TEXT, "%d", row);
        sheet_show(&sheet, &canvas, &(int){top});
        assert_contains(drawn(), top ? " 9\n" : "7 more lines");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scale_holds_its_values_and_labels_each_row_truly),
        cmocka_unit_test(a_point_is_in_the_same_cell_in_braille_blocks_and_ascii),
        cmocka_unit_test(points_that_share_a_column_keep_their_extremes),
        cmocka_unit_test(points_off_the_scale_are_marked_at_its_edge_and_counted),
        cmocka_unit_test(a_curve_is_unbroken_across_holes_and_its_last_value_is_on_the_axis),
        cmocka_unit_test(a_window_always_shows_its_cursor_or_the_newest_point),
        cmocka_unit_test(a_growing_window_seldom_moves),
        cmocka_unit_test(a_table_sorts_with_ties_in_order_and_unknowns_last),
        cmocka_unit_test(a_table_filters_by_patterns_and_comparisons),
        cmocka_unit_test(a_click_sorts_by_a_title_or_selects_a_row),
        cmocka_unit_test(a_heat_cell_shows_the_highest_of_its_values_in_a_shape_of_its_own),
        cmocka_unit_test(a_sheet_says_what_is_hidden_and_scrolls_to_its_last_row),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    canvas_free(&canvas);
    buf_free(&text);
    return failed;
}
