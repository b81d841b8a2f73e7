/* Places in the source, as tables name them. */
#pragma once

#include "analysis/table/table.h"
#include "formats/timeline.h"

/* clang-format off */
#define SITE_COLUMN(help) {"site", VALUE_TEXT, help ": file:line, or else the function"}
/* clang-format on */

/* `solve.c:12`, or else the function, or `module+0x1a`. Unknown if it has none of them. */
struct value value_of_place(struct table *table, const struct timeline *timeline,
                            struct timeline_place place);

/* Its function, or else `[module]`. Free the text. */
char *place_title(const struct timeline *timeline, const struct timeline_place *place);

struct timeline_place place_of_site(const struct timeline *timeline, uint32_t site);
struct timeline_place frame_own_place(const struct timeline *timeline, uint32_t frame);

/* For an int_map: the same for all places of one function that value_of_place() names alike. */
uint64_t place_line_key(struct timeline_place place, uint64_t salt);
