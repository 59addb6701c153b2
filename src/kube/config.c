#include "kube/config.h"

#include <openssl/evp.h>
#include <unistd.h>

#include "base/file.h"
#include "base/yaml.h"
#include "kube/config_files.h"
#include "net/http.h"

#define ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount/"

static char *encode_base64(struct slice bytes)
{
    char *text = mem_alloc(bytes.length / 3 * 4 + 5);
    EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)bytes.data, (int)bytes.length);
    return text;
}

/* Pasted text is often wrapped, and sometimes has lost its padding. */
static bool decode_base64(const char *text, struct buf *out)
{
    struct buf packed = {0};
    for (; *text; text++)
        if (!strchr(" \t\r\n=", *text))
            buf_add_char(&packed, *text);
    size_t length = packed.length * 3 / 4;
    while (packed.length % 4)
        buf_add_char(&packed, '=');
    bool ok = EVP_DecodeBlock((unsigned char *)buf_reserve(out, packed.length),
                              (const unsigned char *)buf_text(&packed), (int)packed.length) >= 0;
    buf_commit(out, ok ? length : 0);
    buf_free(&packed);
    return ok;
}

static bool read_pem(const struct config_entry *entry, const char *key, struct pem *pem, struct error *error)
{
    char data_key[40];
    snprintf(data_key, sizeof data_key, "%s-data", key);
    const char *data = config_entry_text(entry, data_key);
    pem->path = config_entry_path(entry, key);
    if (data && pem->path)
        return yaml_mistake(error, entry->file, json_at(entry->body, key), "both %s and %s are given. Keep one.", key,
                            data_key);
    if (data && (!decode_base64(data, &pem->text) || !strstr(buf_text(&pem->text), "-----BEGIN ")))
        return yaml_mistake(error, entry->file, json_at(entry->body, data_key),
                            "%s is not the base64 of a PEM file. Copy it again, or name the file with %s.", data_key,
                            key);
    if (pem->path && !file_read_text(pem->path, YAML_MAX_BYTES, &pem->text, error))
        return error_wrap(error, "%s:%d: %s", entry->file, yaml_line(json_at(entry->body, key)), key);
    return true;
}

static bool read_cluster(struct kubeconfig *config, const struct config_entry *cluster, struct error *error)
{
    config->tls_server_name = mem_strdup(config_entry_text(cluster, "tls-server-name"));
    config->proxy = mem_strdup(config_entry_text(cluster, "proxy-url"));
    config->insecure = json_true(cluster->body, "insecure-skip-tls-verify");
    config->server = mem_strdup(config_entry_text(cluster, "server"));
    if (!config->server)
        return error_set(error, STATUS_USAGE, "%s: the cluster of context \"%s\" has no server. Add its URL.",
                         cluster->file, config->context);
    if (!read_pem(cluster, "certificate-authority", &config->authority, error))
        return false;
    if (config->insecure && config->authority.text.length)
        return yaml_mistake(error, cluster->file, json_at(cluster->body, "insecure-skip-tls-verify"),
                            "insecure-skip-tls-verify cannot go with a certificate authority. Keep one.");
    if (config->proxy && !text_starts(config->proxy, "http://") && !text_starts(config->proxy, "https://") &&
        !text_starts(config->proxy, "socks5://"))
        return yaml_mistake(error, cluster->file, json_at(cluster->body, "proxy-url"),
                            "proxy-url must start with http://, https:// or socks5://");
    return true;
}

static void add_header(struct kubeconfig *config, const char *name, const char *escaped_name, const char *value)
{
    struct buf header = {0};
    if (!value || !*value)
        return;
    buf_printf(&header, "Impersonate-%s", name);
    http_add_escaped(&header, escaped_name, false);
    buf_add_text(&header, ": ");
    text_add_safe(&header, value, strlen(value));
    vec_push(&config->impersonation, buf_take(&header));
}

static bool read_impersonation(struct kubeconfig *config, const struct config_entry *user, struct error *error)
{
    const cJSON *list, *item;
    add_header(config, "User", "", config_entry_text(user, "as"));
    add_header(config, "Uid", "", config_entry_text(user, "as-uid"));
    cJSON_ArrayForEach (item, json_at(user->body, "as-groups"))
        add_header(config, "Group", "", json_text(item, ""));
    cJSON_ArrayForEach (list, json_at(user->body, "as-user-extra"))
        cJSON_ArrayForEach (item, list)
            add_header(config, "Extra-", list->string ? list->string : "", json_text(item, ""));
    if (config->impersonation.count && !config_entry_text(user, "as"))
        return yaml_mistake(error, user->file, user->body,
                            "as-uid, as-groups and as-user-extra need a user to impersonate. Add `as`.");
    return true;
}

