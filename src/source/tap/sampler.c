#include "source/tap/sampler.h"

#include <limits.h>
#include <math.h>

#include "model/run.h"

#define TICKS_PER_SECOND 100.0 /* of /proc, on every Linux */
#define WORKING_PERCENT 2.0    /* a waiting rank's watchdog threads use less */
#define NO_LIMIT_ABOVE 1e18    /* cgroup v1 writes "none" as nearly 2^63 */
#define MAX_ANCESTORS 64

static double next_number(struct slice *rest)
{
    return slice_number(slice_next_word(rest));
}

static int next_int(struct slice *rest)
{
    double number = next_number(rest);
    return number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct probe_rank *)a)->rank - ((const struct probe_rank *)b)->rank;
}

static struct process *find(const processes *list, int pid)
{
    struct process key = {.pid = pid};
    return list->count && pid > 0 ? bsearch(&key, list->items, list->count, sizeof key, by_pid) : NULL;
}

static const struct process *earlier(const struct sampler *sampler, const struct process *process)
{
    const struct process *old = find(&sampler->before, process->pid);
    return old && old->started == process->started ? old : NULL;
}

static enum process_role role_of(struct slice name)
{
    if (slice_is(name, "neuronx-cc") || slice_is(name, "neuron-cc"))
        return PROCESS_COMPILER;
    return slice_is(name, "neuron-profile") || slice_is(name, "neuron-explorer") ? PROCESS_PROFILER : PROCESS_OTHER;
}

/* "PID (NAME) STATE PARENT ...", where the name may hold anything. The fields are numbered as in proc(5). */
static void take_stat(struct sampler *sampler, int pid, struct slice rest)
{
    size_t end = rest.length;
    while (end && rest.data[end - 1] != ')')
        end--;
    if (end < 3 || !slice_starts(rest, " (") || sampler->now.count == SAMPLER_MAX_PROCESSES)
        return;
    struct process process = {.pid = pid, .rank = NO_RANK, .role = role_of((struct slice){rest.data + 2, end - 3})};
    memcpy(process.name, rest.data + 2, MIN_OF(end - 3, sizeof process.name - 1));
    rest = slice_after(rest, end);
    struct slice state = slice_next_word(&rest);
    process.parent = next_int(&rest);
    double field[25];
    for (int number = 5; number <= 24; number++)
        field[number] = next_number(&rest);
    process.ticks = field[14] + field[15];
    process.children_ticks = field[16] + field[17];
    process.started = field[22];
    process.pages = field[24];
    if (!isfinite(process.ticks + process.children_ticks + process.started + process.pages) || state.data[0] == 'Z')
        return;
    process.state = state.data[0];

    const struct process *old = earlier(sampler, &process);
    if (old) {
        process.rank = old->rank;
        process.helper = old->helper;
        process.role = process.role ? process.role : old->role;
    }
    vec_push(&sampler->now, process);
}

static void take_about(struct sampler *sampler, struct slice word, struct slice rest)
{
    int pid = next_int(&rest);
    vec_each (process, &sampler->now) {
        if (process->pid != pid)
            continue;
        if (slice_is(word, "tool")) {
            process->role = role_of(slice_trim(rest));
        } else {
            int rank = next_int(&rest);
            process->rank = rank < RUN_MAX_RANKS ? rank : NO_RANK;
        }
        return;
    }
}

void sampler_begin(struct sampler *sampler, double uptime)
{
    sampler->now.count = 0;
    sampler->uptime = uptime;
    sampler->used = sampler->limit = NAN;
    sampler->inactive_file = sampler->active_file = 0;
    sampler->captures = -1;
    sampler->captures_total = 0;
}

void sampler_line(struct sampler *sampler, struct slice line)
{
    struct slice rest = line, word = slice_next_word(&rest);
    int pid = next_int(&line);
    if (pid > 0)
        take_stat(sampler, pid, rest);
    else if (slice_is(word, "rank") || slice_is(word, "tool"))
        take_about(sampler, word, rest);
    else if (slice_is(word, "inactive_file") || slice_is(word, "total_inactive_file"))
        sampler->inactive_file = fmax(sampler->inactive_file, next_number(&rest));
    else if (slice_is(word, "active_file") || slice_is(word, "total_active_file"))
        sampler->active_file = fmax(sampler->active_file, next_number(&rest));
}

void sampler_memory(struct sampler *sampler, struct slice arguments)
{
    sampler->used = next_number(&arguments);
    sampler->limit = next_number(&arguments);
}

