#include "kube/credentials.h"

#include "base/file.h"
#include "base/text.h"

#define FILES_LAST MINUTE
#define PLUGIN_TIMEOUT (2 * MINUTE) /* long enough to log in with a browser */
#define PAUSE_AFTER_FAILURE SECOND
#define MAX_FILE ((size_t)1 << 20)

bool credentials_usable(const struct credentials *credentials)
{
    return credentials->valid && (!credentials->expires || clock_wall() < credentials->expires);
}

void credentials_reject(struct credentials *credentials, unsigned generation)
{
    credentials->ever_rejected = true;
    if (generation == credentials->generation)
        credentials->valid = false;
}

static bool set_token(struct credentials *credentials, const char *text, struct error *error)
{
    struct slice token = slice_trim(slice_of(text));
    mem_replace(&credentials->authorization, NULL);
    for (size_t at = 0; at < token.length; at++)
        if ((unsigned char)token.data[at] < ' ')
            return error_set(error, STATUS_CLUSTER,
                             "the token of context \"%s\" has a line break in it. Copy it again.",
                             credentials->config->context);
    if (token.length)
        credentials->authorization = mem_printf("Authorization: Bearer %.*s", (int)token.length, token.data);
    return true;
}

static void set_text(struct buf *buf, const char *text)
{
    buf_truncate(buf, 0);
    buf_add_text(buf, text);
}

static void conclude(struct credentials *credentials, struct error *error)
{
    credentials->valid = error->status == STATUS_OK;
    credentials->generation += credentials->valid;
    if (!credentials->valid) {
        error->status = STATUS_CLUSTER;
        credentials->failed_at = clock_steady();
    }
    credentials->renewed(credentials->context, credentials->valid ? NULL : error);
}

static bool read_pem(const struct pem *pem, struct buf *out, struct error *error)
{
    set_text(out, pem->path ? "" : buf_text(&pem->text));
    return !pem->path || file_read_text(pem->path, MAX_FILE, out, error);
}

static bool read_token_file(struct credentials *credentials, const struct kubeconfig *config, struct error *error)
{
    struct buf text = {0};
    bool ok = file_read_text(config->token_file, MAX_FILE, &text, error) &&
              set_token(credentials, buf_text(&text), error) &&
              (credentials->authorization || error_set(error, STATUS_CLUSTER, "%s is empty", config->token_file));
    buf_free(&text);
    return ok || error_wrap(error, "the tokenFile of context \"%s\"", config->context);
}

/* Files are read again now and then, because whatever issues short-lived credentials replaces them. */
static void read_files(struct credentials *credentials, const struct kubeconfig *config, struct error *error)
{
    credentials->expires = clock_wall() + FILES_LAST;
    if (!config->token_file || !read_token_file(credentials, config, config->token ? &(struct error){0} : error))
        set_token(credentials, config->token, error);
    if (!credentials->authorization && config->basic)
        credentials->authorization = mem_printf("Authorization: Basic %s", config->basic);
    if (read_pem(&config->certificate, &credentials->certificate, error))
        read_pem(&config->key, &credentials->key, error);
}

/* Logging in again may rewrite the kubeconfig itself. What it then has for another server is not for this one. */
static void read_config(struct credentials *credentials, struct error *error)
{
    const struct kubeconfig *old = credentials->config;
    struct kubeconfig now;
    bool loaded = credentials->ever_rejected &&
                  kubeconfig_load(&now, old->path, old->context, old->namespace, &(struct error){0});
    read_files(credentials, loaded && text_equal(now.server, old->server) && !now.plugin ? &now : old, error);
    if (loaded)
        kubeconfig_free(&now);
}

static bool take_reply(struct credentials *credentials, const cJSON *reply, struct error *error)
{
    const char *version = json_text(credentials->config->plugin, "apiVersion");
    const char *expiry = json_text_or(reply, "status.expirationTimestamp", "");
    if (!cJSON_IsObject(reply)) /* what it printed is not shown: that may be a secret */
        return error_set(error, STATUS_CLUSTER,
                         "did not print JSON. With the AWS CLI, add `--output json` to its args");
    if (!text_equal(json_text(reply, "apiVersion"), version))
        return error_set(error, STATUS_CLUSTER, "answered as %s, but the kubeconfig asks for %s. Update one of them",
                         json_text_or(reply, "apiVersion", "no version"), version);
    set_text(&credentials->certificate, json_text_or(reply, "status.clientCertificateData", ""));
    set_text(&credentials->key, json_text_or(reply, "status.clientKeyData", ""));
    if (!set_token(credentials, json_text(reply, "status.token"), error))
        return error_set(error, STATUS_CLUSTER, "gave a token with a line break in it");
    if (!credentials->certificate.length != !credentials->key.length ||
        (!credentials->authorization && !credentials->key.length))
        return error_set(error, STATUS_CLUSTER, "gave neither a token nor a certificate with its key");
    if (!timestamp_parse(expiry, strlen(expiry), &credentials->expires))
        credentials->expires = 0;
    return true;
}

