#include "unit.h"

#include <stdlib.h>

#include "kube/endpoint.h"

TEST(no_proxy_follows_kubectls_rules)
{
    static const struct {
        const char *list, *host;
        bool skips;
    } cases[] = {{"*", "api.example.com", true},           {"a.org, example.com", "API.example.com", true},
                 {"ample.com", "example.com", false},      {".example.com", "example.com", false},
                 {"*.example.com", "a.example.com", true}, {"example.com:443", "example.com", true},
                 {"example.com:80", "example.com", false}, {"10.0.0.0/8", "10.200.0.1", true},
                 {"10.0.0.0/9", "10.200.0.1", false},      {"fd00::/8", "fd12::1", true},
                 {"10.0.0.0/x,,", "10.0.0.1", false},      {"", "example.com", false}};
    for (size_t at = 0; at < COUNT_OF(cases); at++)
        if (endpoint_skips_proxy(cases[at].list, cases[at].host, "443") != cases[at].skips)
            fail_msg("NO_PROXY=%s and %s", cases[at].list, cases[at].host);
}

static void assert_proxy(const char *server, const char *given, const char *expected)
{
    struct kubeconfig config = {.server = mem_strdup(server), .proxy = mem_strdup(given)};
    struct endpoint endpoint = {0};
    assert_true(endpoint_plan(&endpoint, &config, &(struct error){0}));
    assert_string_equal(endpoint.proxy, expected);
    endpoint_free(&endpoint);
    kubeconfig_free(&config);
}

TEST(the_kubeconfigs_proxy_goes_before_the_environments)
{
    setenv("HTTPS_PROXY", "http://outer.test:3128", 1);
    setenv("NO_PROXY", "inner.test", 1);
    assert_proxy("https://api.test", NULL, "http://outer.test:3128");
    assert_proxy("https://api.inner.test", NULL, "");
    assert_proxy("https://[::1]:6443", NULL, "");
    assert_proxy("https://api.inner.test", "socks5://own.test:1080", "socks5h://own.test:1080");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_proxy_follows_kubectls_rules),
        cmocka_unit_test(the_kubeconfigs_proxy_goes_before_the_environments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
