#include "kube/client.h"

#include <math.h>

#include "kube/credentials.h"
#include "kube/endpoint.h"
#include "kube/explain.h"

#define DEFAULT_TIMEOUT (30 * SECOND)
#define READ_PATIENCE (8 * SECOND) /* for the first sign of a reply to a read */
#define MOST_THROTTLED 10

/* What every handle on one context and namespace shares. */
struct client {
    struct loop *loop;
    struct http *http;
    struct kubeconfig config;
    struct endpoint endpoint;
    struct credentials credentials;
    bool read_only;
    VEC(struct kube_call *) calls;
    unsigned handles;
    struct client *next;
};

struct kube {
    struct client *client;
};

static struct client *open_clients;

struct kube_call {
    struct kube *owner;
    struct client *client;
    char *method, *resource, *path, *body;
    const char *verb; /* as RBAC names it */
    nanos timeout;
    void (*data)(void *context, struct slice bytes);
    kube_callback *done;
    kube_connect_callback *connected; /* for a bare connection, in place of `done` */
    void *context;
    struct http_transfer *transfer;
    struct timer timer;
    unsigned generation, throttled;
    bool needs_credentials, repeated, ending, metadata_only;
    struct error refusal;
};

static void transmit(struct kube_call *call);

static void unlist(struct kube_call *call)
{
    for (size_t at = 0; at < call->client->calls.count; at++)
        if (call->client->calls.items[at] == call)
            vec_remove(&call->client->calls, at);
    http_cancel(call->transfer);
    timer_stop(&call->timer);
    call->ending = true;
}

static void free_call(struct kube_call *call)
{
    free(call->method);
    free(call->resource);
    free(call->path);
    cJSON_free(call->body);
    free(call);
}

void kube_cancel(struct kube_call *call)
{
    if (!call || call->ending)
        return;
    unlist(call);
    free_call(call);
}

static void finish(struct kube_call *call, struct kube_reply *reply)
{
    unlist(call);
    reply->reason = reply->ok ? "" : json_text_or(reply->json, "reason", "");
    if (call->connected)
        call->connected(call->context, NULL, &reply->error);
    else
        call->done(call->context, reply);
    cJSON_Delete(reply->json);
    free_call(call);
}

static void refuse(void *context)
{
    struct kube_call *call = context;
    finish(call, &(struct kube_reply){.unsent = true, .error = call->refusal});
}

static void on_credentials(void *context, const struct error *error)
{
    struct client *client = context;
    vec_each (each, &client->calls) {
        struct kube_call *call = *each;
        if (!call->needs_credentials)
            continue;
        call->needs_credentials = false;
        if (error) {
            call->refusal = *error;
            timer_start(&call->timer, client->loop, 0, refuse, call);
        } else {
            transmit(call);
        }
    }
}

static void dispatch(void *context)
{
    struct kube_call *call = context;
    struct client *client = call->client;
    bool only_reads = !call->connected && text_equal(call->method, "GET") &&
                      (!strchr(call->resource, '/') || text_equal(call->resource, "pods/log"));
    if (client->read_only && !only_reads) {
        error_format(&call->refusal, STATUS_FAILED,
                     "rftop is read-only in context \"%s\", so it will not %s %s. "
                     "Leave out --read-only, or change the config file.",
                     client->config.context, call->verb, call->resource);
        timer_start(&call->timer, client->loop, 0, refuse, call);
    } else if (credentials_usable(&client->credentials)) {
        transmit(call);
    } else {
        call->needs_credentials = true;
        credentials_renew(&client->credentials);
    }
}

void kube_explain(const struct kube *kube, const char *verb, const char *resource, int status, struct slice body,
                  struct error *error)
{
    explain_refusal(&kube->client->config, verb, resource, status, body, error);
}

static void fail_to_reach(struct kube_call *call, const char *why, CURLcode code)
{
    const struct client *client = call->client;
    struct kube_reply reply = {0};
    explain_no_reply(&client->config, &client->endpoint, why, code, &reply.error);
    finish(call, &reply);
}

