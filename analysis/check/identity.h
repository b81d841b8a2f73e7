/* Knows a problem again in another run, after its source file has been edited. */
#pragma once

#include "analysis/check/problem_list.h"
#include "analysis/check/source_lines.h"

/* Notes what the problems' lines say: as `earlier` found it for the same run, which may be NULL,
 * or else as the files do now. */
void identity_note_lines(struct problems *problems, const struct problems *earlier,
                         struct source_lines *lines);

/* Gives each problem its id. */
void identity_name_problems(struct problems *problems);

/* Sets the flags of the problems that are in both lists. One is never paired with two. */
void identity_pair(const struct problems *one, bool *is_paired, const struct problems *other,
                   bool *is_other_paired);
