/* The choices of a timeline's look, as the command line and the menus name them. */
#pragma once

#include "server/question.h"

struct choice {
    const char *name;
    const char *title;
};

/* Each is in the order of its enum, or of its bits, and ends with zeros. */
extern const struct choice colouring_choices[], style_choices[], folding_choices[], sort_choices[],
    shown_choices[];

#define USUAL_LOOK ((struct look){.shows = SHOW_MESSAGES | SHOW_LOOPS})

size_t choices_count(const struct choice *choices);

/* Any letter case. With a NULL name, `*chosen` stays as it is. */
MUST_USE bool choices_find(const struct choice *choices, const char *option, const char *name,
                           int64_t *chosen, GError **error);

/* Also takes the style that suits it. */
void look_colour_by(struct look *look, enum colouring colouring);

/* Colours by one of a script's semantic functions. */
void look_colour_by_function(struct look *look, const char *name, bool composes);

/* Colours by a window of a view, as the answer to ASK_VIEW describes it. */
void look_colour_by_window(struct look *look, struct view_file view, GVariant *description,
                           size_t window);

/* Mends whatever lies outside its choices. */
void look_mend(struct look *look);
const char *look_title(const struct look *look);
