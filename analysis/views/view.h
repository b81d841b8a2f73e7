/* A Paraver view, as its .cfg file gives it: windows, and tables over them. It knows no trace. */
#pragma once

#include "analysis/views/own_functions.h"

enum {
    MAX_VIEW_BYTES = 16 << 20,
    MAX_VIEW_WINDOWS = 1000, /* and as many tables */
    MAX_DERIVATION_DEPTH = 32,
    MAX_WINDOW_SOURCES = 256, /* single windows under a derived one, counted as often as used */
    MAX_TOP_COMPOSES = 32,
    MAX_SHIFT = 1000,
    MAX_LIST_VALUES = 10000,
    MAX_BINS = 1000000000, /* of a table's columns, or of its planes */
};

/* Two trees, each from its leaves up. */
enum view_level {
    LEVEL_THREAD,
    LEVEL_TASK,
    LEVEL_APPLICATION,
    LEVEL_WORKLOAD,
    LEVEL_CPU,
    LEVEL_NODE,
    LEVEL_SYSTEM,
    VIEW_LEVELS,
};

static inline bool level_is_hardware(enum view_level level)
{
    return level >= LEVEL_CPU;
}

/* What a function's values stand for, which decides their labels. */
enum value_meaning {
    MEANS_NUMBER,
    MEANS_SAME, /* as its input */
    MEANS_STATE,
    MEANS_EVENT_TYPE,
    MEANS_EVENT_VALUE,
    MEANS_THREAD,
    MEANS_TASK,
    MEANS_APPLICATION,
    MEANS_CPU,
    MEANS_NODE,
};

/* The first member of each kind of built-in function. */
struct function_traits {
    const char *name;
    enum value_meaning meaning;
    double defaults[2];
    bool has_memory; /* its value depends on all that came before */
};

/* A function in one of a window's slots. There are at least two parameters, and the first value of
 * each may be read even if its count is 0. */
struct view_call {
    const struct function_traits *function; /* NULL for an empty slot */
    const struct own_function *own;
    struct view_parameter *parameters;
    size_t parameter_count;
};

HOT_INLINE bool parameter_lists(const struct view_parameter *parameter, double value)
{
    for (size_t index = 0; index < parameter->count; index++) {
        if (parameter->values[index] == value)
            return true;
    }
    return false;
}

enum filter_subject {
    FILTER_TYPE,
    FILTER_VALUE,
    FILTER_SENDER,
    FILTER_RECEIVER,
    FILTER_TAG,
    FILTER_SIZE,
    FILTER_BANDWIDTH,
    FILTER_SUBJECTS,
};

enum filter_relation {
    PASS_ALL,
    PASS_NONE,
    PASS_EQUAL,
    PASS_UNEQUAL,
    PASS_GREATER,
    PASS_LESS,
    PASS_RANGE,
};

struct filter_test {
    enum filter_relation relation;
    struct view_parameter list;
    const char **labels; /* NULL, or one for each value */
};

/* In a pair of tests, `either` joins by OR. */
struct view_filter {
    struct filter_test tests[FILTER_SUBJECTS];
    bool either_type_or_value;
    bool either_sender_or_receiver;
    bool either_tag_or_size;
    bool has_logical_times;
    bool has_physical_times;
    bool has_messages_within_nodes;
    bool has_messages_between_nodes;
};

/* Which of one object's children are shown. */
struct row_choice {
    enum view_level level; /* of the children */
    uint32_t path[2];      /* from 0: the application and its task, or the node */
    size_t count;
    const bool *is_shown;
};

struct view_window {
    const char *name;
    size_t line;
    size_t index;
    enum view_level level;
    enum view_level first_level; /* at which its values arise */
    double unit_ns;
    const char *unit_name;
    double from_share; /* of the run */
    double to_share;
    bool is_open;
    bool is_gradient; /* its values are amounts, not codes */
    bool is_zero_blank;
    VECTOR(struct row_choice) row_choices;

    struct view_filter filter;
    struct view_call functions[VIEW_LEVELS];
    struct view_call composes[VIEW_LEVELS];
    struct view_call top_composes[MAX_TOP_COMPOSES]; /* in the order that they apply */
    size_t top_count;

    const struct view_window *parents[2]; /* NULL unless it is derived */
    struct view_call operation;
    double factors[2];
    int shifts[2];
    unsigned depth;
    unsigned source_count;
};

/* A table's columns, or its planes. */
struct view_axis {
    const struct view_window *window;
    double minimum;
    double maximum;
    double delta;
    uint32_t bin_count; /* if not 0, it decides the delta */
    bool is_fitted;     /* to the data, in place of the above */
    bool fit_keeps_delta;
    bool fit_keeps_zero;
};

struct view_table {
    const char *name;
    size_t line;
    const struct statistic *statistic;
    struct view_axis columns;
    struct view_axis planes; /* without a window in a 2D table */
    const struct view_window *data;
    double limits[4]; /* the least and greatest value, and length of a piece */
    bool covers_window_only;
    bool hides_empty_columns;
    bool is_overview;           /* made up for a window */
    struct view_parameter rows; /* from 0; none stands for all */
};

struct view {
    char *path;
    GPtrArray *windows;
    GPtrArray *tables;
    GPtrArray *blocks; /* all else that it owns */
};

/* `own` may be NULL. In the second, `path` only names the text. */
MUST_USE struct view *view_read(const char *path, const OwnFunctions *own, GError **error);
MUST_USE struct view *view_parse(const char *text, size_t size_bytes, const char *path,
                                 const OwnFunctions *own, GError **error);
void view_free(struct view *view);

typedef struct view View;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

/* Returns false. */
PRINTF_LIKE(4, 5)
bool view_fail(const struct view *view, size_t line, GError **error, const char *format, ...);
