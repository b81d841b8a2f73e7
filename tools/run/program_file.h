/* The binary that a word of the command names. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

/* It starts zeroed, and needs releasing either way. */
struct program_file {
    char *path;
    Elf *elf;
    mode_t mode;
};

/* On the PATH or else, as Open MPI allows, in the working folder. The caller frees it. */
char *program_file_find(const char *word);

/* False unless the word names an ELF file that can be run. */
bool program_file_open(struct program_file *file, const char *word);
void program_file_release(struct program_file *file);

/* Whether one of its symbols starts so, in any letter case. `is_defined` may be NULL. */
bool program_file_names(const struct program_file *file, const char *start, bool *is_defined);