static cJSON *describe_cluster(const struct kubeconfig *config, const cJSON *cluster)
{
    static const char *const keys[] = {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"};
    const cJSON *extension;
    cJSON *info = cJSON_CreateObject();
    for (size_t at = 0; at < COUNT_OF(keys); at++)
        cJSON_AddItemToObject(info, keys[at], cJSON_Duplicate(json_at(cluster, keys[at]), true));
    if (config->authority.text.length) {
        char *data = encode_base64(slice_of(config->authority.text.data));
        json_add_text(info, "certificate-authority-data", data);
        free(data);
    }
    cJSON_ArrayForEach (extension, json_at(cluster, "extensions"))
        if (text_equal(json_text(extension, "name"), "client.authentication.k8s.io/exec"))
            cJSON_AddItemToObject(info, "config", cJSON_Duplicate(json_at(extension, "extension"), true));
    return info;
}

static bool read_plugin(struct kubeconfig *config, const struct config_entry *user, const cJSON *cluster,
                        struct error *error)
{
    struct config_entry plugin = {user->file, json_at(user->body, "exec")};
    const char *version = config_entry_text(&plugin, "apiVersion"), *command = config_entry_text(&plugin, "command");
    const cJSON *item;
    if (!cJSON_IsObject(plugin.body) || config->token || config->token_file || config->basic ||
        config->certificate.text.length)
        return true;
    if (!command)
        return yaml_mistake(error, user->file, plugin.body, "exec has no command");
    if (!text_equal(version, "client.authentication.k8s.io/v1") &&
        !text_equal(version, "client.authentication.k8s.io/v1beta1"))
        return yaml_mistake(error, user->file, plugin.body,
                            "exec's apiVersion must be client.authentication.k8s.io/v1 or /v1beta1. "
                            "Write the kubeconfig again with a current tool, such as `aws eks update-kubeconfig`.");
    cJSON_ArrayForEach (item, json_at(plugin.body, "args"))
        if (!cJSON_IsString(item))
            return yaml_mistake(error, user->file, item, "each of exec's args must be text. Put this one in quotes.");
    cJSON_ArrayForEach (item, json_at(plugin.body, "env"))
        if (!json_text(item, "name") || cJSON_IsNumber(json_at(item, "value")) || cJSON_IsBool(json_at(item, "value")))
            return yaml_mistake(error, user->file, item, "each of exec's env needs a name, and a value in quotes");
    config->plugin = cJSON_Duplicate(plugin.body, true);
    if (strchr(command, '/')) {
        char *path = config_entry_path(&plugin, "command");
        json_set(config->plugin, "command", cJSON_CreateString(path));
        free(path);
    }
    if (json_true(plugin.body, "provideClusterInfo"))
        config->plugin_cluster = describe_cluster(config, cluster);
    return true;
}

static bool read_user(struct kubeconfig *config, const struct config_entry *user, const cJSON *cluster,
                      struct error *error)
{
    const cJSON *provider = json_at(user->body, "auth-provider");
    const char *token = config_entry_text(user, "token");
    config->token = mem_strdup(token ? token : json_text(provider, "config.id-token"));
    config->token_file = config_entry_path(user, "tokenFile");
    if (cJSON_IsObject(provider) && !config->token)
        return yaml_mistake(error, user->file, provider,
                            "rftop cannot log in through an auth-provider. Use the provider's exec plugin.");
    if (config_entry_text(user, "username")) {
        char *pair = mem_printf("%s:%s", json_text(user->body, "username"), json_text_or(user->body, "password", ""));
        config->basic = encode_base64(slice_of(pair));
        free(pair);
    }
    if (!read_pem(user, "client-certificate", &config->certificate, error) ||
        !read_pem(user, "client-key", &config->key, error))
        return false;
    if (config->certificate.text.length && !config->key.text.length)
        return yaml_mistake(error, user->file, user->body,
                            "the client certificate has no key. Add client-key or client-key-data.");
    return read_plugin(config, user, cluster, error);
}

static bool read_context(struct kubeconfig *config, const config_files *files, const char *name, struct error *error)
{
    struct config_entry context, cluster, user = {0};
    if (!config_files_find(files, "context", name, &context, error))
        return false;
    const char *namespace = config_entry_text(&context, "namespace"), *user_name = config_entry_text(&context, "user");
    config->context = mem_strdup(name);
    config->namespace = mem_strdup(namespace ? namespace : "default");
    if (!config_files_find(files, "cluster", json_text_or(context.body, "cluster", ""), &cluster, error) ||
        !read_cluster(config, &cluster, error))
        return false;
    /* As with kubectl, no credential is sent in the clear. */
    bool plain = text_starts(config->server, "http://");
    if (user_name && !config_files_find(files, "user", user_name, &user, plain ? &(struct error){0} : error) && !plain)
        return false;
    return read_impersonation(config, &user, error) && (plain || read_user(config, &user, cluster.body, error));
}

static bool is_in_cluster(void)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    return host && *host && port && *port && access(ACCOUNT "token", F_OK) == 0;
}

