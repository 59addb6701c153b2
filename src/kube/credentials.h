/* The token or certificate that a request carries, from the kubeconfig, from files that it names, or from its exec
 * plugin; and when to get them again. */
#ifndef RFTOP_KUBE_CREDENTIALS_H
#define RFTOP_KUBE_CREDENTIALS_H

#include "base/child.h"
#include "kube/config.h"

/* Lives in its owner, who sets the first four fields and zeroes the rest. */
struct credentials {
    struct loop *loop;
    const struct kubeconfig *config;
    void (*renewed)(void *context, const struct error *error); /* from the loop; `error` is NULL on success */
    void *context;

    char *authorization; /* the whole header, or NULL */
    struct buf certificate, key;
    unsigned generation; /* goes up with each renewal */
    bool valid, ever_rejected;
    nanos expires; /* on the wall clock; 0 for never */
    struct child *plugin;
    struct timer timer;
    nanos failed_at; /* so that a failing plugin is not run in a tight loop */
};

bool credentials_usable(const struct credentials *credentials);
/* The server refused those of this generation. */
void credentials_reject(struct credentials *credentials, unsigned generation);
/* Starts to get new ones, unless that is under way. */
void credentials_renew(struct credentials *credentials);
void credentials_free(struct credentials *credentials);

#endif
