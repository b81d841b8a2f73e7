/* Saves an exact picture of one view, without a display. */
#pragma once

#include "viewer/arguments.h"

MUST_USE bool screenshot_save(const struct arguments *arguments, RanktapeSession *session,
                              GError **error);
