/* The table of every block of a run. */
#ifndef RFTOP_REPORT_BLOCK_TABLE_H
#define RFTOP_REPORT_BLOCK_TABLE_H

#include <stdio.h>

#include "model/run.h"

void blocks_write_csv(FILE *out, const struct run *run);

#endif
