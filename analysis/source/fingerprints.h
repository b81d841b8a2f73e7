/* Tells whether a source file is still the one that the program was built from. Copying changes a
 * file's time, so its content is noted at the first merge: see docs/recording-format.md. */
#pragma once

#include "analysis/source/find.h"

#define SOURCES_FILE_NAME "sources.json"

/* Does nothing if they are saved already, or cannot be. */
void fingerprints_save(const struct timeline *timeline);

/* Why the file's lines may not be the program's, or NULL. */
const char *fingerprints_doubt(const struct timeline *timeline, const struct source_file *file);

/* The same in two steps, for many files. The caller frees the table. */
GHashTable *fingerprints_read(const struct timeline *timeline);
const char *fingerprints_compare(GHashTable *prints, const struct source_file *file);
