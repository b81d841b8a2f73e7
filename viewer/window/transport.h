/* The tape recorder's bar: its buttons, the playhead's time, the scrubber and the speed. It also
 * drives the tape, once a frame, while it plays. */
#pragma once

#include "viewer/window/tape.h"

#include <gtk/gtk.h>

GtkWidget *transport_new(RanktapeTape *tape);
