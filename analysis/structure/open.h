/* Reads a program's structure: from a folder, from a run, or from both. */
#pragma once

#include "analysis/structure/code.h"
#include "analysis/structure/options.h"
#include "formats/error.h"
#include "formats/timeline.h"

/* A zeroed one holds nothing. */
struct kept_code {
    struct code code;
    bool is_read;
    bool has_variables;
};

/* Does nothing if `kept` will do. `timeline` may be NULL if there is a folder. `kept` needs
 * kept_code_release() either way. */
MUST_USE bool code_open(struct kept_code *kept, const struct timeline *timeline,
                        const struct source_options *options, bool wants_variables, GError **error);
void kept_code_release(struct kept_code *kept);
