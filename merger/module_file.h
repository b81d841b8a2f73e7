/* One ELF file, with its separate debug file if it has one, through elfutils. */
#pragma once

#include "formats/error.h"
#include "formats/frame_table.h"

#include <elfutils/libdwfl.h>

/* It starts zeroed, and needs module_file_release() either way. */
struct module_file {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias;
    char *build_id; /* may be empty */
};

/* Takes over `fd`. With -1, it opens `path`. */
MUST_USE bool module_file_open(struct module_file *file, const char *path, int fd, GError **error);

/* Fails, naming the cause, unless the file is the build that a run has loaded. */
MUST_USE bool module_file_open_recorded(struct module_file *file, const char *path,
                                        const char *build_id, int64_t run_unix_ns, GError **error);
void module_file_release(struct module_file *file);

/* NULL if there is none. */
const struct frame_table *module_file_frame_table(const struct module_file *file,
                                                  uint64_t *address);
