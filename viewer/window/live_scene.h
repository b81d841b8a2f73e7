/* Keeps a chart's picture up with its view. It paints what it has at once, and asks for what fits.
 * The picture is one render node, so that GTK redraws only the pixels that a playhead touches. */
#pragma once

#include "viewer/window/surface.h"

struct live_scene {
    GtkWidget *surface;
    struct asker asker;
    struct chart chart;
    struct scene scene;
    struct scene spare;   /* a coarse one, for when the other no longer serves */
    struct question view; /* what the asker's question was made for, without its margins */
    GskRenderNode *picture;
    bool is_stale;
};

void live_scene_init(struct live_scene *live, GtkWidget *surface, RanktapeSession *session,
                     bool is_bare);
void live_scene_release(struct live_scene *live);

/* `question` has all but the time and the sizes. */
void live_scene_draw(struct live_scene *live, GtkSnapshot *snapshot, struct question question,
                     const struct range *time_ns, bool is_playing);
