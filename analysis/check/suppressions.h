/* The file in which users set aside problems that they know of: see docs/problems.md. */
#pragma once

#include "analysis/check/problem_list.h"

#define SUPPRESSIONS_FILE_NAME "ranktape.suppressions"

/* Marks the open problems that the file names. */
MUST_USE bool suppressions_apply(struct problems *problems, const char *path, GError **error);
