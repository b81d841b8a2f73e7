/* A source file with the time on its lines. It shows the desk's line, and follows it. */
#pragma once

#include "viewer/desk/desk.h"
#include "viewer/window/widgets.h"

/* `of_loop` shows the desk's loop, unless a line has been chosen since. */
GtkWidget *source_view_new(RanktapeDesk *desk, bool of_loop);
