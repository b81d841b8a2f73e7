/* Lays a run of folded polls into its row. Only their count and their time are known, so they are
 * spread evenly over the run, as a short call for each tenth of a millisecond. */
#pragma once

#include "formats/call_reader.h"
#include "formats/row_writer.h"
#include "merger/clocks.h"

struct poll_span {
    const struct run_clock *clock;
    uint32_t tick_shift;
    int64_t begin_ns;
    int64_t limit_ns; /* the start of the next call */
};

/* Returns the end of the last. `writer` may be NULL, to learn only that. */
int64_t folded_polls_place(struct row_writer *writer, const struct recorded_polls *polls,
                           size_t count, struct poll_span span);
