/* The excerpts of a large run, kept beside its timeline so that the next report is quick. */
#pragma once

#include "report/subject.h"

/* NULL if the run is small, or only a part of it is chosen. */
struct saved_tables *saved_tables_open(const struct timeline *timeline,
                                       const struct selection *selection);

/* `key` starts with the table's name. Only those that follow from the timeline and the key alone
 * are ever saved. */
bool saved_tables_get(const struct saved_tables *saved, const char *key, struct excerpt *excerpt);
void saved_tables_put(struct saved_tables *saved, const char *key, const struct excerpt *excerpt);

/* Does nothing if none is new, or the file cannot be written. */
void saved_tables_write(struct saved_tables *saved);
void saved_tables_free(struct saved_tables *saved);
