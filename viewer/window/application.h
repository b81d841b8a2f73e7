/* Starts GTK, and runs until the last window is closed. */
#pragma once

#include "viewer/arguments.h"

struct shell;

/* Takes over the session, which may be NULL. It fails at once without a display, and at the end if
 * the run that the command line named could not be opened. */
MUST_USE bool application_run(const struct arguments *arguments, RanktapeSession *session,
                              GError **error);

/* For the windows. */
void application_add_window(struct shell *shell);
void application_take_run(struct shell *shell);
void application_fail(const char *trouble);
void application_quit(void);
