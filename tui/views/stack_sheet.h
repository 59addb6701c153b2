/* What the Stacks view and a rank's page both write on their sheets. */
#ifndef RFTOP_TUI_VIEWS_STACK_SHEET_H
#define RFTOP_TUI_VIEWS_STACK_SHEET_H

#include "analysis/stacks.h"
#include "tui/views/view.h"
#include "tui/widgets/sheet.h"

/* A frame's function and place, after whatever `row` has had taken from it. The workload's own stand out. */
void stack_sheet_frame(struct sheet *sheet, struct rect row, const struct stack_frame *frame);
/* A heading with the stack's age, and its frames. Unless `whole`, runs of library frames are folded. */
void stack_sheet_write(struct sheet *sheet, const struct view_data *data, const char *title,
                       const struct rank_stack *stack, bool whole);
/* Why there is no stack to show, or no newer one; NULL if all is well. Valid for the frame. */
const char *stack_sheet_excuse(const struct view_data *data, bool has_stack);

#endif