void sampler_captures(struct sampler *sampler, struct slice arguments)
{
    int summaries = next_int(&arguments), traces = next_int(&arguments), neffs = next_int(&arguments);
    sampler->captures = summaries > 0 ? summaries : traces;
    sampler->captures_total = neffs >= sampler->captures && neffs > 1 ? neffs : 0;
}

/* ---- From processes to the probe ---- */

static bool is_rank(const struct sampler *sampler, const struct process *process)
{
    const struct process *parent = find(&sampler->now, process->parent);
    return process->rank != NO_RANK && !process->helper && !process->launcher && parent && parent->launcher;
}

/* The nearest of a process and its ancestors that passes the test, or NULL. */
static const struct process *ancestor(const struct sampler *sampler, const struct process *process,
                                      bool (*test)(const struct sampler *, const struct process *))
{
    for (int depth = 0; process && depth < MAX_ANCESTORS; depth++, process = find(&sampler->now, process->parent))
        if (test(sampler, process))
            return process;
    return NULL;
}

static bool is_script(const struct sampler *sampler, const struct process *process)
{
    return process->pid == sampler->script;
}

static bool is_compiler(const struct sampler *sampler, const struct process *process)
{
    (void)sampler;
    return process->role == PROCESS_COMPILER;
}

/* RANK may be set for the whole container, and a rank's children inherit it. So a rank is a child of a launcher: a
 * process that gave some child a RANK that is not its own. */
static void find_ranks(struct sampler *sampler)
{
    vec_each (process, &sampler->now) {
        struct process *parent = find(&sampler->now, process->parent);
        if (parent && process->rank != NO_RANK && !process->helper && parent->rank != process->rank)
            parent->launcher = true;
    }
    vec_each (process, &sampler->now)
        if (process->rank != NO_RANK && ancestor(sampler, find(&sampler->now, process->parent), is_rank))
            process->helper = true;
}

static struct probe_rank *rank_entry(struct probe *probe, int rank)
{
    vec_each (entry, &probe->ranks)
        if (entry->rank == rank)
            return entry;
    vec_push(&probe->ranks, (struct probe_rank){.rank = rank, .state = RANK_EXITED});
    return vec_last(&probe->ranks);
}

static bool still_runs(const struct sampler *sampler, const struct probe_rank *entry)
{
    const struct process *process = find(&sampler->now, entry->pid);
    return process && process->rank == entry->rank;
}

static void list_ranks(struct sampler *sampler)
{
    struct probe *probe = &sampler->probe;
    bool same_launch = false;
    vec_each (entry, &probe->ranks)
        same_launch |= still_runs(sampler, entry);
    vec_each (process, &sampler->now) {
        if (!is_rank(sampler, process) || ancestor(sampler, process, is_script))
            continue;
        probe->ranks.count *= same_launch;
        same_launch = true;
        struct probe_rank *entry = rank_entry(probe, process->rank);
        if (!still_runs(sampler, entry))
            *entry = (struct probe_rank){.rank = process->rank, .pid = process->pid};
    }
    /* Ranks are started in order, so one that is missing between two others has been and gone. */
    vec_sort(&probe->ranks, by_rank);
    for (size_t at = 1, count = probe->ranks.count; at < count; at++)
        for (int rank = probe->ranks.items[at - 1].rank + 1; rank < probe->ranks.items[at].rank; rank++)
            vec_push(&probe->ranks, (struct probe_rank){.rank = rank, .state = RANK_EXITED});
    vec_sort(&probe->ranks, by_rank);
}

/* Shares out the CPU used since the last sample. Returns whether anything worked, even a process that came and went. */
static bool share_cpu(struct sampler *sampler, double seconds)
{
    struct probe *probe = &sampler->probe;
    double percent_per_tick = seconds > 0 ? 100 / TICKS_PER_SECOND / seconds : NAN, reaped = 0;
    probe->compiler_cpu_percent = probe->other_cpu_percent = 0 * percent_per_tick;
    vec_each (entry, &probe->ranks)
        entry->cpu_percent = 0 * percent_per_tick;
    vec_each (process, &sampler->now) {
        if (ancestor(sampler, process, is_script))
            continue;
        const struct process *old = earlier(sampler, process), *rank = ancestor(sampler, process, is_rank);
        double percent = (process->ticks - (old ? old->ticks : 0)) * percent_per_tick;
        reaped += (process->children_ticks - (old ? old->children_ticks : 0)) * percent_per_tick;
        bool compiling = ancestor(sampler, process, is_compiler);
        probe->compiler_cpu_percent += compiling ? percent : 0;
        probe->other_cpu_percent += compiling || rank ? 0 : percent;
        if (rank)
            rank_entry(probe, rank->rank)->cpu_percent += percent;
    }
    /* Others include a launcher that polls, and any other rftop's tap. */
    return !(probe->compiler_cpu_percent < WORKING_PERCENT && probe->other_cpu_percent + reaped < 2 * WORKING_PERCENT);
}

