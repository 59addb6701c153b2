/* S3's listings and error documents, and the check that stands between their keys and the destination. */
#include "fuzz.h"

#include "action/pull/names.h"
#include "s3/listing.h"

static void check_key(const char *key)
{
    char *wrapped = mem_printf("/%s/", key);
    if (pull_name_is_safe(key) && (strstr(wrapped, "//") || strstr(wrapped, "/../")))
        abort();
    free(wrapped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct s3_listing listing = {0};
    struct error error = {0};
    if (s3_listing_parse((struct slice){(const char *)data, size}, &listing, &error)) {
        vec_each (object, &listing.objects)
            check_key(object->key);
        vec_each (prefix, &listing.prefixes)
            pull_name_date(*prefix);
    } else if (!error.status) {
        abort();
    }
    s3_listing_free(&listing);
    return 0;
}
