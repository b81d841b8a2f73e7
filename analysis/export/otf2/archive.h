/* The files of an archive that is being written. One location is open at a time, with one chunk in
 * memory. Failures show in library_failure(). */
#pragma once

#include "formats/vector.h"
#include "merger/import/otf2/library.h"

/* It must not move. */
struct archive {
    char *folder;
    char *name;
    OTF2_Archive *whole;   /* for the anchor and the global definitions */
    OTF2_Archive *part;    /* for some of the locations */
    ByteVector broadcasts; /* what the first has said, for each of the second to hear */
    size_t heard_bytes;
    uint32_t closed_count; /* of locations */
    OTF2_LocationRef location;
    OTF2_EvtWriter *events;
};

void archive_create(struct archive *archive, const char *path, uint32_t location_count);

/* Sets `events`, or returns false. */
bool archive_open_location(struct archive *archive, OTF2_LocationRef location);
bool archive_close_location(struct archive *archive, uint64_t *event_count);

/* Releases it, and returns whether all has been written. */
bool archive_finish(struct archive *archive);

/* Whether `folder` is that of an export at `path`, and holds nothing else. */
bool archive_owns_folder(const char *folder, const char *path);