static void explain_plugin(const struct credentials *credentials, const struct child_result *result, const char *what,
                           struct error *error)
{
    enum { MOST = 600 };
    const cJSON *plugin = credentials->config->plugin;
    struct slice said = slice_trim((struct slice){buf_text(&result->err), result->err.length});
    struct buf text = {0};
    buf_printf(&text, "the credential plugin %s %s", file_base_name(json_text(plugin, "command")), what);
    buf_add_text(&text, said.length ? ": " : ".");
    if (said.length > MOST) { /* a traceback's last line is the useful one; start at a word, so as to split no secret */
        said = slice_after(said, said.length - MOST);
        slice_next_word(&said);
    }
    text_add_safe(&text, said.data, said.length);
    if (text_equal(json_text(plugin, "interactiveMode"), "Always"))
        buf_add_text(&text, " It wants a terminal, which rftop does not give it: log in with kubectl first.");
    error_format(error, STATUS_CLUSTER, "%s", buf_text(&text));
    buf_free(&text);
}

static void on_plugin_done(void *context, const struct child_result *result)
{
    struct credentials *credentials = context;
    struct error error = {0}, flaw = {0};
    credentials->plugin = NULL;
    if (result->timed_out || result->exit_code) {
        explain_plugin(credentials, result, result->timed_out ? "did not finish" : "failed", &error);
    } else {
        cJSON *reply = json_parse(buf_text(&result->out), result->out.length, &(struct error){0});
        if (!take_reply(credentials, reply, &flaw))
            explain_plugin(credentials, result, flaw.message, &error);
        cJSON_Delete(reply);
    }
    conclude(credentials, &error);
}

static char *exec_info(const struct kubeconfig *config)
{
    cJSON *info = cJSON_CreateObject();
    json_add_text(info, "kind", "ExecCredential");
    json_add_text(info, "apiVersion", json_text(config->plugin, "apiVersion"));
    cJSON *spec = cJSON_AddObjectToObject(info, "spec");
    cJSON_AddFalseToObject(spec, "interactive");
    cJSON_AddItemToObject(spec, "cluster", cJSON_Duplicate(config->plugin_cluster, true));
    char *text = cJSON_PrintUnformatted(info), *variable = mem_printf("KUBERNETES_EXEC_INFO=%s", text);
    cJSON_free(text);
    cJSON_Delete(info);
    return variable;
}

static void start_plugin(struct credentials *credentials, struct error *error)
{
    const cJSON *plugin = credentials->config->plugin, *item;
    strings argv = {0}, env = {0};
    struct error why = {0};
    strings_add(&argv, json_text(plugin, "command"));
    cJSON_ArrayForEach (item, json_at(plugin, "args"))
        strings_add(&argv, item->valuestring);
    vec_push(&argv, NULL);
    cJSON_ArrayForEach (item, json_at(plugin, "env"))
        vec_push(&env, mem_printf("%s=%s", json_text(item, "name"), json_text_or(item, "value", "")));
    vec_push(&env, exec_info(credentials->config));
    vec_push(&env, NULL);
    struct child_spec spec = {(const char *const *)argv.items, (const char *const *)env.items, PLUGIN_TIMEOUT,
                              on_plugin_done, credentials};
    credentials->plugin = child_start(credentials->loop, &spec, &why);
    if (!credentials->plugin)
        error_format(error, STATUS_CLUSTER, "the kubeconfig's credential plugin: %s. %s", why.message,
                     json_text_or(plugin, "installHint", "Install it, or check PATH."));
    strings_free(&argv);
    strings_free(&env);
}

static void renew_now(void *context)
{
    struct credentials *credentials = context;
    struct error error = {0};
    if (credentials->config->plugin)
        start_plugin(credentials, &error);
    else
        read_config(credentials, &error);
    if (!credentials->plugin)
        conclude(credentials, &error);
}

void credentials_renew(struct credentials *credentials)
{
    nanos wait = credentials->failed_at ? credentials->failed_at + PAUSE_AFTER_FAILURE - clock_steady() : 0;
    if (!credentials->plugin && !timer_waiting(&credentials->timer))
        timer_start(&credentials->timer, credentials->loop, MAX_OF(wait, 0), renew_now, credentials);
}

void credentials_free(struct credentials *credentials)
{
    child_cancel(credentials->plugin);
    timer_stop(&credentials->timer);
    free(credentials->authorization);
    buf_free(&credentials->certificate);
    buf_free(&credentials->key);
}
