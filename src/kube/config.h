/* One context of the user's kubeconfig, found and merged as kubectl does it, or failing that the service account of
 * the pod that rftop runs in. It owns its fields; paths in it are ready to open. */
#ifndef RFTOP_KUBE_CONFIG_H
#define RFTOP_KUBE_CONFIG_H

#include "base/buf.h"
#include "base/json.h"
#include "base/vec.h"

/* A certificate or key, given in the kubeconfig itself or as a file. */
struct pem {
    struct buf text;
    char *path;
};

struct kubeconfig {
    char *context, *namespace, *server; /* never NULL */
    char *path;                         /* the file that was asked for; NULL for the usual ones */
    char *tls_server_name, *proxy;
    bool insecure;
    struct pem authority, certificate, key;
    char *token, *token_file;
    char *basic;           /* a user name and password, encoded for the Authorization header */
    strings impersonation; /* whole headers */
    cJSON *plugin;         /* the user's `exec` mapping, with `command` resolved */
    cJSON *plugin_cluster; /* what provideClusterInfo asks for */
};

/* Any of `path`, `context` and `namespace` may be NULL. On failure there is nothing to free. */
bool kubeconfig_load(struct kubeconfig *config, const char *path, const char *context, const char *namespace,
                     struct error *error);
/* Whether both lead to the same namespace of the same cluster, as the same user. */
bool kubeconfig_equal(const struct kubeconfig *a, const struct kubeconfig *b);
void kubeconfig_free(struct kubeconfig *config);

#endif