static bool read_service_account(struct kubeconfig *config, struct error *error)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    struct buf file = {0};
    struct slice name = slice_of(getenv("POD_NAMESPACE"));
    if (!name.length && file_read(ACCOUNT "namespace", 4096, &file, &(struct error){0}))
        name = slice_trim(slice_of(buf_text(&file)));
    config->namespace = name.length ? mem_strndup(name.data, name.length) : mem_strdup("default");
    buf_free(&file);
    config->context = mem_strdup("in-cluster");
    config->server = mem_printf(host && strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
    config->token_file = mem_strdup(ACCOUNT "token");
    return file_read_text(ACCOUNT "ca.crt", YAML_MAX_BYTES, &config->authority.text, error);
}

static bool choose(struct kubeconfig *config, const config_files *files, const char *context, struct error *error)
{
    const char *current = config_files_current_context(files);
    if (!current && (!context || text_equal(context, "in-cluster")) && is_in_cluster())
        return read_service_account(config, error);
    if (!files->count)
        return error_set(error, STATUS_CLUSTER,
                         "no kubeconfig was found, so there is no cluster to ask. Set KUBECONFIG or give --kubeconfig. "
                         "`rftop demo` and saved logs need none.");
    if (!context && !current)
        return error_set(error, STATUS_CLUSTER, "%s sets no current-context. Name one with --context.",
                         files->items[0].path);
    return read_context(config, files, context ? context : current, error);
}

bool kubeconfig_load(struct kubeconfig *config, const char *path, const char *context, const char *namespace,
                     struct error *error)
{
    config_files files = {0};
    *config = (struct kubeconfig){.path = mem_strdup(path)};
    bool ok =
        config_files_load(&files, path, error) && choose(config, &files, context && *context ? context : NULL, error);
    config_files_free(&files);
    if (!ok)
        kubeconfig_free(config);
    else if (namespace && *namespace)
        mem_replace(&config->namespace, namespace);
    return ok;
}

static bool same_pem(const struct pem *a, const struct pem *b)
{
    return text_equal(a->path, b->path) && text_equal(buf_text(&a->text), buf_text(&b->text));
}

static bool same_json(const cJSON *a, const cJSON *b)
{
    return a == b || cJSON_Compare(a, b, true);
}

bool kubeconfig_equal(const struct kubeconfig *a, const struct kubeconfig *b)
{
    bool same = a->impersonation.count == b->impersonation.count;
    for (size_t at = 0; same && at < a->impersonation.count; at++)
        same = text_equal(a->impersonation.items[at], b->impersonation.items[at]);
    return same && text_equal(a->context, b->context) && text_equal(a->namespace, b->namespace) &&
           text_equal(a->server, b->server) && text_equal(a->tls_server_name, b->tls_server_name) &&
           text_equal(a->proxy, b->proxy) && a->insecure == b->insecure && same_pem(&a->authority, &b->authority) &&
           same_pem(&a->certificate, &b->certificate) && same_pem(&a->key, &b->key) && text_equal(a->token, b->token) &&
           text_equal(a->token_file, b->token_file) && text_equal(a->basic, b->basic) &&
           same_json(a->plugin, b->plugin) && same_json(a->plugin_cluster, b->plugin_cluster);
}

void kubeconfig_free(struct kubeconfig *config)
{
    struct pem *pems[] = {&config->authority, &config->certificate, &config->key};
    char *texts[] = {config->context,         config->namespace, config->server,
                     config->tls_server_name, config->proxy,     config->token,
                     config->token_file,      config->basic,     config->path};
    for (size_t at = 0; at < COUNT_OF(pems); at++) {
        buf_free(&pems[at]->text);
        free(pems[at]->path);
    }
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    strings_free(&config->impersonation);
    cJSON_Delete(config->plugin);
    cJSON_Delete(config->plugin_cluster);
    *config = (struct kubeconfig){0};
}