/* A request that was turned away at the door has had no effect, so even a write is safe to repeat. */
static bool repeat(struct kube_call *call, const struct http_response *response)
{
    double seconds = slice_number(slice_of(http_header(response, "Retry-After")));
    bool busy = response->status == 429 ||
                (response->status >= 500 && !isnan(seconds) && text_equal(call->method, "GET") && !call->throttled);
    if (response->status == 401 && !call->repeated) {
        call->repeated = true;
        credentials_reject(&call->client->credentials, call->generation);
        dispatch(call);
        return true;
    }
    if (!busy || call->throttled++ >= MOST_THROTTLED)
        return false;
    nanos jitter = clock_steady() % (250 * MILLISECOND);
    nanos wait = (nanos)((seconds >= 0 ? MIN_OF(seconds, 60) : 1) * (double)SECOND);
    timer_start(&call->timer, call->client->loop, wait + jitter, dispatch, call);
    return true;
}

static void on_reply(void *context, const struct http_response *response)
{
    struct kube_call *call = context;
    struct slice body = {buf_text(&response->body), response->body.length};
    struct kube_reply reply = {.status = response->status, .ok = response->status / 100 == 2, .bytes = body.length};
    call->transfer = NULL;
    timer_stop(&call->timer);
    if (response->failure && reply.ok && body.length > HTTP_MAX_BODY - CURL_MAX_WRITE_SIZE) {
        reply.too_large = true;
        reply.ok = error_set(&reply.error, STATUS_CLUSTER, "the cluster's reply to %s %s is over the limit of %zu MiB",
                             call->verb, call->resource, HTTP_MAX_BODY >> 20);
        finish(call, &reply);
        return;
    }
    if (response->failure) {
        fail_to_reach(call, response->failure, response->code);
        return;
    }
    if (repeat(call, response))
        return;
    reply.json = body.length ? json_parse(body.data, body.length, &(struct error){0}) : NULL;
    if (!reply.ok) {
        explain_refusal(&call->client->config, call->verb, call->resource, reply.status, body, &reply.error);
    } else if (!call->data && !cJSON_IsObject(reply.json)) {
        reply.ok = error_set(&reply.error, STATUS_CLUSTER,
                             "%s did not answer as Kubernetes does. Check the server of context \"%s\", and any proxy.",
                             call->client->endpoint.shown, call->client->config.context);
    }
    finish(call, &reply);
}

static void on_data(void *context, const struct http_response *response, struct slice bytes)
{
    struct kube_call *call = context;
    (void)response;
    timer_stop(&call->timer);
    call->data(call->context, bytes);
}

static void on_no_reply(void *context)
{
    fail_to_reach(context, "it does not answer", CURLE_OPERATION_TIMEDOUT);
}

static void add_headers(const struct client *client, strings *headers)
{
    vec_push(headers, mem_printf("Host: %s", client->endpoint.host));
    if (client->credentials.authorization)
        strings_add(headers, client->credentials.authorization);
    vec_each (header, &client->config.impersonation)
        strings_add(headers, *header);
}

static void on_connected(void *context, const struct http_response *response)
{
    struct kube_call *call = context;
    struct http_transfer *socket = call->transfer;
    strings headers = {0};
    struct buf text = {0};
    call->transfer = NULL;
    if (response->failure) {
        fail_to_reach(call, response->failure, response->code);
        return;
    }
    add_headers(call->client, &headers);
    strings_add(&headers, "User-Agent: " HTTP_USER_AGENT);
    vec_each (header, &headers)
        buf_printf(&text, "%s\r\n", *header);
    unlist(call);
    call->connected(call->context, &(struct kube_connection){socket, call->path, buf_text(&text)}, NULL);
    free_call(call);
    strings_free(&headers);
    buf_free(&text);
}

static void configure(void *context, CURL *easy)
{
    const struct kube_call *call = context;
    const struct buf *certificate = &call->client->credentials.certificate, *key = &call->client->credentials.key;
    endpoint_apply(&call->client->endpoint, &call->client->config, easy);
    if (certificate->length) {
        libcurl.easy_setopt(easy, CURLOPT_SSLCERT_BLOB,
                            (&(struct curl_blob){certificate->data, certificate->length, CURL_BLOB_COPY}));
        libcurl.easy_setopt(easy, CURLOPT_SSLKEY_BLOB, (&(struct curl_blob){key->data, key->length, CURL_BLOB_COPY}));
        libcurl.easy_setopt(easy, CURLOPT_KEYPASSWD, ""); /* or OpenSSL would ask for one on the terminal */
    }
    /* libcurl repeats a request when a reused connection turns out dead, and a write must not be sent twice. */
    if (!text_equal(call->method, "GET"))
        libcurl.easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
}

