/* The whole run in one strip, with the view and the playhead on it. Dragging moves the playhead. */
#pragma once

#include "viewer/window/scene_view.h"

G_DECLARE_FINAL_TYPE(RanktapeScrubber, scrubber, RANKTAPE, SCRUBBER, RanktapeSceneView)

GtkWidget *scrubber_new(RanktapeTape *tape);
