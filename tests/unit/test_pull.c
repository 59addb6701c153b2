#include "unit.h"

#include "action/pull/checksum.h"
#include "action/pull/helper.h"
#include "action/pull/names.h"
#include "base/yaml.h"

TEST(checksums_give_their_check_values_however_the_bytes_are_split)
{
    static const struct {
        enum checksum_kind kind;
        const char *hex;
    } checks[] = {
        {CHECKSUM_CRC32, "cbf43926"},
        {CHECKSUM_CRC32C, "e3069283"},
        {CHECKSUM_CRC64NVME, "ae8b14860a799888"},
        {CHECKSUM_MD5, "25f9e794323b453885f5181f1b624d0b"},
        {CHECKSUM_SHA1, "f7c3bc1d808e04732adf679965ccc34ca7ae3441"},
        {CHECKSUM_SHA256, "15e2b0d3c33891ebb0f1ef609ec419420c20e320ce94c65fbc8c3312448eb225"},
    };
    struct slice text = slice_of("123456789");
    for (size_t at = 0; at < COUNT_OF(checks); at++)
        for (size_t split = 0; split <= text.length; split++) {
            struct checksum expected = {0};
            unsigned char value[CHECKSUM_MAX_BYTES];
            assert_true(checksum_from_hex(&expected, checks[at].kind, slice_of(checks[at].hex)));
            struct digest *digest = digest_new(&expected);
            digest_add(digest, (struct slice){text.data, split});
            digest_add(digest, slice_after(text, split));
            digest_finish(digest, value);
            assert_memory_equal(value, expected.value, sizeof value);
            digest_free(digest);
        }
}

TEST(globs_match_names_anywhere_and_paths_from_the_top)
{
    assert_true(pull_name_matches("*.mp4", "frames/a.mp4"));
    assert_true(pull_name_matches("frames/", "frames/deep/a.mp4"));
    assert_true(pull_name_matches("./frames/*.mp4", "frames/deep/a.mp4"));
    assert_true(pull_name_matches("a[1].txt", "a[1].txt"));
    assert_false(pull_name_matches("/trace.json", "harmony_bundle/trace.json"));
    assert_false(pull_name_matches("frames", "frames2/a.mp4"));
}

TEST(only_a_real_date_is_read_from_a_name)
{
    assert_string_equal(timestamp_format_seconds(pull_name_date("quality_sweep_010226030405")).text,
                        "2026-02-01T03:04:05Z");
    assert_int_equal(pull_name_date("011326030405"), 0);
    assert_int_equal(pull_name_date("9010226030405"), 0);
    assert_int_equal(pull_name_date("old"), 0);
}

TEST(the_helper_has_the_jobs_identity_and_none_of_its_power)
{
    const char *text = "pod:\n"
                       "  metadata: {labels: {job-name: rf}}\n"
                       "  spec:\n"
                       "    serviceAccountName: reader\n"
                       "    nodeSelector: {node-type: trn2}\n"
                       "    resourceClaims: [{name: m-trn2}]\n"
                       "    containers:\n"
                       "    - name: bench\n"
                       "      securityContext: {privileged: true, runAsUser: 1000, capabilities: {add: [SYS_ADMIN]}}\n"
                       "      resources: {limits: {aws.amazon.com/neuron: 1}}\n"
                       "mount: {claim: models, subPath: team}\n";
    struct error error;
    cJSON *given = yaml_parse("test", text, strlen(text), &error);
    struct origin origin = {.pod = json_at(given, "pod"), .mount = json_at(given, "mount")};
    cJSON *helper = helper_manifest(&origin, &(struct pull_options){.image = "mirror/busybox", .deadline = MINUTE});
    char *printed = cJSON_PrintUnformatted(helper);
    const char *kept[] = {"\"serviceAccountName\":\"reader\"", "\"runAsUser\":1000", "\"subPath\":\"team\"",
                          "mirror/busybox", "\"activeDeadlineSeconds\":60"};
    const char *dropped[] = {"job-name", "trn2", "neuron", "privileged", "SYS_ADMIN"};
    for (size_t at = 0; at < COUNT_OF(kept); at++)
        assert_contains(printed, kept[at]);
    for (size_t at = 0; at < COUNT_OF(dropped); at++)
        assert_null(strstr(printed, dropped[at]));
    free(printed);
    cJSON_Delete(helper);
    cJSON_Delete(given);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checksums_give_their_check_values_however_the_bytes_are_split),
        cmocka_unit_test(globs_match_names_anywhere_and_paths_from_the_top),
        cmocka_unit_test(only_a_real_date_is_read_from_a_name),
        cmocka_unit_test(the_helper_has_the_jobs_identity_and_none_of_its_power),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
