#include "viewer/window/live_scene.h"

/* Belongs to the worker, then to the main loop, which frees it. */
struct refinement {
    struct live_scene *live; /* may be gone once `cancel` is set */
    struct scene_request request;
    struct scene *scene;
    atomic_bool cancel;
};

struct live_scene {
    GtkWidget *widget;
    GThreadPool *worker;
    struct scene *scene;
    struct scene_request refined; /* what scene_refine() made `scene` for; zeros if it did not */
    struct refinement *awaited;
    bool has_changed;
};

static gboolean deliver(void *data)
{
    g_autofree struct refinement *refinement = data;
    if (atomic_load(&refinement->cancel)) {
        scene_free(refinement->scene);
        return G_SOURCE_REMOVE;
    }
    struct live_scene *live = refinement->live;
    scene_free(live->scene);
    live->scene = refinement->scene;
    live->refined = refinement->request;
    live->awaited = NULL;
    live->has_changed = true;
    gtk_widget_queue_draw(live->widget);
    return G_SOURCE_REMOVE;
}

static void refine(void *data, G_GNUC_UNUSED void *pool_data)
{
    struct refinement *refinement = data;
    if (!atomic_load(&refinement->cancel))
        scene_refine(refinement->scene, &refinement->request, &refinement->cancel);

    /* Ahead of drawing, which never leaves the loop idle while the tape plays on a slow display. */
    g_idle_add_full(G_PRIORITY_DEFAULT, deliver, refinement, NULL);
}

struct live_scene *live_scene_new(const struct timeline *timeline,
                                  const struct selection *selection, GtkWidget *widget)
{
    struct live_scene *live = g_new0(struct live_scene, 1);
    live->widget = widget;
    live->worker = g_thread_pool_new(refine, NULL, 1, FALSE, NULL);
    live->scene = scene_new(timeline, selection);
    return live;
}

static void cancel_refinement(struct live_scene *live)
{
    if (live->awaited)
        atomic_store(&live->awaited->cancel, true);
    live->awaited = NULL;
}

void live_scene_free(struct live_scene *live)
{
    cancel_refinement(live);
    g_thread_pool_free(live->worker, FALSE, TRUE);
    scene_free(live->scene);
    g_free(live);
}

static bool is_exact_for(const struct scene_request *refined, const struct scene_request *request,
                         double margin)
{
    return scene_request_within(request, refined, margin) &&
           request->viewport.time_ns.length == refined->viewport.time_ns.length;
}

static void await_refinement(struct live_scene *live, const struct scene_request *request)
{
    if (live->awaited && is_exact_for(&live->awaited->request, request, SCENE_MARGIN))
        return;
    cancel_refinement(live);
    live->awaited = g_new0(struct refinement, 1);
    live->awaited->live = live;
    live->awaited->request = *request;
    live->awaited->scene = scene_new(live->scene->timeline, live->scene->selection);
    g_thread_pool_push(live->worker, live->awaited, NULL);
}

bool live_scene_update(struct live_scene *live, const struct scene_request *request)
{
    bool has_changed = live->has_changed;
    live->has_changed = false;
    if (scene_request_equal(&live->scene->request, request))
        return has_changed;

    bool needs_refining;
    if (scene_request_within(request, &live->refined, SCENE_MARGIN)) {
        scene_slide(live->scene, request);
        /* Halfway into the margin, so that the next cells are ready before these run out. */
        needs_refining = !is_exact_for(&live->refined, request, SCENE_MARGIN / 2);
    } else {
        live->refined = (struct scene_request){0};
        scene_query(live->scene, request, STRIP_FRAME_BUDGET);
        needs_refining = !live->scene->is_exact;
    }
    if (needs_refining)
        await_refinement(live, request);
    else
        cancel_refinement(live);
    return true;
}

const struct scene *live_scene_get(const struct live_scene *live)
{
    return live->scene;
}
