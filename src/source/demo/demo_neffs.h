/* The demo's NEFFs: invented kernels of an invented model, as rows for its log and as what its profile files would say.
 */
#ifndef RFTOP_SOURCE_DEMO_DEMO_NEFFS_H
#define RFTOP_SOURCE_DEMO_DEMO_NEFFS_H

#include "session/session.h"

#define DEMO_NEFFS 48

struct demo_neff {
    char id[15];
    double total_us, tensor, gpsimd, vector, dma;
};
struct demo_neff demo_neff(int index);

/* Gives the run a summary, a graph and calls for each. */
void demo_add_neff_profile(struct session *session);

#endif
