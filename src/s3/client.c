#include "s3/client.h"

#include "s3/credentials.h"
#include "s3/listing.h"

#define STALL (30 * SECOND)
#define MOST_REGIONS 8

struct s3_call {
    struct s3 *s3;
    struct s3_request request; /* its strings are the three below */
    char *key, *query;
    strings headers;
    struct http_transfer *transfer; /* NULL while it waits for credentials */
    char *region;                   /* that it was signed for */
    bool redirected, renewed;
};

struct s3 {
    struct loop *loop;
    struct http *http;
    struct s3_bucket *bucket;
    struct s3_credentials credentials;
    VEC(struct s3_call *) calls;
    struct timer dispatch;
    strings refused; /* regions */
};

static void dispatch(void *context);

static void finish(struct s3_call *call, const struct s3_reply *reply)
{
    struct s3_request request = call->request;
    s3_cancel(call);
    request.done(request.context, reply);
}

static void on_data(void *context, const struct http_response *response, struct slice bytes)
{
    struct s3_call *call = context;
    call->request.data(call->request.context, response, bytes);
}

static bool is_wrong_region(const struct http_response *response, const struct s3_listing *body)
{
    return response->status == 301 || text_equal(body->code, "IllegalLocationConstraintException") ||
           text_equal(body->code, "AuthorizationHeaderMalformed");
}

static bool try_region(struct s3 *s3, const char *region)
{
    vec_each (refused, &s3->refused)
        if (text_equal(*refused, region))
            return false;
    return s3_bucket_set_region(s3->bucket, region);
}

/* For a bucket in an opt-in region, the wrong region may give no more than "The ap-southeast-4 location constraint is
 * incompatible for the region specific endpoint this request was sent to." */
static bool guess_region(struct s3_call *call, const char *message)
{
    struct s3 *s3 = call->s3;
    if (!text_equal(call->region, s3->bucket->region))
        return true; /* another call has moved on already */
    if (s3->refused.count >= MOST_REGIONS)
        return false;
    strings_add(&s3->refused, call->region);
    vec_each (guess, &s3->bucket->guesses)
        if (try_region(s3, *guess))
            return true;
    if (!message || !text_starts(message, "The "))
        return false;
    char *word = mem_strndup(message + strlen("The "), strcspn(message + strlen("The "), " "));
    bool found = strchr(word, '-') && try_region(s3, word);
    free(word);
    return found;
}

static bool correct_request(struct s3_call *call, const struct http_response *response, const struct s3_listing *body)
{
    struct s3 *s3 = call->s3;
    const char *named = http_header(response, "x-amz-bucket-region"), *region = named ? named : body->region;
    bool expired = text_equal(body->code, "ExpiredToken") || text_equal(body->code, "TokenRefreshRequired") ||
                   (response->status == 400 && !response->body.length); /* a HEAD's refusal has no words */
    if (!call->redirected && !text_equal(region, call->region) && s3_bucket_set_region(s3->bucket, region))
        return call->redirected = true;
    if (!region && is_wrong_region(response, body))
        return guess_region(call, body->message);
    if (call->renewed || !expired || !s3->credentials.exported)
        return false;
    if (!s3->credentials.child)
        s3_credentials_clear(&s3->credentials);
    return call->renewed = true;
}

static void explain(const struct s3_call *call, const struct s3_listing *body, struct s3_reply *reply)
{
    const struct http_response *response = reply->response;
    int status = response->status;
    bool listing = !*call->key;
    reply->transient = response->failure || status >= 500 || status == 429 || text_equal(body->code, "RequestTimeout");
    if (response->failure)
        error_format(&reply->error, STATUS_FAILED, "no answer from S3: %s", response->failure);
    else if (is_wrong_region(response, body))
        error_format(&reply->error, STATUS_FAILED,
                     "S3 answered %d %s: bucket %s is not in region %s; set AWS_REGION to the bucket's region", status,
                     body->code ? body->code : "with a redirect", call->s3->bucket->name, call->region);
    else
        error_format(&reply->error, STATUS_FAILED, "S3 answered %d%s%s%s%s%s", status, body->code ? " " : "",
                     body->code ? body->code : "", body->message ? ": " : "", body->message ? body->message : "",
                     status != 403 ? ""
                     : listing     ? " (check the AWS credentials, and that they allow s3:ListBucket)"
                                   : " (check that the AWS credentials allow s3:GetObject)");
}

