/* A look as a theme writes it ("bold red on 236"), and what is left of it on a terminal with fewer colours. */
#ifndef RFTOP_TUI_CORE_LOOK_H
#define RFTOP_TUI_CORE_LOOK_H

#include "tui/core/theme.h"

bool look_parse(const char *text, struct look *look, struct error *error);
/* The least that a terminal needs to show it as it is. */
enum depth look_depth(struct look look);
struct look look_reduce(struct look look, enum depth depth);

#endif
