#include "kube/endpoint.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define HAS_CAINFO_BLOB CURL_AT_LEAST_VERSION(7, 77, 0)

static const char *either_variable(const char *upper, const char *lower)
{
    const char *value = getenv(upper);
    if (!value || !*value)
        value = getenv(lower);
    return value ? value : "";
}

static bool in_range(const char *host, char *range)
{
    unsigned char address[16] = {0}, network[16] = {0};
    int family = strchr(host, ':') ? AF_INET6 : AF_INET;
    char *slash = strchr(range, '/');
    double bits = slice_number(slice_of(slash + 1));
    *slash = '\0';
    if (!(bits >= 0 && bits <= 128) || inet_pton(family, host, address) != 1 || inet_pton(family, range, network) != 1)
        return false;
    for (int bit = 0; bit < (int)bits; bit++)
        if ((address[bit / 8] ^ network[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

static bool item_covers(char *item, const char *host, const char *port)
{
    char *colon = strrchr(item, ':');
    if (strchr(item, '/'))
        return in_range(host, item);
    if (colon && colon == strchr(item, ':')) {
        if (!text_equal(colon + 1, port))
            return false;
        *colon = '\0';
    }
    if (text_equal(item, "*"))
        return true;
    item += text_starts(item, "*.");
    size_t length = strlen(item), host_length = strlen(host);
    if (!length || length > host_length || strcasecmp(host + host_length - length, item) != 0)
        return false;
    return *item == '.' || length == host_length || host[host_length - length - 1] == '.';
}

bool endpoint_skips_proxy(const char *list, const char *host, const char *port)
{
    bool covered = false;
    while (*list && !covered) {
        size_t length = strcspn(list, ", ");
        char *item = mem_strndup(list, length);
        covered = item_covers(item, host, port);
        free(item);
        list += length + (list[length] != '\0');
    }
    return covered;
}

/* Decided here because libcurl's rules differ from kubectl's, and it would judge by tls-server-name. */
static char *choose_proxy(const struct kubeconfig *config, bool secure, const char *host, const char *port)
{
    const char *proxy = config->proxy;
    if (!proxy) {
        char *bare = *host == '[' ? mem_strndup(host + 1, strlen(host) - 2) : mem_strdup(host);
        bool direct = endpoint_skips_proxy("localhost,127.0.0.0/8,::1/128", bare, port) ||
                      endpoint_skips_proxy(either_variable("NO_PROXY", "no_proxy"), bare, port);
        free(bare);
        proxy = direct   ? ""
                : secure ? either_variable("HTTPS_PROXY", "https_proxy")
                         : either_variable("HTTP_PROXY", "http_proxy");
    }
    /* kubectl leaves name lookups to a SOCKS proxy. */
    return text_starts(proxy, "socks5://") ? mem_printf("socks5h%s", strchr(proxy, ':')) : mem_strdup(proxy);
}

static void plan(struct endpoint *endpoint, const struct kubeconfig *config, const char *scheme, const char *host,
                 const char *port, const char *path)
{
    bool secure = text_equal(scheme, "https"), renamed = secure && config->tls_server_name;
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    endpoint->prefix = mem_strndup(path, length);
    endpoint->host = text_equal(port, secure ? "443" : "80") ? mem_strdup(host) : mem_printf("%s:%s", host, port);
    endpoint->shown = mem_printf("%s://%s%s", scheme, endpoint->host, endpoint->prefix);
    endpoint->origin = mem_printf("%s://%s:%s", scheme, renamed ? config->tls_server_name : host, port);
    endpoint->proxy = choose_proxy(config, secure, host, port);
    if (!HAS_CAINFO_BLOB && config->authority.text.length) { /* if this fails, nobody is trusted */
        endpoint->authority_fd = file_temporary();
        file_write_all(endpoint->authority_fd, config->authority.text.data, config->authority.text.length);
    }
    if (renamed) {
        char *rule = mem_printf("::%s:%s", host, port);
        endpoint->connect_to = libcurl.slist_append(NULL, rule);
        free(rule);
    }
}

bool endpoint_plan(struct endpoint *endpoint, const struct kubeconfig *config, struct error *error)
{
    static const CURLUPart wanted[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT, CURLUPART_PATH};
    char *parts[COUNT_OF(wanted)] = {0};
    if (!libcurl_load(error))
        return false;
    CURLU *url = libcurl.url();
    bool ok = libcurl.url_set(url, CURLUPART_URL, config->server, CURLU_DEFAULT_SCHEME) == CURLUE_OK;
    for (size_t at = 0; ok && at < COUNT_OF(wanted); at++)
        ok = libcurl.url_get(url, wanted[at], &parts[at], CURLU_DEFAULT_PORT) == CURLUE_OK;
    ok = ok && (text_equal(parts[0], "https") || text_equal(parts[0], "http"));
    if (ok)
        plan(endpoint, config, parts[0], parts[1], parts[2], parts[3]);
    for (size_t at = 0; at < COUNT_OF(wanted); at++)
        libcurl.free(parts[at]);
    libcurl.url_cleanup(url);
    return ok || error_set(error, STATUS_USAGE, "the server of context \"%s\" is not an https:// or http:// URL: %s",
                           config->context, config->server);
}

void endpoint_apply(const struct endpoint *endpoint, const struct kubeconfig *config, CURL *easy)
{
    const struct buf *authority = &config->authority.text;
    libcurl.easy_setopt(easy, CURLOPT_PROXY, endpoint->proxy);
    libcurl.easy_setopt(easy, CURLOPT_NOPROXY, "");
    libcurl.easy_setopt(easy, CURLOPT_CONNECT_TO, endpoint->connect_to);
    if (authority->length || config->insecure) { /* or the system's authorities would be trusted too */
        libcurl.easy_setopt(easy, CURLOPT_CAINFO, NULL);
        libcurl.easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    if (authority->length) {
#if HAS_CAINFO_BLOB
        libcurl.easy_setopt(easy, CURLOPT_CAINFO_BLOB,
                            (&(struct curl_blob){authority->data, authority->length, CURL_BLOB_COPY}));
#else
        char path[32];
        snprintf(path, sizeof path, "/dev/fd/%d", endpoint->authority_fd);
        libcurl.easy_setopt(easy, CURLOPT_CAINFO, path);
#endif
    }
    libcurl.easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, config->insecure ? 0L : 1L);
    libcurl.easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, config->insecure ? 0L : 2L);
}

void endpoint_free(struct endpoint *endpoint)
{
    free(endpoint->origin);
    free(endpoint->prefix);
    free(endpoint->host);
    free(endpoint->shown);
    free(endpoint->proxy);
    if (endpoint->connect_to)
        libcurl.slist_free_all(endpoint->connect_to);
    if (endpoint->authority_fd > 0)
        close(endpoint->authority_fd);
}
