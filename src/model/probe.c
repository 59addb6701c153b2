#include "model/probe.h"

const char *const rank_state_names[] = {"running", "working", "idle", "stopped", "exited", NULL};

const struct probe_rank *probe_rank(const struct probe *probe, int rank)
{
    if (!probe)
        return NULL;
    vec_each (each, &probe->ranks)
        if (each->rank == rank)
            return each;
    return NULL;
}

int probe_count(const struct probe *probe, enum rank_state state)
{
    int count = 0;
    if (!probe)
        return 0;
    vec_each (each, &probe->ranks)
        count += each->state == state;
    return count;
}
