/* What a check has found, kept beside the recording: see docs/recording-format.md. */
#pragma once

#include "analysis/check/problem_list.h"

#define PROBLEMS_FILE_NAME "problems.json"

/* NULL if there is no such file, or it cannot be read. The problems have no ids and no states. */
struct problems *saved_problems_read(const char *path);
MUST_USE bool saved_problems_write(const struct problems *problems, const char *path);
