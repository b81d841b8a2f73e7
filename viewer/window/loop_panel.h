/* The annotations of the loop under the playhead. */
#pragma once

#include "viewer/window/tape.h"

#include <gtk/gtk.h>

/* The tape's selection must have hot loops. */
GtkWidget *loop_panel_new(RanktapeTape *tape);