static void transmit(struct kube_call *call)
{
    struct client *client = call->client;
    strings headers = {0};
    char *url = mem_printf("%s%s", client->endpoint.origin, call->path);
    add_headers(client, &headers);
    strings_add(&headers, call->metadata_only ? "Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
                                              : "Accept: application/json, */*");
    if (call->body)
        strings_add(&headers, "Content-Type: application/json");
    vec_push(&headers, NULL);
    struct http_request request = {.method = call->method,
                                   .url = url,
                                   .headers = (const char *const *)headers.items,
                                   .body = slice_of(call->body),
                                   .timeout = call->timeout,
                                   .stall = !call->data && text_equal(call->method, "GET") ? READ_PATIENCE : 0,
                                   .configure = configure,
                                   .data = call->data ? on_data : NULL,
                                   .done = call->connected ? on_connected : on_reply,
                                   .context = call};
    call->generation = client->credentials.generation;
    call->transfer = call->connected ? http_connect(client->http, &request) : http_start(client->http, &request);
    if (call->data)
        timer_start(&call->timer, client->loop, READ_PATIENCE, on_no_reply, call);
    strings_free(&headers);
    free(url);
}

static char *path_of(const struct client *client, const struct kube_request *request)
{
    struct buf path = {0};
    size_t length = strcspn(request->resource, "/");
    const char *api = request->api ? request->api : text_starts(request->resource, "jobs") ? "batch/v1" : NULL;
    buf_printf(&path, "%s/%s%s", client->endpoint.prefix, api ? "apis/" : "api/v1", api ? api : "");
    if (!text_equal(request->resource, "persistentvolumes") && !text_equal(request->resource, "nodes")) {
        buf_add_text(&path, "/namespaces/");
        http_add_escaped(&path, client->config.namespace, false);
    }
    buf_printf(&path, "/%.*s", (int)length, request->resource);
    if (request->name) {
        buf_add_char(&path, '/');
        http_add_escaped(&path, request->name, false);
    }
    buf_add_text(&path, request->resource + length);
    if (request->query && *request->query)
        buf_printf(&path, "?%s", request->query);
    return buf_take(&path);
}

static const char *verb_of(const struct kube_request *request)
{
    static const char *const verbs[][2] = {
        {"POST", "create"}, {"PUT", "update"}, {"PATCH", "patch"}, {"DELETE", "delete"}};
    for (size_t at = 0; at < COUNT_OF(verbs); at++)
        if (text_equal(request->method, verbs[at][0]))
            return verbs[at][1];
    return request->name ? "get" : request->query && strstr(request->query, "watch=") ? "watch" : "list";
}

static struct kube_call *new_call(struct kube *kube, const struct kube_request *request)
{
    struct client *client = kube->client;
    struct kube_call *call = mem_alloc(sizeof *call);
    *call = (struct kube_call){.owner = kube,
                               .client = client,
                               .method = mem_strdup(request->method ? request->method : "GET"),
                               .resource = mem_strdup(request->resource),
                               .path = path_of(client, request),
                               .body = request->body ? cJSON_PrintUnformatted(request->body) : NULL,
                               .verb = verb_of(request),
                               .timeout = request->timeout || request->data ? request->timeout : DEFAULT_TIMEOUT,
                               .data = request->data,
                               .done = request->done,
                               .context = request->context};
    vec_push(&client->calls, call);
    return call;
}

struct kube_call *kube_send(struct kube *kube, const struct kube_request *request)
{
    struct kube_call *call = new_call(kube, request);
    const char *name = request->name;
    call->metadata_only = request->metadata_only;
    /* Such a name would address the whole collection, or the namespace itself. */
    if (name && (!*name || text_equal(name, ".") || text_equal(name, ".."))) {
        error_format(&call->refusal, STATUS_USAGE, "\"%s\" is not a name that Kubernetes allows", name);
        timer_start(&call->timer, kube->client->loop, 0, refuse, call);
    } else {
        dispatch(call);
    }
    return call;
}

