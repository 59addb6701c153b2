#include "unit.h"

#include "s3/bucket.h"
#include "s3/listing.h"
#include "s3/sign.h"

/* The keys, requests and signatures are the examples in S3's documentation of Signature Version 4. */
static void assert_signed(const char *path, const char *query, const char *header, const char *signature)
{
    char id[] = "EXAMPLE", secret[] = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
    struct s3_signing request = {"GET", "examplebucket.s3.amazonaws.com", "us-east-1",        path,
                                 query, (const char *[]){header, NULL},   1369353600 * SECOND};
    strings headers = {0};
    s3_sign(&request, &(struct s3_keys){id, secret}, &headers);
    assert_contains(headers.items[headers.count - 1], signature);
    strings_free(&headers);
}

TEST(signs_as_in_the_published_examples)
{
    assert_signed("/test.txt", NULL, "range: bytes=0-9",
                  "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
    assert_signed("/", "lifecycle", NULL, "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543");
    assert_signed("/", "prefix=J&max-keys=2", NULL, "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

static void assert_address(const char *url, const char *region, const char *endpoint, const char *expected)
{
    struct s3_bucket bucket = {0};
    struct error error;
    assert_true(s3_bucket_parse(&bucket, url, &error));
    assert_true(s3_bucket_set_region(&bucket, region));
    struct s3_address address = s3_bucket_address(&bucket, endpoint, "a b/c+d");
    char *whole = mem_printf("%s://%s%s", address.scheme, address.host, address.path);
    assert_string_equal(whole, expected);
    free(whole);
    free(address.host);
    free(address.path);
    s3_bucket_free(&bucket);
}

TEST(addresses_a_bucket_so_that_its_certificate_matches)
{
    assert_address("s3://plain", "us-east-2", NULL, "https://plain.s3.us-east-2.amazonaws.com/a%20b/c%2Bd");
    assert_address("s3://a.b", "cn-north-1", NULL, "https://s3.cn-north-1.amazonaws.com.cn/a.b/a%20b/c%2Bd");
    assert_address("s3://plain", "x", "http://127.0.0.1:9/s3/", "http://127.0.0.1:9/s3/plain/a%20b/c%2Bd");
}

static bool read_volume(struct s3_bucket *bucket, const char *driver, const char *name, const char *options)
{
    struct error error;
    char *text = mem_printf("{\"csi\": {\"driver\": \"%s\", \"volumeAttributes\": {\"bucketName\": \"%s\"}},"
                            "\"mountOptions\": [%s]}",
                            driver, name, options);
    cJSON *spec = cJSON_Parse(text);
    s3_bucket_free(bucket);
    bool ok = s3_bucket_of_volume(bucket, spec, &error);
    cJSON_Delete(spec);
    free(text);
    return ok;
}

TEST(reads_a_mountpoint_volume_and_declines_the_rest)
{
    struct s3_bucket bucket = {0};
    assert_true(read_volume(&bucket, "s3.csi.aws.com", "b", "\"allow-delete,--region=eu-west-1\", \"prefix a/b\""));
    assert_string_equal(bucket.region, "eu-west-1");
    assert_string_equal(bucket.prefix, "a/b/");
    assert_false(s3_bucket_set_region(&bucket, "elsewhere.example/"));
    assert_false(read_volume(&bucket, "ebs.csi.aws.com", "b", ""));
    assert_false(read_volume(&bucket, "s3.csi.aws.com", "b--use1-az4--x-s3", ""));
    assert_false(read_volume(&bucket, "s3.csi.aws.com", "elsewhere.example/", ""));
    assert_false(read_volume(&bucket, "s3.csi.aws.com", "b", "\"requester-pays\""));
    s3_bucket_free(&bucket);
}

static bool parse(struct s3_listing *listing, const char *inside)
{
    struct error error;
    char *xml = mem_printf("<ListBucketResult>%s</ListBucketResult>", inside);
    s3_listing_free(listing);
    bool ok = s3_listing_parse(slice_of(xml), listing, &error);
    free(xml);
    return ok;
}

#define OBJECT "<Contents><Key>a+b%2Bc&amp;</Key><Size>7</Size></Contents>"
#define MORE "<IsTruncated>true</IsTruncated>"

TEST(decodes_keys_only_when_the_reply_says_so_and_never_the_token)
{
    struct s3_listing listing = {0};
    assert_true(parse(&listing, OBJECT));
    assert_string_equal(listing.objects.items[0].key, "a+b%2Bc&");
    assert_true(parse(&listing, OBJECT MORE "<NextContinuationToken>x+%2B</NextContinuationToken>"
                                            "<EncodingType>url</EncodingType>"));
    assert_string_equal(listing.objects.items[0].key, "a b+c&");
    assert_string_equal(listing.next, "x+%2B");
    s3_listing_free(&listing);
}

TEST(refuses_a_listing_that_would_lose_files)
{
    struct s3_listing listing = {0};
    assert_false(parse(&listing, OBJECT MORE));
    assert_false(parse(&listing, "<Contents><Key>a</Key></Contents>"));
    assert_false(parse(&listing, "<Contents><Key>a</Key><Size>-1</Size></Contents>"));
    assert_false(parse(&listing, OBJECT "<Contents>"));
    s3_listing_free(&listing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signs_as_in_the_published_examples),
        cmocka_unit_test(addresses_a_bucket_so_that_its_certificate_matches),
        cmocka_unit_test(reads_a_mountpoint_volume_and_declines_the_rest),
        cmocka_unit_test(decodes_keys_only_when_the_reply_says_so_and_never_the_token),
        cmocka_unit_test(refuses_a_listing_that_would_lose_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
