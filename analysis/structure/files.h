/* Which files make up a program, and which of them a run's paths mean. */
#pragma once

#include "analysis/structure/code.h"
#include "formats/error.h"
#include "formats/timeline.h"

/* A program or a library of the user's that a run has been in. */
struct used_module {
    const char *path;
    const char *build_id;
    VECTOR(uint32_t) places; /* each the innermost of a frame */
};

typedef VECTOR(struct used_module) UsedModules;

void used_modules_find(UsedModules *modules, const struct timeline *timeline);
void used_modules_release(UsedModules *modules);

/* Both list all files, and add the Fortran among them to `sources` by their paths' order. The first
 * goes through all folders below; the second takes the roots, and the folders that the modules were
 * built from. */
MUST_USE bool files_of_folder(struct code *code, const char *folder, GPtrArray *sources,
                              GError **error);
void files_of_run(struct code *code, const struct timeline *timeline, const UsedModules *modules,
                  char **roots, GPtrArray *sources);

/* Gives each listed file to the recorded path with the longest same end. */
void files_match_run(struct code *code, const struct timeline *timeline,
                     const UsedModules *modules);

/* Never NULL: a path that matches none stands for itself. */
struct code_file *files_match(struct code *code, const char *recorded_path);
