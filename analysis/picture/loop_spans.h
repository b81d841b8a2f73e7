/* Which hot loop a row was in, by its samples. Time in MPI is no loop's. */
#pragma once

#include "analysis/loops/hot_loops.h"

struct loop_span {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t row;
    uint32_t loop;
};

struct loop_spans_request {
    uint32_t row;
    int64_t from_ns;
    int64_t to_ns;
    uint32_t bin_count; /* at most so many, aligned to powers of two */
};

/* About how many samples the query would read. */
uint64_t loop_spans_cost(const struct hot_loops *hot, const struct loop_spans_request *request);

/* Appends struct loop_span: the commonest loop of each bin, with equal neighbours joined. */
void loop_spans_query(const struct hot_loops *hot, const struct loop_spans_request *request,
                      GArray *spans);

/* NO_LOOP if there is none. */
uint32_t loop_at_time(const struct hot_loops *hot, uint32_t row, int64_t time_ns);
