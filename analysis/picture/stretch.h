/* The call that a row is in at some time, or else the stretch between its calls. */
#pragma once

#include "formats/call_block.h"

struct stretch {
    uint32_t kind;
    int64_t begin_ns;
    int64_t end_ns;
    bool is_call;
    size_t index;         /* of the call in the block */
    uint64_t call_number; /* in the row */
};

/* For a call, leaves its block in `block`, with `parts`. `time_ns` must lie within the run. */
struct stretch stretch_at(const struct timeline *timeline, const struct timeline_row *row,
                          int64_t time_ns, struct call_block *block, unsigned parts);
