/* What the viewer remembers, in the user's configuration folder. Each change reads the file anew,
 * so that several viewers keep each other's. A file that is damaged is as none. */
#pragma once

#include "viewer/desk/desk.h"

enum {
    MOST_TIMELINES = 8, /* in one window */
};

/* Of the window's layout. */
int saved_number(const char *name, int usual);
void saved_set_number(const char *name, int number);

/* The latest first. */
GStrv saved_recent_runs(void);
void saved_add_recent_run(const char *location);

/* The run's bookmarks, timelines and source roots. */
void saved_restore_desk(RanktapeDesk *desk);
void saved_keep_looks(RanktapeDesk *desk, const GArray *looks);
void saved_add_root(RanktapeDesk *desk, const char *folder);

/* Without a name, it is removed. */
void saved_set_bookmark(RanktapeDesk *desk, struct bookmark bookmark);
