/* What the NEFF table comes to: the priorities, with the safe targets set apart, and the time by class. */
#ifndef RFTOP_TUI_VIEWS_NEFFS_PANEL_H
#define RFTOP_TUI_VIEWS_NEFFS_PANEL_H

#include "analysis/neffs.h"
#include "tui/widgets/sheet.h"

#define NEFFS_PANEL_WIDTH 38

static inline unsigned neff_class_style(enum neff_class class)
{
    return ROLE_MIXED + (unsigned)class;
}

static inline unsigned engine_style(enum engine engine)
{
    return engine == ENGINES ? ROLE_DIM : ROLE_TENSOR + (unsigned)engine;
}

void neffs_write_priorities(struct sheet *sheet, const struct neff_ranking *ranking);
void neffs_write_classes(struct sheet *sheet, const struct neff_ranking *ranking);

/* The classes in one row. */
void neffs_draw_classes(const struct neff_ranking *ranking, struct canvas *canvas, struct rect line);

#endif
