/* A trace-serve on this machine or, through the user's ssh, on another. The main thread never waits
 * for it. */
#pragma once

#include "server/wire.h"

/* Either may be NULL. */
struct link_options {
    const char *ssh;    /* a command, which may have options */
    const char *server; /* the path of trace-serve on the other machine */
};

/* Both are called from the main loop, and may close the link. */
struct link_listener {
    void (*take_frame)(void *data, struct frame_head head, GVariant *values);
    void (*lose)(void *data, const char *cause);
    void *data;
};

/* `host` is NULL for this machine. */
MUST_USE struct link *link_open(const char *host, struct link_options options,
                                struct link_listener listener, GError **error);
void link_send(struct link *link, struct frame_head head, GVariant *values);

/* Also ends whatever the server is doing. */
void link_close(struct link *link);

/* Of all links, for the benchmark. */
extern _Atomic uint64_t link_moved_bytes;
