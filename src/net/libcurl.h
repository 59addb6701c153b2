/* libcurl, loaded when it is first needed. It brings some thirty libraries, and loading those takes longer than reading
 * most logs. */
#ifndef RFTOP_NET_LIBCURL_H
#define RFTOP_NET_LIBCURL_H

#include <curl/curl.h>

#include "base/error.h"

/* clang-format off */
#define EACH_CURL_FUNCTION(X) \
    X(easy_cleanup) X(easy_getinfo) X(easy_init) X(easy_recv) X(easy_send) X(easy_setopt) X(easy_strerror) X(free) \
    X(global_init) X(multi_add_handle) X(multi_cleanup) X(multi_info_read) X(multi_init) X(multi_remove_handle) \
    X(multi_setopt) X(multi_socket_action) X(slist_append) X(slist_free_all) X(url) X(url_cleanup) X(url_get) X(url_set)
/* clang-format on */

/* Each is libcurl's function of that name after "curl_", once libcurl_load has succeeded. */
#define CURL_POINTER(name) __typeof__(curl_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
extern struct libcurl {
    EACH_CURL_FUNCTION(CURL_POINTER)
} libcurl;

bool libcurl_load(struct error *error);

#endif
