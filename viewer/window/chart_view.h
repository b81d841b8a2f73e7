/* The chart as a widget, with the playhead and the details of what is under the pointer. */
#pragma once

#include "viewer/window/scene_view.h"

G_DECLARE_FINAL_TYPE(RanktapeChartView, chart_view, RANKTAPE, CHART_VIEW, RanktapeSceneView)

GtkWidget *chart_view_new(RanktapeTape *tape);
