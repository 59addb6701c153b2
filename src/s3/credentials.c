#include "s3/credentials.h"

#include <errno.h>

#include "base/json.h"
#include "base/text.h"

#define EXPORT_TIMEOUT MINUTE
#define RENEW_EARLY (2 * MINUTE)
#define LEAST_USE (10 * SECOND) /* the CLI may hand out the same nearly expired keys again */

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* They go into headers. */
static bool is_one_word(const char *text)
{
    for (; text && *text; text++)
        if (*text <= ' ' || *text > '~')
            return false;
    return true;
}

static bool set_keys(struct s3_credentials *credentials, const char *id, const char *secret, const char *token,
                     struct error *error)
{
    if (!is_one_word(id) || !is_one_word(token))
        return error_set(error, STATUS_FAILED,
                         "the AWS key ID or session token has a space or line break in it; set it again");
    credentials->keys =
        (struct s3_keys){mem_strdup(id), mem_strdup(secret), token && *token ? mem_strdup(token) : NULL};
    return true;
}

static bool take_export(struct s3_credentials *credentials, const struct buf *output, struct error *error)
{
    struct error unshown; /* it could quote the secret */
    cJSON *json = json_parse(buf_text(output), output->length, &unshown);
    const char *id = json_text(json, "AccessKeyId"), *secret = json_text(json, "SecretAccessKey");
    const char *expiration = json_text_or(json, "Expiration", "");
    nanos expires;
    bool ok = id && secret ? set_keys(credentials, id, secret, json_text(json, "SessionToken"), error)
                           : error_set(error, STATUS_FAILED, "`aws configure export-credentials` printed no keys");
    if (ok && timestamp_parse(expiration, strlen(expiration), &expires))
        credentials->renew_at = MAX_OF(expires - RENEW_EARLY, clock_wall() + LEAST_USE);
    cJSON_Delete(json);
    return ok;
}

static void on_exported(void *context, const struct child_result *result)
{
    struct s3_credentials *credentials = context;
    struct slice said = result->timed_out ? slice_of("it took too long") : slice_trim(slice_of(buf_text(&result->err)));
    struct error error = {0};
    credentials->child = NULL;
    credentials->exported = true;
    if (result->exit_code == 0 && !result->timed_out)
        take_export(credentials, &result->out, &error);
    else if (strstr(buf_text(&result->err), "nvalid choice")) /* followed by its whole usage text */
        error_format(&error, STATUS_FAILED,
                     "no AWS credentials: this `aws` is AWS CLI version 1, or older than 2.9, and cannot export them; "
                     "install version 2, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    else
        error_format(
            &error, STATUS_FAILED,
            "no AWS credentials: `aws configure export-credentials` (AWS CLI 2.9 or later) failed: %.*s; log in, "
            "or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
            (int)MIN_OF(said.length, 300), said.data);
    credentials->ready(credentials->context, error.status ? &error : NULL);
}

static void start_export(struct s3_credentials *credentials, struct error *error)
{
    bool own_profile = credentials->profile && !variable("AWS_PROFILE");
    char *profile = own_profile ? mem_printf("AWS_PROFILE=%s", credentials->profile) : NULL;
    struct child_spec spec = {.argv = (const char *[]){"aws", "configure", "export-credentials", NULL},
                              .env = (const char *[]){profile, NULL},
                              .timeout = EXPORT_TIMEOUT,
                              .done = on_exported,
                              .context = credentials};
    credentials->child = child_start(credentials->loop, &spec, error);
    if (!credentials->child && errno == ENOENT)
        error_format(error, STATUS_FAILED,
                     "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or install the AWS CLI");
    free(profile);
}

bool s3_credentials_get(struct s3_credentials *credentials, struct error *error)
{
    const char *id = variable("AWS_ACCESS_KEY_ID"), *secret = variable("AWS_SECRET_ACCESS_KEY");
    error->status = STATUS_OK;
    if (credentials->renew_at && clock_wall() >= credentials->renew_at)
        s3_credentials_clear(credentials);
    if (credentials->keys.id)
        return true;
    if (id && secret)
        return set_keys(credentials, id, secret, variable("AWS_SESSION_TOKEN"), error);
    if (!credentials->child)
        start_export(credentials, error);
    return false;
}

void s3_credentials_clear(struct s3_credentials *credentials)
{
    child_cancel(credentials->child);
    free(credentials->keys.id);
    free(credentials->keys.secret);
    free(credentials->keys.token);
    credentials->child = NULL;
    credentials->keys = (struct s3_keys){0};
    credentials->renew_at = 0;
}
