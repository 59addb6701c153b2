/* The words for a request to the API server that failed: what went wrong, and what to check. */
#ifndef RFTOP_KUBE_EXPLAIN_H
#define RFTOP_KUBE_EXPLAIN_H

#include "kube/endpoint.h"

/* For a reply that is not 2xx. `verb` is as RBAC names it. */
void explain_refusal(const struct kubeconfig *config, const char *verb, const char *resource, int status,
                     struct slice body, struct error *error);
/* `why` and `code` are libcurl's. */
void explain_no_reply(const struct kubeconfig *config, const struct endpoint *endpoint, const char *why, CURLcode code,
                      struct error *error);

#endif
