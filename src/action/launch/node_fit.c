#include "action/launch/node_fit.h"

#include <math.h>

#include "action/manifest/manifest.h"

static bool is_listed(const cJSON *values, const char *text)
{
    const cJSON *value;
    cJSON_ArrayForEach (value, values)
        if (text && text_equal(json_text(value, ""), text))
            return true;
    return false;
}

static const char *label_of(const cJSON *node, const char *key)
{
    return json_text(cJSON_GetObjectItemCaseSensitive(json_at(node, "metadata.labels"), key), "");
}

static bool meets(const cJSON *requirement, const char *value)
{
    const char *test = json_text(requirement, "operator");
    const cJSON *values = json_at(requirement, "values");
    double excess = quantity_parse(value ? value : "") - manifest_amount(cJSON_GetArrayItem(values, 0));
    return text_equal(test, "In")       ? is_listed(values, value)
           : text_equal(test, "NotIn")  ? !is_listed(values, value)
           : text_equal(test, "Exists") ? value != NULL
           : text_equal(test, "Gt")     ? excess > 0
           : text_equal(test, "Lt")     ? excess < 0
                                        : !value;
}

static bool has_affinity(const cJSON *pod, const cJSON *node)
{
    const cJSON *terms =
        json_at(pod, "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
    const cJSON *term, *each;
    cJSON_ArrayForEach (term, terms) {
        bool all = true;
        cJSON_ArrayForEach (each, json_at(term, "matchExpressions"))
            all = all && meets(each, label_of(node, json_text_or(each, "key", "")));
        cJSON_ArrayForEach (each, json_at(term, "matchFields"))
            all = all && meets(each, json_text(node, "metadata.name"));
        if (all)
            return true;
    }
    return !cJSON_GetArraySize(terms);
}

static bool is_selected(const cJSON *pod, const cJSON *node)
{
    const cJSON *label;
    const char *name = json_text_or(pod, "nodeName", "");
    cJSON_ArrayForEach (label, json_at(pod, "nodeSelector"))
        if (!text_equal(label_of(node, label->string), json_text(label, "")))
            return false;
    return (!*name || text_equal(name, json_text(node, "metadata.name"))) && has_affinity(pod, node);
}

static bool tolerates(const cJSON *pod, const cJSON *taint)
{
    const cJSON *each;
    cJSON_ArrayForEach (each, json_at(pod, "tolerations")) {
        const char *key = json_text_or(each, "key", ""), *effect = json_text_or(each, "effect", "");
        if ((!*key || text_equal(key, json_text(taint, "key"))) &&
            (!*effect || text_equal(effect, json_text(taint, "effect"))) &&
            (text_equal(json_text(each, "operator"), "Exists") ||
             text_equal(json_text_or(each, "value", ""), json_text_or(taint, "value", ""))))
            return true;
    }
    return false;
}

/* Kubernetes's own taints come and go with a node's health. */
static const char *lasting_taint(const cJSON *pod, const cJSON *node)
{
    const cJSON *taint;
    cJSON_ArrayForEach (taint, json_at(node, "spec.taints"))
        if (!text_equal(json_text(taint, "effect"), "PreferNoSchedule") && !*json_text_or(pod, "nodeName", "") &&
            !text_starts(json_text_or(taint, "key", ""), "node.kubernetes.io/") && !tolerates(pod, taint))
            return json_text(taint, "key");
    return NULL;
}

static double or_zero(double amount)
{
    return isnan(amount) ? 0 : amount;
}

/* Init containers run one at a time, but for sidecars, which stay. */
static double requested(const cJSON *pod, const char *resource)
{
    double lasting = 0, most = or_zero(manifest_amount(manifest_request(pod, resource)));
    const cJSON *container;
    cJSON_ArrayForEach (container, json_at(pod, "initContainers")) {
        double own = or_zero(manifest_amount(manifest_request(container, resource)));
        most = fmax(most, lasting + own);
        lasting += text_equal(json_text(container, "restartPolicy"), "Always") ? own : 0;
    }
    cJSON_ArrayForEach (container, json_at(pod, "containers"))
        lasting += or_zero(manifest_amount(manifest_request(container, resource)));
    return fmax(most, lasting);
}

static double allocatable(const cJSON *node, const char *resource)
{
    return or_zero(manifest_amount(cJSON_GetObjectItemCaseSensitive(json_at(node, "status.allocatable"), resource)));
}

static void name_resources(const cJSON *containers, strings *names)
{
    const cJSON *container, *amount;
    cJSON_ArrayForEach (container, containers)
        for (int limits = 0; limits < 2; limits++)
            cJSON_ArrayForEach (amount, json_at(container, limits ? "resources.limits" : "resources.requests")) {
                bool known = !amount->string;
                vec_each (name, names)
                    known |= text_equal(*name, amount->string);
                if (!known)
                    strings_add(names, amount->string);
            }
}

static void add_amount(struct buf *out, const char *resource, double amount)
{
    bool bytes = text_equal(resource, "memory") || text_ends(resource, "storage") || text_starts(resource, "hugepages");
    if (bytes && amount >= 0x1p30)
        buf_printf(out, "%.10gGi", floor(amount / 0x1p30 * 10) / 10);
    else if (bytes)
        buf_printf(out, "%.0fMi", floor(amount / 0x1p20));
    else
        buf_printf(out, "%.10g", amount);
}

static bool exceeds(double wanted, double offered)
{
    return wanted > offered + 1e-6;
}

typedef VEC(const cJSON *) node_list;

static char *shortage(const cJSON *pod, const node_list *nodes)
{
    strings names = {0};
    struct buf why = {0};
    bool fits = false;
    name_resources(json_at(pod, "initContainers"), &names);
    name_resources(json_at(pod, "containers"), &names);
    vec_each (node, nodes) {
        bool all = true;
        vec_each (name, &names)
            all = all && !exceeds(requested(pod, *name), allocatable(*node, *name));
        fits |= all;
    }
    vec_each (name, &names) {
        double most = 0;
        vec_each (node, nodes)
            most = fmax(most, allocatable(*node, *name));
        if (!exceeds(requested(pod, *name), most))
            continue;
        buf_add_text(&why, why.length ? "; " : "it asks for ");
        add_amount(&why, *name, requested(pod, *name));
        buf_printf(&why, " of %s, where the most allocatable is ", *name);
        add_amount(&why, *name, most);
    }
    strings_free(&names);
    if (!fits && !why.length)
        buf_add_text(&why, "none has enough of everything that it asks for");
    return fits ? NULL : buf_take(&why);
}

static char *describe_selector(const cJSON *pod)
{
    struct buf why = {0};
    const cJSON *label, *selector = json_at(pod, "nodeSelector");
    const char *name = json_text_or(pod, "nodeName", "");
    buf_printf(&why, "none matches%s%s", *name ? " the name " : "", name);
    cJSON_ArrayForEach (label, selector)
        buf_printf(&why, "%s %s=%s", label == selector->child && !*name ? "" : ",", label->string,
                   json_text_or(label, "", ""));
    buf_add_text(&why, json_at(pod, "affinity.nodeAffinity") ? " with its node affinity" : "");
    buf_add_text(&why, cJSON_GetObjectItem(selector, MANIFEST_HOSTNAME)
                           ? " (to choose by a label, set node=LABEL=VALUE)"
                           : ", so it waits unless one is added");
    return buf_take(&why);
}

char *node_fit_obstacle(const cJSON *pod, const cJSON *nodes)
{
    node_list open = {0};
    const char *taint = NULL;
    const cJSON *node;
    if (json_at(pod, "nodeSelector") && !cJSON_IsObject(json_at(pod, "nodeSelector")))
        return NULL; /* the server's to judge */
    cJSON_ArrayForEach (node, nodes)
        if (is_selected(pod, node) && !(taint = lasting_taint(pod, node)))
            vec_push(&open, node);
    char *why = open.count ? shortage(pod, &open)
                : taint    ? mem_printf("it does not tolerate the taint %s", taint)
                           : describe_selector(pod);
    vec_free(&open);
    return why;
}
