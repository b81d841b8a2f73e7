/* Reads what the ids in one rank's recording stand for. */
#pragma once

#include "formats/block_reader.h"

struct definition {
    enum definition_type type;
    uint64_t id;
    enum call_class call_class;
    char *text;     /* a module's path, a fact's value, or what any other stands for */
    char *name;     /* of a script's function, or of a fact */
    char *build_id; /* hexadecimal, and empty if the module has none */
    struct communicator_definition communicator;
};

/* `reader` must have been started on the file's definitions. `definition` starts zeroed, and is
 * valid until the next call. False at the end, when it has been released. */
bool definition_next(struct block_reader *reader, struct definition *definition);

/* A build id as definitions give it. The caller frees it. */
char *build_id_text(const uint8_t *bytes, size_t size_bytes);
