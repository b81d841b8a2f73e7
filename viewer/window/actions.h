/* Everything that a key, a button or a menu does. */
#pragma once

#include "viewer/window/shell.h"

enum need {
    NEEDS_TIMELINE, /* so the overview gives way to it */
    NEEDS_RUN,
    NEEDS_NOTHING,
};

/* One without a name begins a group, and one without a title ends the list. */
struct action {
    const char *name;
    const char *title;
    const char *keys; /* as GTK parses triggers; the first is the one shown */
    void (*run)(struct shell *shell, double amount);
    double amount;
    const char *icon;
    enum need need;
};

extern const struct action actions[];

/* In controls.c. */
void actions_show_shortcuts(struct shell *shell);
