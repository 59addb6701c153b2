#include <stdlib.h>

#include "base/redact.h"
#include "unit.h"

#define HIDDEN "Hidden7abcdefghijklmnop"

static char *shown(const char *text)
{
    struct buf out = {0};
    redact_add_safe(&out, slice_of(text));
    return buf_take(&out);
}

TEST(each_form_of_a_secret_is_masked)
{
    static const char *const forms[] = {
        "export AWS_SECRET_ACCESS_KEY=@",
        "aws_secret_access_key = @",
        "+ aws configure set aws_session_token @",
        "  \"SessionToken\": \"@\",",
        "token: @",
        "Using token: @ for the hub",
        "SMTP_PASS=@",
        "MYSQL_PWD=@",
        "GIT_CREDENTIALS=@",
        "CI_TOKEN_READ=@",
        "TOKEN2=@",
        "SECRET_KEY_BASE=@",
        "declare -x NPM_TOKEN=\"a b @\"",
        "{'GH_TOKEN': '@', 'A': 'b'}",
        "os.environ[\"HF_TOKEN\"] = \"@\"",
        "{\"name\":\"GH_TOKEN\",\"value\":\"@\"}",
        "- {name: GH_TOKEN, value: @}",
        "- name: GH_TOKEN\n  value: @",
        "{\"log\":\"{\\\"api_key\\\": \\\"@\\\"}\"}",
        "{\\\"name\\\":\\\"GH_TOKEN\\\",\\\"value\\\":\\\"@\\\"}",
        "GH_TOKEN=$'@'",
        "+ podman login -u me -p @ registry.test",
        "+ sshpass -p @ ssh host",
        "    GH_TOKEN:   @",
        "PASSWORD=a;@&@",
        "curl -H 'PRIVATE-TOKEN: @' x",
        "curl -H 'X-Api-Key: @' x",
        "train.py --wandb-api-key @ --steps 3",
        "Namespace(hf_token='@')",
        "HF_TOKEN\t@",
        "GH_PAT: @",
        "Command '['hub', 'login', '--token', '@']' returned 1",
        "[('HF_TOKEN', '@')]",
        "+ export 'DB_PASSWORD=two @'",
        "  wandb_api_key .......................... @",
        "environ({b'HF_TOKEN': b'@'})",
        "COMET_KEY=@",
        "<SecretAccessKey>@</SecretAccessKey>",
        "{\"value\":\"@\",\"name\":\"GH_TOKEN\"}",
        "machine example.test login me password @",
        "machine example.test\n  login me\n  password @",
        "{\"auths\":{\"r\":{\"auth\":\"@\"}}}",
        "\"k\": \"-----BEGIN PRIVATE KEY-----\\n@\\n@\\n-----END PRIVATE KEY-----\\n\"",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n@\n[rank1]: @\nHidden==\n-----END OPENSSH PRIVATE KEY-----",
    };
    for (size_t at = 0; at < COUNT_OF(forms); at++) {
        struct buf text = {0};
        for (const char *byte = forms[at]; *byte; byte++)
            *byte == '@' ? buf_add_text(&text, HIDDEN) : buf_add_char(&text, *byte);
        char *once = shown(text.data), *twice = shown(once);
        if (strstr(once, "Hidden") || !strstr(once, REDACT_MASK))
            fail_msg("%s", once);
        assert_string_equal(once, twice);
        free(once);
        free(twice);
        buf_free(&text);
    }
}

TEST(figures_settings_and_sentences_are_left_alone)
{
    static const char *const texts[] = {
        "tokens=256 max_tokens=4096 num_tokens: 12 token=17 ms/token: 12.5 time_per_token=0.03s",
        "eos_token='</s>' pad_token_id=0 token_count=123456789012 TOKENIZERS_PARALLELISM=false tokenizer=umt5-xxl",
        "pass=clean CLEAN_PASS=profiled first_pass: 3.2 PASS: accuracy bypass=never PWD=/work PATH=/bin",
        "HF_TOKEN=$HF_TOKEN GH_TOKEN=\"${GH_TOKEN}\" TOKEN_FILE=/run/token secretName: github",
        "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or install the AWS CLI",
        "failed to fetch token: connection refused; secret \"absent\" not found",
        "    token = fetch_token(host)",
        "CACHE_KEY=abc S3_KEY=runs/a text_key=prompt ['HF_TOKEN', 'PATH'] pass <token> here",
        "  pad_token ........ zero, max_tokens ....... 256, hf_token ....... None",
        "[{\"name\":\"A\",\"value\":\"wide\"},{\"name\":\"GH_TOKEN\"}]",
        "docker login --password-stdin registry.test; mkdir -p /tmp/out",
        "- name: LATENT_W\n  value: wide",
        "-----BEGIN PRIVATE KEY-----\nblock  3: 8.01 fps\n-----END PRIVATE KEY-----\n0123456789abcdef0123",
    };
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        char *text = shown(texts[at]);
        assert_string_equal(text, texts[at]);
        free(text);
    }
}

TEST(only_the_value_goes)
{
    char *text = shown("GET /k?X-Amz-Security-Token=" HIDDEN "&x=1 PASSWORD=1234; ls");
    assert_string_equal(text, "GET /k?X-Amz-Security-Token=***&x=1 PASSWORD=***; ls");
    free(text);
}

TEST(a_variable_is_judged_by_the_same_names)
{
    assert_true(redact_is_secret_name("DB_PASS") && redact_is_secret_name("GITHUB_TOKEN_RO"));
    assert_false(redact_is_secret_name("MAX_TOKENS") || redact_is_secret_name("TOKEN_FILE"));
}

TEST(a_key_that_never_ends_is_forgotten)
{
    struct redact_state lines = {0};
    struct buf scratch = {0};
    redact_skip_line(&lines, slice_of("-----BEGIN RSA PRIVATE KEY-----"));
    for (int line = 0; line < REDACT_MEMORY; line++)
        assert_true(slice_is(redact_line(&lines, slice_of("\033[1m" HIDDEN), &scratch), REDACT_MASK));
    assert_true(slice_is(redact_line(&lines, slice_of(HIDDEN), &scratch), HIDDEN));
    buf_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_a_secret_is_masked),
        cmocka_unit_test(figures_settings_and_sentences_are_left_alone),
        cmocka_unit_test(only_the_value_goes),
        cmocka_unit_test(a_variable_is_judged_by_the_same_names),
        cmocka_unit_test(a_key_that_never_ends_is_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
