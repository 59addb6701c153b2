#include "kube/explain.h"

#include "base/redact.h"

/* Masked before it is cut, since a part of a secret is not known for one. */
static void add_words(struct buf *out, struct slice words)
{
    enum { MOST = 700 };
    struct buf masked = {0};
    redact_add_safe(&masked, words);
    text_add_safe(out, buf_text(&masked), MIN_OF(masked.length, MOST));
    buf_free(&masked);
}

void explain_refusal(const struct kubeconfig *config, const char *verb, const char *resource, int status,
                     struct slice body, struct error *error)
{
    cJSON *json = json_parse(body.data ? body.data : "", body.length, &(struct error){0});
    struct slice words = slice_trim(json_text(json, "message") ? slice_of(json_text(json, "message")) : body);
    struct buf safe = {0};
    add_words(&safe, words);
    const char *said = safe.length ? safe.data : "no reason given";
    if (status == 401)
        error_format(error, STATUS_CLUSTER,
                     "the cluster did not accept the credentials of context \"%s\" (401). Log in again.",
                     config->context);
    else if (status == 403)
        error_format(error, STATUS_CLUSTER,
                     "not allowed to %s %s in namespace \"%s\" (403: %s). rftop-cluster(7) has the Role to ask for.",
                     verb, resource, config->namespace, said);
    else if (status == 429 || status >= 500 || status < 400)
        error_format(error, STATUS_CLUSTER, "the cluster could not %s %s (%d: %s)", verb, resource, status, said);
    else
        error_format(error, STATUS_FAILED, "%s", said);
    buf_free(&safe);
    cJSON_Delete(json);
}

/* For the everyday faults, libcurl's words are obscure, and differ from one try to the next. */
static const char *plain_words(const char *why, CURLcode code)
{
    if (code == CURLE_COULDNT_CONNECT)
        return "it accepts no connection";
    bool dropped = code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || strstr(why, "SSL_ERROR_SYSCALL") ||
                   strstr(why, "unexpected eof") || strstr(why, "reset by peer");
    return dropped ? "the connection was dropped" : why;
}

void explain_no_reply(const struct kubeconfig *config, const struct endpoint *endpoint, const char *why, CURLcode code,
                      struct error *error)
{
    bool distrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    error_format(error, STATUS_CLUSTER, "cannot reach the cluster at %s%s: %s. Check %s context \"%s\".",
                 endpoint->shown, *endpoint->proxy ? " through its proxy" : "", plain_words(why, code),
                 distrusted                      ? "the certificate authority and server name of"
                 : code == CURLE_SSL_CERTPROBLEM ? "the client certificate and key of"
                                                 : "the network or VPN, and",
                 config->context);
}
