#include "analysis/faults.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/diagnosis.h"

struct rank_set {
    uint64_t bits[RUN_MAX_RANKS / 64];
    int count;
};

static bool set_has(const struct rank_set *set, int rank)
{
    return rank >= 0 && rank < RUN_MAX_RANKS && (set->bits[rank / 64] >> (unsigned)(rank % 64) & 1U);
}

static void set_add(struct rank_set *set, int rank)
{
    if (rank < 0 || rank >= RUN_MAX_RANKS || set_has(set, rank))
        return;
    set->bits[rank / 64] |= (uint64_t)1 << (unsigned)(rank % 64);
    set->count++;
}

/* "ranks 0-4, 6-7", cut short with dots where it would not fit. */
static void describe_set(const struct rank_set *set, const char *lead, char *text, size_t size)
{
    enum { LONGEST_RANGE = 16 };
    size_t length = (size_t)snprintf(text, size, "%s%s", lead, set->count == 1 ? "rank" : "ranks");
    const char *comma = "";
    for (int rank = 0; rank < RUN_MAX_RANKS; rank++) {
        int first = rank;
        if (!set_has(set, rank))
            continue;
        while (set_has(set, rank + 1))
            rank++;
        if (length + LONGEST_RANGE >= size) {
            snprintf(text + length, size - length, "...");
            return;
        }
        length += (size_t)(first == rank ? snprintf(text + length, size - length, "%s %d", comma, rank)
                                         : snprintf(text + length, size - length, "%s %d-%d", comma, first, rank));
        comma = ",";
    }
}

const struct phase *fault_phase(const struct run *run, const struct fault *fault)
{
    vec_each (phase, &run->phases)
        if (fault->pass != NO_PASS && phase->pass == fault->pass)
            return phase;
    size_t count = RUN_COUNT_UNTIL(&run->phases, fault->moment);
    return count ? &run->phases.items[count - 1] : NULL;
}

bool fault_same_phase(const struct run *run, const struct fault *a, const struct fault *b)
{
    return RUN_COUNT_UNTIL(&run->phases, a->moment) == RUN_COUNT_UNTIL(&run->phases, b->moment);
}

/* torchrun's report gives an entry's rank on the line before its exit code. */
static int stated_rank(const struct run *run, const struct fault *fault)
{
    const struct fault *before = fault > run->faults.items ? fault - 1 : NULL;
    bool follows_rank = fault->role == FAULT_EXIT && before && before->role == FAULT_HINT && before->rank != NO_RANK &&
                        fault->moment - before->moment <= 2;
    return follows_rank ? before->rank : fault->rank;
}

/* The rank of a process id. The report's global rank comes after, and so replaces, the agent's local one. */
static int rank_of_process(const struct run *run, const struct fault *fault)
{
    int rank = NO_RANK;
    vec_each (other, &run->faults)
        if (fault->pid && other->pid == fault->pid && other->pass == fault->pass && stated_rank(run, other) != NO_RANK)
            rank = stated_rank(run, other);
    return rank;
}

int fault_rank(const struct run *run, const struct fault *fault)
{
    int rank = rank_of_process(run, fault);
    const struct fault *exit = NULL;
    if (fault->role != FAULT_EXIT && fault->rank != NO_RANK)
        return fault->rank;
    if (rank != NO_RANK || fault->role == FAULT_EXIT)
        return rank != NO_RANK ? rank : stated_rank(run, fault);
    vec_each (other, &run->faults) {
        if (other <= fault || other->pass != fault->pass)
            continue;
        if (other->role == fault->role && other->kind == fault->kind && other->rank != NO_RANK)
            return other->rank;
        if (!exit && other->role == FAULT_EXIT && other->exit_code != -SIGTERM && stated_rank(run, other) != NO_RANK)
            exit = other;
    }
    /* The first to exit is taken to have written the line, unless the line is known to be another process's. */
    if (!exit || (fault->pid && exit->pid))
        return NO_RANK;
    return exit->pid ? rank_of_process(run, exit) : stated_rank(run, exit);
}

/* How often one stream has the message. A pass file and the log both carry it, and the fuller of them counts. */
struct tally {
    int in_log, in_files;
    struct rank_set ranks;
};

static void tally_add(struct tally *tally, const struct run *run, const struct fault *fault)
{
    *(run_stream_is_log(run, fault->stream) ? &tally->in_log : &tally->in_files) += 1;
    set_add(&tally->ranks, stated_rank(run, fault));
}

static int tally_describe(const struct tally *tally, char *text, size_t size)
{
    char lead[32];
    int count = tally->ranks.count ? tally->ranks.count : MAX_OF(tally->in_log, tally->in_files);
    text[0] = '\0';
    snprintf(lead, sizeof lead, "\xC3\x97%d, ", count);
    if (count > 1 && tally->ranks.count)
        describe_set(&tally->ranks, lead, text, size);
    else if (count > 1)
        snprintf(text, size, "\xC3\x97%d", count);
    return count;
}

static bool alike(const struct fault *a, const struct fault *b)
{
    return a->pass == b->pass && a->signature == b->signature && a->exit_code == b->exit_code;
}

static int count_repeats(const struct run *run, const struct fault *fault, char *text, size_t size)
{
    struct tally tally = {0};
    vec_each (other, &run->faults)
        if (alike(other, fault))
            tally_add(&tally, run, other);
    return tally_describe(&tally, text, size);
}

void fault_describe_repeats(const struct run *run, const struct fault *fault, char *text, size_t size)
{
    count_repeats(run, fault, text, size);
}

void fault_describe_victims(const struct run *run, const struct fault *cause, int rank, char *text, size_t size)
{
    struct rank_set culprits = {0}, victims = {0};
    set_add(&culprits, rank);
    vec_each (fault, &run->faults)
        if (alike(fault, cause) ||
            (fault->pass == cause->pass && (fault->role == FAULT_CAUSE || fault->role == FAULT_ECHO)))
            set_add(&culprits, stated_rank(run, fault));
    vec_each (fault, &run->faults) {
        bool followed = fault->role == FAULT_SYMPTOM || (fault->role == FAULT_EXIT && fault->exit_code < 0);
        if (fault->pass == cause->pass && followed && !set_has(&culprits, stated_rank(run, fault)))
            set_add(&victims, stated_rank(run, fault));
    }
    if (victims.count && culprits.count)
        describe_set(&victims, "", text, size);
}

fault_groups run_fault_groups(const struct run *run)
{
    enum { MOST_GROUPS = 200, MORE_EXITS = 20 };
    fault_groups groups = {0};
    vec_each (fault, &run->faults) {
        bool known = fault->role == FAULT_HINT || fault->role == FAULT_MARKER ||
                     groups.count >= (fault->role == FAULT_EXIT ? MOST_GROUPS + MORE_EXITS : MOST_GROUPS);
        vec_each (group, &groups)
            known = known || alike(group->first, fault);
        if (known)
            continue;
        struct fault_group *group = vec_add(&groups);
        group->first = fault;
        group->count = count_repeats(run, fault, group->repeats, sizeof group->repeats);
    }
    return groups;
}