static void on_done(void *context, const struct http_response *response)
{
    struct s3_call *call = context;
    struct s3_reply reply = {.response = response, .ok = !response->failure && response->status / 100 == 2};
    struct s3_listing body = {0};
    bool again = false;
    call->transfer = NULL;
    if (!reply.ok) {
        s3_listing_parse((struct slice){buf_text(&response->body), response->body.length}, &body, &reply.error);
        again = response->status >= 300 && correct_request(call, response, &body);
        explain(call, &body, &reply);
        s3_listing_free(&body);
    }
    if (again)
        timer_start(&call->s3->dispatch, call->s3->loop, 0, dispatch, call->s3);
    else
        finish(call, &reply);
}

static void start(struct s3_call *call)
{
    struct s3 *s3 = call->s3;
    struct s3_address address = s3_bucket_address(s3->bucket, s3_endpoint(), call->key);
    char *url = mem_printf("%s://%s%s%s%s", address.scheme, address.host, address.path, call->query ? "?" : "",
                           call->query ? call->query : "");
    struct s3_signing signing = {.method = call->request.method,
                                 .host = address.host,
                                 .region = s3->bucket->region,
                                 .path = address.path,
                                 .query = call->query,
                                 .headers = (const char *const *)call->headers.items,
                                 .time = clock_wall()};
    strings headers = {0};
    s3_sign(&signing, &s3->credentials.keys, &headers);
    vec_push(&headers, NULL);
    mem_replace(&call->region, s3->bucket->region);
    call->transfer = http_start(s3->http, &(struct http_request){.method = call->request.method,
                                                                 .url = url,
                                                                 .headers = (const char *const *)headers.items,
                                                                 .stall = STALL,
                                                                 .data = call->request.data ? on_data : NULL,
                                                                 .done = on_done,
                                                                 .context = call});
    strings_free(&headers);
    free(address.host);
    free(address.path);
    free(url);
}

static struct s3_call *first_waiting(const struct s3 *s3)
{
    vec_each (call, &s3->calls)
        if (!(*call)->transfer)
            return *call;
    return NULL;
}

static void on_credentials(void *context, const struct error *error)
{
    struct s3 *s3 = context;
    for (struct s3_call *call; (call = first_waiting(s3));)
        if (error)
            finish(call, &(struct s3_reply){.error = *error});
        else
            start(call);
}

static void dispatch(void *context)
{
    struct s3 *s3 = context;
    struct error error;
    if (s3_credentials_get(&s3->credentials, &error))
        on_credentials(s3, NULL);
    else if (error.status)
        on_credentials(s3, &error);
}

struct s3 *s3_open(struct loop *loop, struct s3_bucket *bucket, const char *profile)
{
    struct s3 *s3 = mem_alloc(sizeof *s3);
    *s3 = (struct s3){.loop = loop, .http = http_new(loop), .bucket = bucket};
    s3->credentials = (struct s3_credentials){loop, mem_strdup(profile), on_credentials, s3};
    return s3;
}

void s3_close(struct s3 *s3)
{
    while (s3->calls.count)
        s3_cancel(s3->calls.items[s3->calls.count - 1]); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
    vec_free(&s3->calls);
    strings_free(&s3->refused);
    timer_stop(&s3->dispatch);
    s3_credentials_clear(&s3->credentials);
    free(s3->credentials.profile);
    http_free(s3->http);
    free(s3);
}

struct s3_call *s3_send(struct s3 *s3, const struct s3_request *request)
{
    struct s3_call *call = mem_alloc(sizeof *call);
    *call = (struct s3_call){s3, *request, mem_strdup(request->key), mem_strdup(request->query)};
    for (const char *const *header = request->headers; header && *header; header++)
        strings_add(&call->headers, *header);
    vec_push(&call->headers, NULL);
    vec_push(&s3->calls, call);
    timer_start(&s3->dispatch, s3->loop, 0, dispatch, s3);
    return call;
}

void s3_cancel(struct s3_call *call)
{
    if (!call)
        return;
    for (size_t at = 0; at < call->s3->calls.count; at++)
        if (call->s3->calls.items[at] == call)
            vec_remove(&call->s3->calls, at);
    http_cancel(call->transfer);
    strings_free(&call->headers);
    free(call->key);
    free(call->query);
    free(call->region);
    free(call);
}
