/* How to reach the API server: its URL, the name that its certificate must bear, whom to trust, and any proxy. */
#ifndef RFTOP_KUBE_ENDPOINT_H
#define RFTOP_KUBE_ENDPOINT_H

#include "kube/config.h"
#include "net/libcurl.h"

/* It owns its fields. */
struct endpoint {
    char *origin; /* scheme, host and port, with tls-server-name as the host if there is one */
    char *prefix; /* of every path; "" for none */
    char *host;   /* for the Host header */
    char *shown;  /* the server's URL with no password in it */
    char *proxy;  /* "" for none */
    struct curl_slist *connect_to;
    int authority_fd; /* libcurl before 7.77 takes the certificate authority only from a file; else 0 */
};

/* Free it even after a failure. */
bool endpoint_plan(struct endpoint *endpoint, const struct kubeconfig *config, struct error *error);
/* The endpoint and the config must outlast the transfer. */
void endpoint_apply(const struct endpoint *endpoint, const struct kubeconfig *config, CURL *easy);
void endpoint_free(struct endpoint *endpoint);

/* Whether a NO_PROXY list covers the host, by kubectl's rules: names with their subdomains, addresses and ranges. */
bool endpoint_skips_proxy(const char *list, const char *host, const char *port);

#endif
