/* What all windows of one run share. Whoever changes a member calls desk_changed(), and the widgets
 * listen to the signal "changed". It needs no display. */
#pragma once

#include "viewer/arguments.h"
#include "viewer/figures/event.h"
#include "viewer/link/asker.h"

/* One timeline's own state. */
struct pane {
    RanktapeSession *session;
    struct look look;
    struct range places; /* zeros until its first scene says how many there are */
    bool is_unlinked;
    struct tape own_tape;
};

struct bookmark {
    double time_ns;
    double from_ns;
    double to_ns;
    const char *name;
};

/* The signal "reveal" asks the front window for these, and "notice" for a short message. */
enum reveal {
    REVEAL_TIMELINE = 1 << 0,
    REVEAL_EVENT = 1 << 1,
    REVEAL_LOOP = 1 << 2,
    REVEAL_SOURCE = 1 << 3,
    REVEAL_VIEW = 1 << 4,
};

#define DESK_TYPE (desk_get_type())
G_DECLARE_FINAL_TYPE(RanktapeDesk, desk, RANKTAPE, DESK, GObject)

/* Its texts are interned. */
struct _RanktapeDesk {
    GObject parent;
    const struct arguments *arguments;
    RanktapeSession *session;
    RanktapeSession *other; /* for a comparison; may be NULL */
    struct tape tape;
    struct pane *active; /* the timeline that keys act on */
    struct pane resting; /* stands in while none shows */
    GArray *looks;       /* of the timelines to begin with */
    GArray *bookmarks;
    const char *ranks;
    const char *roots;
    const char *search;
    struct highlight highlight;
    struct view_file view;
    GVariant *view_description;

    int64_t row; /* the chosen one */
    struct figure event;
    unsigned event_count;      /* of its changes */
    const char *followed_rank; /* NULL if the source was chosen by a click */
    const char *file;
    int64_t line;
    const char *loop_module;
    const char *loop;

    struct asker event_asker;
    struct asker wait_asker;
    struct asker move_asker;
    struct asker moment_asker;
    struct asker view_asker;
    struct asker filter_asker;
    double followed_ns;
    int64_t followed_row;
    bool holds_source;
    bool jumps_once_known;
    int steps_owed;
};

/* The session must be open. What is wrong with the arguments for this run goes to `error`. */
RanktapeDesk *desk_new(RanktapeSession *session, const struct arguments *arguments, GError **error);
void desk_changed(RanktapeDesk *desk);
void desk_reveal(RanktapeDesk *desk, enum reveal what);
PRINTF_LIKE(2, 3) void desk_notice(RanktapeDesk *desk, const char *format, ...);

static inline struct tape *desk_tape_of(RanktapeDesk *desk, struct pane *pane)
{
    return pane->is_unlinked ? &pane->own_tape : &desk->tape;
}

static inline struct tape *desk_tape(RanktapeDesk *desk)
{
    return desk_tape_of(desk, desk->active);
}

/* With the pane's rows in view, and its playhead. */
struct question desk_question(RanktapeDesk *desk, struct pane *pane, enum subject subject);

/* Each asks, and moves the playhead once it knows where. */
void desk_choose(RanktapeDesk *desk, const struct question *event);
void desk_go(RanktapeDesk *desk, const struct target *target);
void desk_jump(RanktapeDesk *desk);
void desk_step(RanktapeDesk *desk, enum direction direction, bool by_message);
void desk_search(RanktapeDesk *desk, enum direction direction);

void desk_visit(RanktapeDesk *desk, const struct bookmark *bookmark);

/* Colours the active timeline by it, if it is sound. */
void desk_load_view(RanktapeDesk *desk, struct view_file view);

/* Narrows every view to those ranks or hosts, if the run has them. */
void desk_filter(RanktapeDesk *desk, const char *ranks);
/* Takes over the reference. */
void desk_compare(RanktapeDesk *desk, RanktapeSession *other);

/* Every colouring that the run, its scripts and the loaded view offer, as struct look. */
GArray *desk_list_colourings(const RanktapeDesk *desk, const struct look *like, guint *current);
