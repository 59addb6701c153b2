#include "action/launch/needs.h"

#include "action/launch/node_fit.h"
#include "action/manifest/manifest.h"

#define NODE_PAGE "limit=100"
#define MOST_NAMED 100
#define PATIENCE (10 * SECOND)

struct kind {
    const char *resource, *words;
    const char *const *apis; /* the versions to try, the newest first; NULL for the core group */
};

static const char *const claim_apis[] = {"resource.k8s.io/v1", "resource.k8s.io/v1beta2", "resource.k8s.io/v1beta1",
                                         "resource.k8s.io/v1alpha3", NULL};
static const struct kind claim_template = {"resourceclaimtemplates", "claim template", claim_apis},
                         claim = {"resourceclaims", "resource claim", claim_apis},
                         volume_claim = {"persistentvolumeclaims", "volume claim"}, secret = {"secrets", "secret"},
                         config_map = {"configmaps", "config map"};

/* Where a name may be: in the items of a list of the pod's spec or of a container. */
static const struct reference {
    const char *list, *holder, *field;
    const struct kind *kind;
} references[] = {
    {"resourceClaims", "", "resourceClaimTemplateName", &claim_template},
    {"resourceClaims", "", "resourceClaimName", &claim},
    {"volumes", "persistentVolumeClaim", "claimName", &volume_claim},
    {"volumes", "secret", "secretName", &secret},
    {"volumes", "configMap", "name", &config_map},
    {"sources", "secret", "name", &secret},
    {"sources", "configMap", "name", &config_map},
    {"imagePullSecrets", "", "name", &secret},
    {"env", "valueFrom.secretKeyRef", "name", &secret},
    {"env", "valueFrom.configMapKeyRef", "name", &config_map},
    {"envFrom", "secretRef", "name", &secret},
    {"envFrom", "configMapRef", "name", &config_map},
};

struct named {
    const struct kind *kind;
    const char *name;
};

struct needs {
    struct kube *kube;
    const cJSON *pod;
    needs_callback *done;
    void *context;
    struct kube_call *call;
    cJSON *nodes; /* of the pages so far */
    VEC(struct named) named;
    size_t next, version; /* the one being asked for, and in which of its kind's APIs */
    struct buf forbidden;
    struct needs_result result;
};

static void add_named(struct needs *needs, const struct kind *kind, const char *name)
{
    vec_each (earlier, &needs->named)
        if (earlier->kind == kind && text_equal(earlier->name, name))
            return;
    if (name && *name && needs->named.count < MOST_NAMED)
        vec_push(&needs->named, (struct named){kind, name});
}

static void find_names(struct needs *needs, const cJSON *object)
{
    const cJSON *item;
    for (const struct reference *at = references; at < references + COUNT_OF(references); at++)
        cJSON_ArrayForEach (item, json_at(object, at->list))
            if (!json_true(json_at(item, at->holder), "optional"))
                add_named(needs, at->kind, json_text(json_at(item, at->holder), at->field));
}

static void finish(struct needs *needs)
{
    if (needs->forbidden.length)
        vec_push(&needs->result.unchecked,
                 mem_printf("could not check %s: you have no permission to look", needs->forbidden.data));
    needs->done(needs->context, &needs->result);
    needs_cancel(needs);
}

static void note_unchecked(struct needs *needs, const struct kube_reply *reply, const char *words, const char *name)
{
    if (reply->status == 403)
        buf_printf(&needs->forbidden, "%s%s %s", needs->forbidden.length ? ", " : "", words, name);
    else
        vec_push(&needs->result.unchecked, mem_printf("could not check %s %s: %s", words, name, reply->error.message));
}

static void on_named(void *context, struct kube_reply *reply);

static void ask_next(struct needs *needs)
{
    if (needs->next >= needs->named.count) {
        finish(needs);
        return;
    }
    const struct named *named = &needs->named.items[needs->next];
    needs->call = kube_send(needs->kube, &(struct kube_request){
                                             .resource = named->kind->resource,
                                             .name = named->name,
                                             .api = named->kind->apis ? named->kind->apis[needs->version] : NULL,
                                             .metadata_only = true,
                                             .timeout = PATIENCE,
                                             .done = on_named,
                                             .context = needs,
                                         });
}

static void on_named(void *context, struct kube_reply *reply)
{
    struct needs *needs = context;
    const struct named *named = &needs->named.items[needs->next];
    /* A 404 that names no object is about the API's version. */
    bool unserved = reply->status == 404 && named->kind->apis && !json_text(reply->json, "details.name");
    needs->call = NULL;
    if (unserved && named->kind->apis[++needs->version]) {
        ask_next(needs);
        return;
    }
    if (reply->status == 404)
        vec_push(&needs->result.unmet,
                 mem_printf("%s %s does not exist in namespace %s%s", named->kind->words, named->name,
                            kube_namespace(needs->kube), unserved ? ": the cluster has no resource claims" : ""));
    else if (!reply->ok)
        note_unchecked(needs, reply, named->kind->words, named->name);
    needs->next++;
    needs->version = 0;
    ask_next(needs);
}

static void on_nodes(void *context, struct kube_reply *reply);

static void ask_for_nodes(struct needs *needs, const char *token)
{
    struct buf query = {0};
    buf_add_text(&query, *token ? NODE_PAGE "&continue=" : NODE_PAGE);
    http_add_escaped(&query, token, false);
    needs->call = kube_send(
        needs->kube,
        &(struct kube_request){
            .resource = "nodes", .query = query.data, .timeout = PATIENCE, .done = on_nodes, .context = needs});
    buf_free(&query);
}

static void on_nodes(void *context, struct kube_reply *reply)
{
    struct needs *needs = context;
    const char *token = json_text_or(reply->json, "metadata.continue", "");
    cJSON *items = json_at(reply->json, "items");
    needs->call = NULL;
    while (reply->ok && cJSON_IsArray(items) && items->child) {
        cJSON *node = cJSON_DetachItemViaPointer(items, items->child);
        /* Most of a node's bytes, and of no use here. */
        cJSON_DeleteItemFromObjectCaseSensitive(json_at(node, "status"), "images");
        cJSON_DeleteItemFromObjectCaseSensitive(json_at(node, "metadata"), "managedFields");
        cJSON_AddItemToArray(needs->nodes, node);
    }
    char *why = reply->ok ? node_fit_obstacle(needs->pod, needs->nodes) : NULL;
    if (!reply->ok)
        note_unchecked(needs, reply, "the", "nodes");
    else if (why && !*token)
        vec_push(&needs->result.unmet, mem_printf("no node could hold the pod: %s", why));
    why &&*token ? ask_for_nodes(needs, token) : ask_next(needs);
    free(why);
}

struct needs *needs_check(struct kube *kube, const cJSON *job, needs_callback *done, void *context)
{
    struct needs *needs = mem_alloc(sizeof *needs);
    const cJSON *item;
    *needs = (struct needs){kube, json_at(job, "spec.template.spec"), done, context, .nodes = cJSON_CreateArray()};
    find_names(needs, needs->pod);
    cJSON_ArrayForEach (item, json_at(needs->pod, "volumes"))
        find_names(needs, json_at(item, "projected"));
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (item, json_at(job, *list))
            find_names(needs, item);
    ask_for_nodes(needs, "");
    return needs;
}

void needs_cancel(struct needs *needs)
{
    if (!needs)
        return;
    kube_cancel(needs->call);
    cJSON_Delete(needs->nodes);
    vec_free(&needs->named);
    buf_free(&needs->forbidden);
    strings_free(&needs->result.unmet);
    strings_free(&needs->result.unchecked);
    free(needs);
}
