/* Takes one function at a time from its graph to its rows. Each worker has one of these. */
#pragma once

#include "analysis/cqa/request.h"
#include "analysis/cqa/rows.h"

struct function_rows {
    const struct cqa_request *request;
    bool seeks_inlined; /* only the loops of inlined copies of the request's function */
    size_t found_count; /* of those */
    struct code_reader reader;
    struct sources sources;
    struct surveyor surveyor;
    struct row_source rows;
    VECTOR(uint8_t) interests; /* by loop */
};

/* `work` starts zeroed but for its first two members, and must not move. */
void function_rows_start(struct function_rows *work, const struct binary *binary,
                         const struct model *model, struct decoder *decoder);
void function_rows_add(struct function_rows *work, const struct graph *graph,
                       struct results *results);
void function_rows_release(struct function_rows *work);
