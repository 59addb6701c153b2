#include "source/recorded/replacements.h"

#include "base/text.h"

#define FIRST_BATCH (2 * SECOND) /* the pods that a Job starts with are made within this of one another */

void replacements_add(job_pods *pods, const struct stream_identity *identity, nanos created,
                      const struct ending *ending)
{
    if (identity->container_role != CONTAINER_BENCHMARK || !identity->pod)
        return;
    vec_each (pod, pods) {
        if (text_equal(pod->name, identity->pod)) {
            pod->ending = *ending;
            return;
        }
    }
    vec_push(pods, (struct job_pod){identity->pod, identity->indexed ? identity->index : -1, created, *ending, false});
}

static int compare_age(const void *first, const void *second)
{
    const struct job_pod *a = first, *b = second;
    return a->created != b->created ? (a->created < b->created ? -1 : 1) : strcmp(a->name, b->name);
}

/* With no index, any pod made after a failure will do. One that is being deleted is replaced before it has ended. */
static bool replaces(const struct job_pod *later, const struct job_pod *pod)
{
    const struct ending *ending = &pod->ending;
    if (later->is_replacement || later->index != pod->index)
        return false;
    if (pod->index >= 0)
        return later->created > pod->created;
    return ending->known && (ending->exit_code != 0 || ending->deleted) &&
           later->created >= MAX_OF(ending->deleted ? 0 : ending->time, pod->created + FIRST_BATCH);
}

static bool is_listed(const strings *names, const char *name)
{
    vec_each (each, names)
        if (text_equal(*each, name))
            return true;
    return false;
}

void replacements_tell(job_pods *pods, struct session *session, strings *told)
{
    vec_sort(pods, compare_age);
    for (size_t old = 0; old < pods->count; old++) {
        const struct job_pod *pod = &pods->items[old];
        size_t at = old + 1;
        while (at < pods->count && !replaces(&pods->items[at], pod))
            at++;
        if (at == pods->count)
            continue;
        pods->items[at].is_replacement = true;
        if (!is_listed(told, pod->name)) {
            strings_add(told, pod->name);
            session_replace_pod(session, pod->name, pods->items[at].created);
        }
    }
    vec_free(pods);
}
