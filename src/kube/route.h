/* How to reach the API server: its URL, the name that its certificate must bear, whom to trust, and any proxy. */
#ifndef RFTOP_KUBE_ROUTE_H
#define RFTOP_KUBE_ROUTE_H

#include <curl/curl.h>

#include "kube/config.h"

/* It owns its fields. */
struct route {
    char *origin; /* scheme, host and port, with tls-server-name as the host if there is one */
    char *prefix; /* of every path; "" for none */
    char *host;   /* for the Host header */
    char *shown;  /* the server's URL with no password in it */
    char *proxy;  /* "" for none */
    struct curl_slist *connect_to;
};

/* Free it even after a failure. */
bool route_plan(struct route *route, const struct kubeconfig *config, struct error *error);
/* The route and the config must outlast the transfer. */
void route_apply(const struct route *route, const struct kubeconfig *config, CURL *easy);
void route_free(struct route *route);

/* Whether a NO_PROXY list covers the host, by kubectl's rules: names with their subdomains, addresses and ranges. */
bool route_skips_proxy(const char *list, const char *host, const char *port);

#endif
