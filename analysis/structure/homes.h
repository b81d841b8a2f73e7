/* Where the tree shows each procedure's body. It does so once, so that it grows only with the code:
 * under the call with the most time, or else under the one nearest to the top. */
#pragma once

#include "analysis/structure/rows.h"

#define HOME_NONE NO_NODE
#define HOME_ON_TOP (NO_NODE - 1)

enum {
    DEEPEST_CALLS = 64, /* what lies further down starts again at the top */
};

struct homes {
    EdgeVector edges;  /* the code's, with those that the run has seen */
    uint32_t *by_node; /* a call, or one of the two above */
};

/* `homes` starts zeroed. The first only fills in its edges. */
void homes_list_edges(struct homes *homes, const struct source_rows *rows);
void homes_find(struct homes *homes, const struct source_rows *rows);
void homes_release(struct homes *homes);
