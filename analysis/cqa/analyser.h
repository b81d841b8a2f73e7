/* Goes through one binary's functions, in batches. */
#pragma once

#include "analysis/code/binary.h"
#include "analysis/code/decoder.h"
#include "analysis/cqa/model.h"
#include "analysis/cqa/request.h"

enum {
    MOST_ANALYSING_WORKERS = 16,
};

struct analyser {
    const struct cqa_request *request;
    struct results *results;
    struct model models[MACHINES];
    struct decoder decoders[MACHINES][MOST_ANALYSING_WORKERS];
    bool seeks_inlined; /* no function had the name, so it may be an inlined one's */
    size_t found_count;
};

MUST_USE bool analyse_binary(struct analyser *analyser, const struct binary *binary,
                             GError **error);
