/* A scene that is quick first and exact soon after, so that the main thread never waits long.
 * The exact cells reach beyond the view, and serve it as it plays, pans or zooms in. */
#pragma once

#include "viewer/chart/scene.h"

#include <gtk/gtk.h>

/* `widget` is redrawn when a worker has made the scene exact. */
struct live_scene *live_scene_new(const struct timeline *timeline,
                                  const struct selection *selection, GtkWidget *widget);

/* Cancels any worker and waits for it. */
void live_scene_free(struct live_scene *live);

/* Queries if `request` is a new one, cancelling work that is no use to it. Returns whether the
 * scene has changed since the last call, and so needs painting. */
bool live_scene_update(struct live_scene *live, const struct scene_request *request);

/* Valid until the next update or turn of the main loop. */
const struct scene *live_scene_get(const struct live_scene *live);
