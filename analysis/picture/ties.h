/* The lines of a picture: messages, collectives and the critical path. */
#pragma once

#include "analysis/picture/layer.h"
#include "analysis/waits/wait_log.h"

/* Times run from 0 to 1 over the range that was asked for. */
struct tie {
    float from_time;
    float to_time;
    uint32_t from_place;
    uint32_t to_place;
    uint32_t detail;
};

typedef VECTOR(struct tie) TieVector;

struct rank_span {
    int64_t first;
    int64_t count; /* 0 for all */
};

/* Each appends to `ties`, and returns false if they are only a sample, of about `limit` or fewer.
 */

/* The detail is a lot from 0 to 255 that is the same in every frame, for thinning. */
bool ties_of_messages(TieVector *ties, const struct layer_request *request, uint32_t limit,
                      struct rank_span senders, struct rank_span receivers);

/* From the first arrival and the top member to the last and the bottom one. The detail is the place
 * that came last. Where they are too dense to tell apart, it gives none. */
bool ties_of_collectives(TieVector *ties, const struct layer_request *request, uint32_t limit);

/* Its pieces, from the last. */
bool ties_of_path(TieVector *ties, const struct layer_request *request, const struct wait_log *log,
                  uint32_t limit);
