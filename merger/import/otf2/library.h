/* Keeps libotf2's messages off the terminal. */
#pragma once

#include "merger/import/otf2/archive_files.h"

#include <otf2/otf2.h>

/* Forgets this thread's failures. Call it before the first use of the library. */
void library_listen(void);

/* The cause of this thread's first failure since then, or NULL. Some show in no return value. */
const char *library_failure(void);

/* After a failed write, libotf2 3.0 frees a file's buffer again as it closes the file. So `close`
 * is skipped after a failure, and left in the midst of one. The archive is then lost, and its
 * memory with it. Returns whether all went well. */
bool library_close_safely(void (*close)(void *data), void *data);

/* NULL if the anchor cannot be read. Only one thread may use it. */
OTF2_Reader *library_open(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OTF2_Reader, OTF2_Reader_Close)
