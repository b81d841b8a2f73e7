/* What the viewer asks. A question is a plain value: its numbers are 64 bits wide and its texts are
 * interned, so it is copied by assignment and compared by its bytes. */
#pragma once

#include "analysis/picture/strokes.h"
#include "analysis/picture/ties.h"

/* Each with what it reads beside `ranks`, the time and the look. */
enum subject {
    ASK_OPEN,       /* path; wants: WANT_PACKING and WANT_REBUILD */
    ASK_SCRIPT,     /* path, text */
    ASK_SCENE,      /* columns, first, count, room, loop_room, highlight */
    ASK_EVENT,      /* whose and row, or first, count, reach_ns and name; time_ns */
    ASK_WAIT,       /* row; wants: WANT_REBUILD, to sweep even a long run */
    ASK_STEP,       /* first, count, time_ns; wants: WANT_BACKWARD and WANT_MESSAGES */
    ASK_SEARCH,     /* name, time_ns; wants: WANT_BACKWARD */
    ASK_MOMENT,     /* first, count, room, row, time_ns; wants: WANT_LISTS */
    ASK_TABLE,      /* name, column, closed, first, count, least_share; wants: WANT_BACKWARD */
    ASK_EXPORT,     /* the same, with `text` as the format; a count of 0 is all */
    ASK_MATRIX,     /* room; wants: WANT_MESSAGES for counts */
    ASK_HISTOGRAM,  /* room, and `name` as the plane */
    ASK_VIEW,       /* only look.view */
    ASK_SOURCE,     /* path, line, roots, and `name` as the path whose text is known */
    ASK_LOOP,       /* path and name: its module and its address */
    ASK_PREDICTION, /* what_if */
    ASK_PROBLEMS,   /* only, roots, and `row` as the number of the one to open */
    SUBJECTS,
};

enum colouring {
    BY_CALL,
    BY_STATE,
    BY_FUNCTION,
    BY_LOOP,
    BY_OPENMP,
    BY_REGION,
    BY_WAIT,
    BY_DURATION,
    BY_CALL_DURATION,
    BY_COUNTER,
    BY_VIEW,
    COLOURINGS,
};

enum style {
    AS_COLOURS,
    AS_GRADIENT,
    AS_LINE,
};

enum shown {
    SHOW_MESSAGES = 1 << 0,
    SHOW_LOOPS = 1 << 1,
    SHOW_COLLECTIVES = 1 << 2,
    SHOW_FLAGS = 1 << 3,
    SHOW_PATH = 1 << 4,
};

enum want {
    WANT_PACKING = 1 << 0,
    WANT_REBUILD = 1 << 1,
    WANT_BACKWARD = 1 << 2,
    WANT_MESSAGES = 1 << 3,
    WANT_LISTS = 1 << 4,
    WANT_DECADES = 1 << 5, /* a histogram is of threads by the logarithm of nanoseconds */
};

/* Of a scene. */
enum {
    LAYER_MAIN,
    LAYER_LOOPS,
    LAYER_FLAGS,
    LAYER_HIGHLIGHT,
    LAYERS,
};

extern const char *const layer_names[LAYERS];

enum whose {
    AT_PLACES,
    AT_ROW,
    AT_RANK,
};

/* A .cfg travels whole, since it may lie on the viewer's machine only. */
struct view_file {
    const char *name;
    const char *text;
    const char *choice; /* of a window or a table */
};

struct look {
    int64_t colouring;
    int64_t style;
    int64_t folding;
    int64_t sort;
    int64_t shows;
    const char *counter;
    struct view_file view;
};

static inline bool look_is_of_calls(const struct look *look)
{
    return look->colouring <= BY_STATE;
}

/* Messages between some ranks, or else cells of a view's table. */
struct highlight {
    struct rank_span senders;
    struct rank_span receivers;
    struct view_file view;
    struct chosen_cells cells;
};

struct question {
    int64_t subject;
    int64_t wants;
    const char *ranks;
    int64_t from_ns;
    int64_t to_ns;
    int64_t time_ns;
    int64_t reach_ns;
    struct look look;
    struct highlight highlight;
    int64_t columns;
    int64_t first; /* these two are of places, or of a table's rows */
    int64_t count;
    int64_t room;
    int64_t loop_room;
    int64_t whose;
    int64_t row;
    int64_t line;
    double least_share;
    const char *name;
    const char *path;
    const char *text;
    const char *column;
    const char *closed;
    const char *roots; /* a line for each */
    struct {
        const char *network;
        const char *function;
        const char *faster;
        int64_t is_balanced;
    } what_if;
    struct {
        const char *severity;
        const char *state; /* also `open` */
        const char *kind;
        const char *text;
        int64_t is_hot; /* of the source's tables, as are `text` and `roots` */
    } only;
};

static inline bool bytes_are_same(const void *one, const void *other, size_t size_bytes)
{
    return memcmp(one, other, size_bytes) == 0;
}

#define SAME_BYTES(one, other) bytes_are_same(&(one), &(other), sizeof(one))

/* Interns the text, and gives NULL for an empty one. */
const char *kept_text(const char *text);

/* A floating dictionary of the members that are set. Unknown members are passed over. */
GVariant *question_pack(const struct question *question);
struct question question_unpack(GVariant *packed);