static enum rank_state state_of(const struct process *process, double cpu_percent)
{
    if (!process)
        return RANK_EXITED;
    if (process->state == 'T' || process->state == 't')
        return RANK_STOPPED;
    if (isnan(cpu_percent))
        return RANK_PRESENT;
    return cpu_percent >= WORKING_PERCENT || process->state == 'R' ? RANK_WORKING : RANK_IDLE;
}

static void update_ranks(struct sampler *sampler, nanos elapsed)
{
    vec_each (entry, &sampler->probe.ranks) {
        const struct process *process = still_runs(sampler, entry) ? find(&sampler->now, entry->pid) : NULL;
        enum rank_state state = state_of(process, entry->cpu_percent);
        entry->state_for = state == entry->state ? entry->state_for + elapsed : 0;
        entry->state = state;
        entry->memory_bytes = process ? process->pages * sampler->page_size : NAN;
        entry->cpu_percent = process ? entry->cpu_percent : NAN;
    }
}

/* A tool's own children, forked with its name, are not counted again. */
static int count_tools(const struct sampler *sampler, enum process_role role)
{
    int count = 0;
    vec_each (process, &sampler->now) {
        const struct process *parent = find(&sampler->now, process->parent);
        count += process->role == role && !(parent && parent->role == role);
    }
    return count;
}

void sampler_end(struct sampler *sampler, nanos now)
{
    struct probe *probe = &sampler->probe;
    double seconds = sampler->uptime - sampler->uptime_before;
    if (!sampler->before.count || !(seconds > 0 && seconds < 3600))
        seconds = 0;
    nanos elapsed = (nanos)(seconds * (double)SECOND);
    vec_sort(&sampler->now, by_pid);
    find_ranks(sampler);
    list_ranks(sampler);
    bool worked = share_cpu(sampler, seconds);
    update_ranks(sampler, elapsed);

    probe->sampled_at = now;
    probe->compilers = count_tools(sampler, PROCESS_COMPILER);
    probe->profilers = count_tools(sampler, PROCESS_PROFILER);
    probe->idle_for = worked || probe_count(probe, RANK_WORKING) ? 0 : probe->idle_for + elapsed;
    probe->no_compiler_for = probe->compilers ? 0 : probe->no_compiler_for + elapsed;
    /* The kernel drops cached files before it kills anything, and a Job that writes files would seem to leak. */
    probe->memory_bytes = sampler->used - fmin(sampler->inactive_file + sampler->active_file, sampler->used);
    probe->memory_limit_bytes = sampler->limit < NO_LIMIT_ABOVE ? sampler->limit : NAN;
    probe->captures = sampler->captures;
    probe->captures_total = sampler->captures_total;

    processes spare = sampler->before;
    sampler->before = sampler->now;
    sampler->now = spare;
    sampler->now.count = 0;
    sampler->uptime_before = sampler->uptime;
}

size_t sampler_largest(const struct sampler *sampler, struct process largest[SAMPLER_LARGEST])
{
    size_t count = 0;
    vec_each (process, &sampler->before) {
        size_t at = count;
        while (at && largest[at - 1].pages < process->pages)
            at--;
        if (at == SAMPLER_LARGEST || process->pid == sampler->script || process->parent == sampler->script)
            continue;
        count = MIN_OF(count + 1, SAMPLER_LARGEST);
        memmove(largest + at + 1, largest + at, (count - at - 1) * sizeof *largest);
        const struct probe_rank *entry = probe_rank(&sampler->probe, process->rank);
        largest[at] = *process;
        largest[at].rank = entry && entry->pid == process->pid ? process->rank : NO_RANK;
    }
    return count;
}

void sampler_free(struct sampler *sampler)
{
    vec_free(&sampler->now);
    vec_free(&sampler->before);
    vec_free(&sampler->probe.ranks);
    *sampler = (struct sampler){0};
}
