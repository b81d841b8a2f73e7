/* Goes through a file's lines as a compiler's preprocessor would, and hands on those that stay. */
#pragma once

#include "analysis/fortran/includes.h"
#include "analysis/fortran/statements.h"

/* The first pass. Returns whether any statement has text past the columns that count. */
bool lines_read(struct source *source, const char *text, size_t size_bytes, enum form form,
                struct includes *includes);
