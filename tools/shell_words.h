/* A command that the user wrote as one text, and that no shell will run. */
#pragma once

#include "formats/error.h"

/* Splits it as a shell would. Fails if it holds what only a shell can do. */
MUST_USE GStrv shell_words(const char *text, GError **error);
