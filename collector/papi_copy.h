/* PAPI in a link namespace of its own. A shared one would fail the program's PAPI_start(), and be
 * stopped by its PAPI_shutdown(). */
#pragma once

#include <locale.h>
#include <papi.h>
#include <signal.h>

/* clang-format off */
#define PAPI_FUNCTIONS(X)                                                                          \
    X(add_event)                                                                                   \
    X(cleanup_eventset)                                                                            \
    X(create_eventset)                                                                             \
    X(destroy_eventset)                                                                            \
    X(enum_event)                                                                                  \
    X(event_code_to_name)                                                                          \
    X(event_name_to_code)                                                                          \
    X(get_component_info)                                                                          \
    X(get_event_component)                                                                         \
    X(library_init)                                                                                \
    X(overflow)                                                                                    \
    X(read)                                                                                        \
    X(start)                                                                                       \
    X(stop)                                                                                        \
    X(thread_init)                                                                                 \
    X(unregister_thread)
/* clang-format on */

#define PAPI_MEMBER(name) __typeof__(&PAPI_##name) name; /* NOLINT(bugprone-macro-parentheses) */
struct papi {
    PAPI_FUNCTIONS(PAPI_MEMBER)
    __typeof__(&sigaction) sigaction; /* its C library's, which libtrace.so does not hear */
    __typeof__(&uselocale) uselocale;
};

enum {
    CPU_COMPONENT = 0,
};

extern struct papi papi;

/* Returns NULL, or why it cannot be used. */
const char *papi_load(int overflow_signal);

/* Before a thread's first use. */
void papi_join_thread(void);
