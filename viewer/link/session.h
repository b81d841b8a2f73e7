/* One run, wherever it lies. The signal "changed" tells of its state, its progress and its outline.
 */
#pragma once

#include "analysis/table/packing.h"
#include "server/question.h"
#include "viewer/link/link.h"

#include <glib-object.h>

enum session_state {
    SESSION_OPENING,
    SESSION_OPEN,
    SESSION_CLOSED, /* it could not be opened, or its link is lost */
};

#define SESSION_TYPE (session_get_type())
G_DECLARE_FINAL_TYPE(RanktapeSession, session, RANKTAPE, SESSION, GObject)

struct _RanktapeSession {
    GObject parent;
    enum session_state state;
    const char *host; /* NULL for this machine; these two are interned */
    const char *path;
    char *trouble; /* why it is closed, or else what was wrong with a script */
    char *stage;
    double fraction;

    GVariant *outline; /* NULL until it has been open */
    struct table kinds;
    struct table tables;
    struct table counters;
    struct table functions;

    struct link_options options;
    struct link *link;
    struct question opening; /* the question that channel 0 has */
    GArray *scripts;         /* struct question */
    guint script_count;      /* that the server has been given */
    bool has_rebuilt;
    GHashTable *askers;
    uint32_t last_channel;
};

/* `location` is a path, or `host:path`. */
RanktapeSession *session_new(const char *location, struct link_options options);
void session_reconnect(RanktapeSession *session);

/* The file lies on this machine. */
MUST_USE bool session_add_script(RanktapeSession *session, const char *path, GError **error);

/* What to open the same run by. The caller frees both. */
char *session_location(const RanktapeSession *session);
char *location_join(const char *host, const char *path);
bool location_is_far(const char *location);

/* Interned. It refuses a file that is too long, or is not text. */
MUST_USE const char *read_kept_text(const char *path, GError **error);
