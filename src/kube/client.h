/* Requests to the API server that the user's kubeconfig names. The client gets and renews credentials, repeats a
 * request once after a 401 and several times after a 429, and is the one place where read-only is enforced: it then
 * sends nothing but GET, and opens no connection for exec.
 *
 * A `struct kube` is a handle. All handles on one context and namespace share a client, and so its connections and one
 * run of the credential plugin; each has its own calls.
 *
 * Callbacks come from the loop, never from within a function here. They may start and cancel calls, and close the
 * client. Messages may hold a server's or a plugin's words: show them through redact_add_safe or cli_say. */
#ifndef RFTOP_KUBE_CLIENT_H
#define RFTOP_KUBE_CLIENT_H

#include "base/settings.h"
#include "net/http.h"

struct kube;

/* Reads the kubeconfig and touches no network. With no configuration at all the error has STATUS_CLUSTER. */
struct kube *kube_open(struct loop *loop, const struct settings *settings, struct error *error);
/* The same, for the context and namespace in which something was recorded. Each applies unless it is NULL or the user
 * gave the option. Kubeconfigs often share a context's name, so unless the user named the context, it must still lead
 * to `server`, if that is known. */
struct kube *kube_open_at(struct loop *loop, const struct settings *settings, const char *context,
                          const char *namespace, const char *server, struct error *error);
/* Another handle on the same client. */
NEVER_NULL struct kube *kube_share(const struct kube *kube);
bool kube_same_client(const struct kube *a, const struct kube *b);
/* Cancels the handle's calls. The last one closes the client's connections. Accepts NULL. */
void kube_close(struct kube *kube);

struct loop *kube_loop(const struct kube *kube);
const char *kube_context(const struct kube *kube);
const char *kube_namespace(const struct kube *kube);
const char *kube_server(const struct kube *kube); /* its URL, without credentials */
bool kube_read_only(const struct kube *kube);
const cJSON *kube_plugin(const struct kube *kube); /* the kubeconfig's "exec" entry, or NULL */
/* What the credential plugin has said while it is still running, such as where to log in; or NULL. */
const char *kube_plugin_prompt(const struct kube *kube);

/* Valid during the callback. */
struct kube_reply {
    bool ok;            /* 2xx, and complete */
    int status;         /* HTTP's; 0 if no reply came, when a write may or may not have happened */
    bool unsent;        /* it certainly never left this machine: read-only, or no credentials */
    bool too_large;     /* the body is over HTTP_MAX_BODY */
    size_t bytes;       /* of the body */
    cJSON *json;        /* the object, or a failure's Status; or NULL. To keep it, take it and leave NULL here. */
    const char *reason; /* of a failure's Status: "NotFound", "AlreadyExists", "Conflict", "Invalid"; else "" */
    /* Unless ok. STATUS_CLUSTER for no reply, 401, 403, 429 and 5xx; STATUS_FAILED for read-only and the rest.
     * A 403 names the verb and resource. */
    struct error error;
};

/* Called once, last. The call is freed afterwards: forget the pointer here. */
typedef void kube_callback(void *context, struct kube_reply *reply);

/* Everything is copied, so it need last only for the call. */
struct kube_request {
    const char *method; /* NULL for GET */
    /* "jobs", "pods", "pods/log", "events", "persistentvolumeclaims" or any other resource of the core group, in the
     * client's namespace; or "persistentvolumes" or "nodes", which have none. */
    const char *resource;
    const char *name;  /* NULL for the collection */
    const char *query; /* already escaped (http_add_escaped), with no "?"; or NULL */
    const cJSON *body;
    nanos timeout; /* 0 for 30 s, or for none when streaming */
    /* If set, a 2xx reply's body is streamed here. The first call comes with the headers, and may be empty. */
    void (*data)(void *context, struct slice bytes);
    kube_callback *done;
    void *context;
    const char *api;    /* for a resource of another group: "resource.k8s.io/v1" */
    bool metadata_only; /* of one object; so that a Secret's data never leaves the server */
};

struct kube_call;
NEVER_NULL struct kube_call *kube_send(struct kube *kube, const struct kube_request *request);
NEVER_NULL struct kube_call *kube_get(struct kube *kube, const char *resource, const char *name, kube_callback *done,
                                      void *context);
/* Frees it, with no more callbacks. Accepts NULL. */
void kube_cancel(struct kube_call *call);

/* ---- A bare connection, for exec ---- */

struct kube_connection {
    struct http_transfer
        *socket;         /* the callback takes it: http_send, http_receive, and http_cancel before kube_close */
    const char *path;    /* of the pod's exec resource, with the server's prefix: add "?" and the query */
    const char *headers; /* Host, User-Agent, credentials and impersonation, each ended by CRLF */
};
/* One of `connection` and `error` is NULL. The call is freed afterwards. */
typedef void kube_connect_callback(void *context, const struct kube_connection *connection, const struct error *error);

/* After a 401 on the connection, connect once more with `renew`, which gets new credentials first. */
NEVER_NULL struct kube_call *kube_connect(struct kube *kube, const char *pod, bool renew, kube_connect_callback *done,
                                          void *context);
/* Words a refusal that came over such a connection as any other is worded: ("create", "pods/exec"). */
void kube_explain(const struct kube *kube, const char *verb, const char *resource, int status, struct slice body,
                  struct error *error);

#endif
