/* The files of an OTF2 archive. Needs no libotf2. */
#pragma once

#include "formats/error.h"

#define ARCHIVE_ENDING ".otf2"
#define ARCHIVE_ENDINGS ((const char *const[]){ARCHIVE_ENDING, NULL})

enum archive_part {
    ARCHIVE_ANCHOR,
    ARCHIVE_DEFINITIONS,
    ARCHIVE_FOLDER,
};

GStrv archive_list_parts(const char *path);

/* libotf2 takes the ending only in lower case. */
MUST_USE bool archive_check_name(const char *path, GError **error);

/* Returns false. */
bool archive_fail_without_library(const char *path, GError **error);
