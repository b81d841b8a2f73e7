/* Finds and keeps the files that others include. Any thread may ask. */
#pragma once

#include "analysis/fortran/fortran.h"

#include <stdatomic.h>

enum {
    MAX_FORTRAN_BYTES = 256 << 20,
};

struct included {
    struct code_file *file;
    char *text; /* NULL if it cannot be read */
    size_t size_bytes;
    char *trouble;
};

struct includes {
    struct code *code;
    const struct fortran_request *request;
    GMutex lock;
    GHashTable *by_identity; /* which a link shares with its file */
    GHashTable *by_question;
    atomic_uint overflow_count; /* of sources that went past the limits */
};

void includes_start(struct includes *includes, struct code *code,
                    const struct fortran_request *request);
void includes_release(struct includes *includes);

/* It looks beside the includer and the source, in the folders of -I, and then for the nearest file
 * of that name. NULL if there is none. */
const struct included *includes_find(struct includes *includes, const char *name,
                                     const struct code_file *includer,
                                     const struct code_file *source);

/* How many folders two paths start with alike. */
size_t paths_nearness(const char *one, const char *other);
