#include "s3/bucket.h"

#include "base/file.h"
#include "base/regex.h"
#include "net/http.h"

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define MAX_CONFIG ((size_t)4 << 20)
#define MOUNTPOINT_DRIVER "s3.csi.aws.com"

static bool made_of(const char *text, const char *letters)
{
    return text && *text && !text[strspn(text, letters)];
}

static bool set_name(struct s3_bucket *bucket, const char *name, size_t length)
{
    bucket->name = mem_strndup(name, length);
    if (!s3_bucket_set_region(bucket, getenv("AWS_REGION")) &&
        !s3_bucket_set_region(bucket, getenv("AWS_DEFAULT_REGION")))
        bucket->region_assumed = s3_bucket_set_region(bucket, "us-east-1");
    return made_of(bucket->name, HOST_LETTERS "._ABCDEFGHIJKLMNOPQRSTUVWXYZ") && bucket->name[0] != '.';
}

static void set_prefix(struct s3_bucket *bucket, const char *prefix)
{
    free(bucket->prefix);
    bucket->prefix = mem_printf("%s%s", prefix, !*prefix || text_ends(prefix, "/") ? "" : "/");
}

bool s3_bucket_parse(struct s3_bucket *bucket, const char *url, struct error *error)
{
    const char *name = text_starts(url, "s3://") ? url + strlen("s3://") : "";
    size_t length = strcspn(name, "/");
    if (!set_name(bucket, name, length))
        return error_set(error, STATUS_USAGE, "%s is not of the form s3://BUCKET/PREFIX", url);
    set_prefix(bucket, name + length + strspn(name + length, "/"));
    return true;
}

/* "prefix a/", "--region=us-east-2" */
static bool take_option(struct s3_bucket *bucket, struct slice option, struct error *error)
{
    option = slice_trim(option);
    char *text = mem_strndup(option.data, option.length), *name = text + strspn(text, "-");
    char *end = name + strcspn(name, " ="), *value = end + strspn(end, " =");
    bool ok = true;
    *end = '\0';
    if (text_equal(name, "prefix"))
        set_prefix(bucket, value);
    else if (text_equal(name, "region"))
        s3_bucket_set_region(bucket, value);
    else if (text_equal(name, "requester-pays"))
        ok = error_set(error, STATUS_FAILED, "the bucket bills whoever reads it (requester-pays)");
    else if (text_equal(name, "endpoint-url") &&
             !s3_endpoint()) /* the cluster does not choose who sees the user's keys */
        ok =
            error_set(error, STATUS_FAILED, "the volume uses the endpoint %s; set AWS_ENDPOINT_URL to reach it", value);
    free(text);
    return ok;
}

bool s3_bucket_of_volume(struct s3_bucket *bucket, const cJSON *spec, struct error *error)
{
    const char *name = json_text(spec, "csi.volumeAttributes.bucketName");
    const cJSON *options = json_at(spec, "mountOptions"), *entry;
    if (!text_equal(json_text(spec, "csi.driver"), MOUNTPOINT_DRIVER) || !name)
        return error_set(error, STATUS_FAILED, "the claim's volume is not an S3 bucket");
    if (!set_name(bucket, name, strlen(name)) || text_ends(name, "--x-s3") || text_ends(name, "--op-s3"))
        return error_set(error, STATUS_FAILED, "%s is not a general-purpose bucket", name);
    set_prefix(bucket, "");
    cJSON_ArrayForEach (entry, options)
        for (const char *option = json_text_or(entry, "", ""); *option; option += *option == ',') {
            size_t length = strcspn(option, ",");
            if (!take_option(bucket, (struct slice){option, length}, error))
                return false;
            option += length;
        }
    return true;
}

bool s3_bucket_set_region(struct s3_bucket *bucket, const char *region)
{
    bool valid = made_of(region, HOST_LETTERS);
    if (valid) {
        mem_replace(&bucket->region, region);
        bucket->region_assumed = false;
    }
    return valid;
}

void s3_bucket_guess_region(struct s3_bucket *bucket, const char *region)
{
    if (bucket->region_assumed)
        s3_bucket_set_region(bucket, region);
    else if (made_of(region, HOST_LETTERS))
        strings_add(&bucket->guesses, region);
}

void s3_bucket_guess_from_profile(struct s3_bucket *bucket, const char *profile)
{
    const char *file = getenv("AWS_CONFIG_FILE"), *named = getenv("AWS_PROFILE");
    struct error unimportant;
    struct buf text = {0};
    char *path = file_expand_home(file && *file ? file : "~/.aws/config");
    char *pattern = mem_printf("^\\[(?:profile +)?\\Q%s\\E *\\].*\\n(?:(?!\\[).*\\n)*?region *= *(?<region>\\S+)",
                               named && *named ? named
                               : profile       ? profile
                                               : "default");
    struct regex *setting = regex_compile(pattern, REGEX_MULTILINE, &unimportant);
    if (setting && file_read_text(path, MAX_CONFIG, &text, &unimportant) &&
        regex_matches(setting, slice_of(buf_text(&text)))) {
        struct slice found = regex_named(setting, "region");
        char *region = mem_strndup(found.data, found.length);
        s3_bucket_guess_region(bucket, region);
        free(region);
    }
    regex_free(setting);
    buf_free(&text);
    free(pattern);
    free(path);
}

void s3_bucket_free(struct s3_bucket *bucket)
{
    free(bucket->name);
    free(bucket->prefix);
    free(bucket->region);
    strings_free(&bucket->guesses);
    *bucket = (struct s3_bucket){0};
}

const char *s3_endpoint(void)
{
    const char *own = getenv("AWS_ENDPOINT_URL_S3"), *general = getenv("AWS_ENDPOINT_URL");
    return own && *own ? own : general && *general ? general : NULL;
}

struct s3_address s3_bucket_address(const struct s3_bucket *bucket, const char *endpoint, const char *key)
{
    struct s3_address address = {.scheme = endpoint && text_starts(endpoint, "http://") ? "http" : "https"};
    struct buf path = {0};
    bool in_host = !endpoint && made_of(bucket->name, HOST_LETTERS); /* a dot would not match the certificate */
    if (endpoint) {
        const char *scheme_end = strstr(endpoint, "://"), *host = scheme_end ? scheme_end + strlen("://") : endpoint;
        size_t length = strcspn(host, "/");
        address.host = mem_strndup(host, length);
        buf_add(&path, host + length, strlen(host + length) - text_ends(host, "/"));
    } else {
        address.host = mem_printf("%s%ss3.%s.amazonaws.com%s", in_host ? bucket->name : "", in_host ? "." : "",
                                  bucket->region, text_starts(bucket->region, "cn-") ? ".cn" : "");
    }
    if (!in_host)
        buf_printf(&path, "/%s", bucket->name);
    if (in_host || *key)
        buf_add_char(&path, '/');
    http_add_escaped(&path, key, true);
    address.path = buf_take(&path);
    return address;
}
