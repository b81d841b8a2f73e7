/* --plugin and --script: the user's own tables and semantic functions. */
#pragma once

#include "formats/error.h"

struct extensions {
    GStrv plugins;
    GStrv scripts;
};

/* clang-format off */
#define EXTENSION_OPTIONS(own)                                                                     \
    {"script", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(own).scripts,                                  \
     "Add the tables and semantic functions of this Lua script", "FILE"},                          \
    {"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(own).plugins,                                  \
     "Add those of this shared library", "FILE"}
/* clang-format on */

/* Plug-ins come first, in the order given. */
MUST_USE bool extensions_load(const struct extensions *extensions, GError **error);

/* For a user who named no table. If there are extensions, `*name` becomes their only table's. */
MUST_USE bool extensions_choose_table(const struct extensions *extensions, char **name,
                                      GError **error);
