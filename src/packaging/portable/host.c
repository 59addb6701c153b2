/* Linked into the portable program only. Its libraries were built to look for their data where Debian keeps it, so
 * before main this points them at the host's, or at the copies that the folder carries. */
#include <dlfcn.h>
#include <iconv.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"
#include "net/http.h"

/* glibc takes these paths only from the environment. Children use the host's glibc, and must not inherit them. */
static void with_variable(const char *name, const char *lib, const char *folder, void (*load)(void))
{
    char *before = mem_strdup(getenv(name)), *path = mem_printf("%s/%s", lib, folder);
    setenv(name, path, 1);
    load();
    before ? setenv(name, before, 1) : unsetenv(name);
    free(before);
    free(path);
}

/* glibc reads its list of converters once. */
static void load_converters(void)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16LE");
    if ((intptr_t)converter != -1)
        iconv_close(converter);
}

/* main asks for the user's locale again. That fails again, which leaves this one in place. */
static void load_utf8_locale(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

static bool user_asks_for_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        const char *value = getenv(names[at]);
        if (value && *value)
            return strcasestr(value, ".utf-8") || strcasestr(value, ".utf8");
    }
    return false;
}

/* The host's descriptions come first. A child that inherits this gains only the fallbacks. */
static void add_terminfo(const char *lib)
{
    const char *before = getenv("TERMINFO_DIRS");
    char *all = mem_printf("%s:/etc/terminfo:/lib/terminfo:/usr/share/terminfo:%s/terminfo", before ? before : "", lib);
    setenv("TERMINFO_DIRS", all, 1);
    free(all);
}

static void use_host_authorities(void)
{
    const char *const bundles[] = {
        getenv("SSL_CERT_FILE"),
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Alpine, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Amazon Linux, RHEL */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t at = 0; at < COUNT_OF(bundles); at++)
        if (bundles[at] && access(bundles[at], R_OK) == 0) {
            http_set_authorities(bundles[at]);
            return;
        }
}

__attribute__((constructor)) static void adapt_to_host(void)
{
    Dl_info libc;
    if (!dladdr(dlsym(RTLD_DEFAULT, "iconv_open"), &libc))
        return;
    char *lib = mem_strndup(libc.dli_fname, (size_t)(strrchr(libc.dli_fname, '/') - libc.dli_fname));
    with_variable("GCONV_PATH", lib, "gconv", load_converters);
    if (!setlocale(LC_CTYPE, "") && user_asks_for_utf8())
        with_variable("LOCPATH", lib, "locale", load_utf8_locale);
    add_terminfo(lib);
    use_host_authorities();
    free(lib);
}
