/* One line of a .cfg, and the values that it can hold. Whatever returns false has set the error. */
#pragma once

#include "analysis/views/view.h"

struct cfg_line {
    struct view *view;
    const OwnFunctions *own;
    GError **error;
    size_t number;
    const char *key; /* without a colon */
    char *rest;      /* what is still to be read, with no space at its end */
};

#define CFG_FAIL(line, ...) view_fail((line)->view, (line)->number, (line)->error, __VA_ARGS__)

static inline bool same_word(const char *left, const char *right)
{
    return g_ascii_strcasecmp(left, right) == 0;
}

/* The place of `word` in a list that ends with NULL, or -1. */
int word_index(const char *const *words, const char *word);

/* Zeroed memory, and text, that last as long as the view. */
void *cfg_allocate(struct cfg_line *line, size_t count, size_t item_bytes);
const char *cfg_keep(struct cfg_line *line, const char *text);

/* Spaces, braces and commas part words. After the last, it gives empty ones. */
const char *cfg_word(struct cfg_line *line);
MUST_USE bool cfg_number(struct cfg_line *line, double *number);
MUST_USE bool cfg_whole(struct cfg_line *line, int least, int most, int *number);
MUST_USE bool cfg_choice(struct cfg_line *line, const char *const *words, int *index);
MUST_USE bool cfg_flag(struct cfg_line *line, bool *flag);
MUST_USE bool cfg_end(struct cfg_line *line);
MUST_USE bool cfg_last_number(struct cfg_line *line, double *number);

/* A count, and so many numbers. */
MUST_USE bool cfg_list(struct cfg_line *line, struct view_parameter *list);

/* One of the view's first `count` windows, by its place. */
MUST_USE bool cfg_window(struct cfg_line *line, size_t count, const struct view_window **window);
