/* Everything that a key or a button does, from one table. */
#pragma once

#include "viewer/window/tape.h"

#include <gtk/gtk.h>

/* Gives `window` the actions `tape.NAME`, and their keys. */
void actions_attach(GtkWidget *window, RanktapeTape *tape);

/* A button for the action NAME, whose tooltip gives the key. */
GtkWidget *actions_button(const char *name);
