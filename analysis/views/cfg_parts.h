/* Reads the parts of a .cfg, a line at a time. Keys that change no value are passed over. */
#pragma once

#include "analysis/views/cfg_line.h"

struct window_draft {
    struct view_window *window;
    bool is_derived;
    bool has_level;
    size_t label_counts[FILTER_SUBJECTS];
    VECTOR(struct cfg_line) modules; /* they wait until the functions are known */
};

/* Adds the window to the view. */
void window_draft_begin(struct window_draft *draft, struct cfg_line *line);
MUST_USE bool window_draft_read(struct window_draft *draft, struct cfg_line *line);
MUST_USE bool window_draft_finish(struct window_draft *draft, const struct cfg_line *last);

/* By its name in a .cfg, or -1. */
int level_find(const char *name);

void functions_set_defaults(struct view_window *window, struct cfg_line *line);
MUST_USE bool functions_read_list(struct view_window *window, struct cfg_line *line, bool composes);
MUST_USE bool functions_read_operation(struct view_window *window, struct cfg_line *line);
MUST_USE bool functions_read_parameters(struct view_window *window, struct cfg_line *line,
                                        uint32_t *tops_given);
MUST_USE bool filter_read_values(struct window_draft *draft, struct cfg_line *line);

/* Adds the table to the view. */
struct view_table *table_draft_begin(struct cfg_line *line);
MUST_USE bool table_draft_read(struct view_table *table, struct cfg_line *line);
MUST_USE bool table_draft_finish(struct view_table *table, const struct cfg_line *last);
