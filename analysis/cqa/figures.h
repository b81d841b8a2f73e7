/* Measured or published cycles, which override LLVM's: a core's own, and then the user's. */
#pragma once

#include "analysis/cqa/cores.h"

/* From keys to figures. */
typedef GHashTable FigureTable;

FigureTable *figures_new(void);
void figures_set(FigureTable *figures, struct figure figure);

/* A key such as add.f64x4 also finds add.f64. Both numbers are negative if there is none. */
struct figure figures_get(FigureTable *figures, const char *key);

/* The same for all instructions that a core treats alike. The caller frees it. */
char *figure_key(const struct instruction *instruction);
char *figure_key_with_load(const struct instruction *instruction);
char *figure_key_of_access(const struct instruction *instruction, bool is_store);

/* Whether it only copies a whole register to another of its kind. */
bool instruction_is_copy(const struct instruction *instruction);

/* Where `trace-cqa --calibrate` keeps a core's. The caller frees it. */
char *figures_path(const struct core *core);

/* A file that does not exist adds nothing. */
MUST_USE bool figures_read(FigureTable *figures, const char *path, GError **error);
MUST_USE bool figures_write(FigureTable *figures, const char *path, GError **error);
