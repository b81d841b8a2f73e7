/* The bar under every page: the tape's buttons, the minimap, the speed and the bookmarks. */
#pragma once

#include "viewer/desk/desk.h"
#include "viewer/window/widgets.h"

GtkWidget *transport_new(RanktapeDesk *desk);
GtkWidget *minimap_new(RanktapeDesk *desk);
