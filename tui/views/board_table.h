/* The board's lines as a table, with columns to suit the width. */
#ifndef RFTOP_TUI_VIEWS_BOARD_TABLE_H
#define RFTOP_TUI_VIEWS_BOARD_TABLE_H

#include "tui/views/board.h"

/* It lives for one frame. The holder sets the first five fields, and calls board_table_free. */
struct board_table {
    const struct board *board;
    const struct session *on_screen; /* whose header is above the board; or NULL */
    struct board_baseline baseline;
    int width;
    size_t first_key; /* of those that differ, the one that is given room first */

    VEC(struct table_column) columns;
    size_t hidden_keys; /* that have no room */
    bool mixed;         /* the runs are not all measured in one unit */
};

struct table_source board_table_source(struct board_table *table);
void board_table_free(struct board_table *table);

/* Which turn for room a key has, from 0, among `count` keys. */
int board_key_turn(size_t key, size_t first_key, size_t count);
/* Cells that other tables of runs share. */
void board_result_cell(const struct board_run *run, bool with_unit, struct table_cell *cell);
/* "rf-main k2x9p" */
void board_title_cell(const struct board_run *run, struct table_cell *cell);
/* The unit that all the runs are measured in, or NULL if there are several. */
const char *board_common_unit(const catalog_rows *rows);

#endif
