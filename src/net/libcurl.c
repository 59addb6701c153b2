#include "net/libcurl.h"

#include "base/library.h"

#ifdef __APPLE__
#define LIBRARY_NAME "libcurl.4.dylib"
#else
#define LIBRARY_NAME "libcurl.so.4"
#endif

struct libcurl libcurl;

/* Debian's libcurl brings in GnuTLS for LDAP and RTMP, and GnuTLS spends a megabyte on setting itself up as it
 * loads. This is what its GNUTLS_SKIP_GLOBAL_INIT defines to prevent that, and the Makefile exports it. A libcurl that
 * uses GnuTLS for HTTPS starts it anyway. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void)
{
    return 1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool libcurl_load(struct error *error)
{
    static bool loaded;
    if (loaded)
        return true;
    void *library = library_open(LIBRARY_NAME, RFTOP_LIBCURL_DIRECTORY);
#define FIND(name) &&library_find(library, "curl_" #name, &libcurl.name)
    if (!(library EACH_CURL_FUNCTION(FIND)))
        return error_set(error, STATUS_USAGE, "cannot load libcurl: %s. Install its package, version 7.76 or later.",
                         library_problem());
    libcurl.global_init(CURL_GLOBAL_DEFAULT); /* if this fails, so does making a handle */
    return loaded = true;
}
