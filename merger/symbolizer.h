/* Looks return addresses up in a binary and its debug information, through elfutils. */
#pragma once

#include "formats/symbols_file.h"
#include "merger/names.h"

struct lookup {
    uint64_t return_offset;
    struct symbol *symbol; /* its unknown parts are filled in where possible */
};

/* Fails, naming the cause, if the file cannot be read or is no longer the recorded build.
 * `lookups` must ascend. */
MUST_USE bool symbolize(const struct module *module, int64_t run_unix_ns,
                        const struct lookup *lookups, size_t count, GError **error);
