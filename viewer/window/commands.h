/* The actions that open and save files, and open and close windows. */
#pragma once

#include "viewer/window/shell.h"

enum command {
    OPEN_VIEW,
    OPEN_FOLDER,
    OPEN_FILE,
    SHOW_START,
    SHOW_RECORD,
    DERIVE,
    EXPORT,
    COPY,
    RECONNECT,
    CLOSE,
    QUIT,
    THEME,
    SHORTCUTS,
};

void run_command(struct shell *shell, double command);