struct kube_call *kube_get(struct kube *kube, const char *resource, const char *name, kube_callback *done,
                           void *context)
{
    return kube_send(kube,
                     &(struct kube_request){.resource = resource, .name = name, .done = done, .context = context});
}

struct kube_call *kube_connect(struct kube *kube, const char *pod, bool renew, kube_connect_callback *done,
                               void *context)
{
    struct kube_call *call =
        new_call(kube, &(struct kube_request){.resource = "pods/exec", .name = pod, .context = context});
    call->connected = done;
    call->verb = "create";
    if (renew)
        credentials_reject(&kube->client->credentials, kube->client->credentials.generation);
    dispatch(call);
    return call;
}

static void free_client(struct client *client)
{
    vec_free(&client->calls);
    http_free(client->http);
    credentials_free(&client->credentials);
    endpoint_free(&client->endpoint);
    kubeconfig_free(&client->config);
    free(client);
}

static struct kube *new_handle(struct client *client)
{
    struct kube *kube = mem_alloc(sizeof *kube);
    kube->client = client;
    client->handles++;
    return kube;
}

/* Takes a client that has only read its configuration, and gives the open one that is the same, if there is one. */
static struct client *share_or_start(struct client *client)
{
    for (struct client *open = open_clients; open; open = open->next) {
        if (open->loop == client->loop && open->read_only == client->read_only &&
            kubeconfig_equal(&open->config, &client->config)) {
            free_client(client);
            return open;
        }
    }
    client->http = http_new(client->loop);
    client->credentials = (struct credentials){client->loop, &client->config, on_credentials, client};
    client->next = open_clients;
    open_clients = client;
    return client;
}

struct kube *kube_open_at(struct loop *loop, const struct settings *settings, const char *context,
                          const char *namespace, const char *server, struct error *error)
{
    struct client *client = mem_alloc(sizeof *client);
    client->loop = loop;
    if (!kubeconfig_load(&client->config, settings->kubeconfig, settings->context ? settings->context : context,
                         settings->namespace ? settings->namespace : namespace, error) ||
        !endpoint_plan(&client->endpoint, &client->config, error)) {
        free_client(client);
        return NULL;
    }
    if (server && !settings->context && !text_equal(server, client->endpoint.shown)) {
        error_format(error, STATUS_USAGE,
                     "the run was in the cluster at %s, but context \"%s\" now leads to %s. "
                     "Give that cluster's --kubeconfig, or choose one with --context.",
                     server, client->config.context, client->endpoint.shown);
        free_client(client);
        return NULL;
    }
    client->read_only = settings_read_only(settings, client->config.context);
    return new_handle(share_or_start(client));
}

struct kube *kube_open(struct loop *loop, const struct settings *settings, struct error *error)
{
    return kube_open_at(loop, settings, NULL, NULL, NULL, error);
}

struct kube *kube_share(const struct kube *kube)
{
    return new_handle(kube->client);
}

bool kube_same_client(const struct kube *a, const struct kube *b)
{
    return a->client == b->client;
}

void kube_close(struct kube *kube)
{
    if (!kube)
        return;
    struct client *client = kube->client, **link = &open_clients;
    for (size_t at = client->calls.count; at-- > 0;)
        if (client->calls.items[at]->owner == kube)
            kube_cancel(client->calls.items[at]);
    free(kube);
    if (--client->handles)
        return;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    free_client(client);
}

struct loop *kube_loop(const struct kube *kube)
{
    return kube->client->loop;
}

const char *kube_context(const struct kube *kube)
{
    return kube->client->config.context;
}

const char *kube_namespace(const struct kube *kube)
{
    return kube->client->config.namespace;
}

const char *kube_server(const struct kube *kube)
{
    return kube->client->endpoint.shown;
}

bool kube_read_only(const struct kube *kube)
{
    return kube->client->read_only;
}

const cJSON *kube_plugin(const struct kube *kube)
{
    return kube->client->config.plugin;
}

const char *kube_plugin_prompt(const struct kube *kube)
{
    const char *said = kube->client->credentials.plugin ? child_errors(kube->client->credentials.plugin) : "";
    return *said ? said : NULL;
}
