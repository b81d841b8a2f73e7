/* The answers of all the queries that one picture needs. */
#pragma once

#include "analysis/picture/strip.h"
#include "viewer/chart/bands.h"

struct scene_request {
    struct viewport viewport;
    uint32_t columns;
    uint32_t band_room;
    uint32_t message_limit; /* 0 asks for no messages */
    uint32_t loop_room;     /* with more bands than this, it asks for no loops */
};

/* One band's bins. */
struct band_cells {
    const struct cell *cells;
    int64_t first_bin;
    uint32_t shift;
    uint32_t bin_count;
};

struct scene {
    struct scene_request request;
    GArray *bands;      /* struct band */
    GArray *band_cells; /* struct band_cells, one for each band, pointing into `strips` */
    GArray *strips;     /* struct strip */
    GArray *messages;   /* struct message */
    GArray *loop_spans; /* struct loop_span, by band */
    bool is_exact;
    bool has_all_messages;
    const struct timeline *timeline;
    const struct selection *selection;
};

/* The timeline and the selection must outlive the scene. */
struct scene *scene_new(const struct timeline *timeline, const struct selection *selection);
void scene_free(struct scene *scene);

typedef struct scene Scene;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

/* Replaces the scene's contents. `call_budget` is as for strip_query(). */
void scene_query(struct scene *scene, const struct scene_request *request, uint64_t call_budget);

/* An exact query whose cells reach SCENE_MARGIN views beyond either edge. */
#define SCENE_MARGIN 0.5
void scene_refine(struct scene *scene, const struct scene_request *request,
                  const atomic_bool *cancel);

/* Shows the cells that the scene already has in another view, and asks only for its messages. */
void scene_slide(struct scene *scene, const struct scene_request *request);

bool scene_request_equal(const struct scene_request *one, const struct scene_request *other);

/* Whether `inner` has the bands of `outer`, no wider a view, and lies within `margin` views of it.
 */
bool scene_request_within(const struct scene_request *inner, const struct scene_request *outer,
                          double margin);

static inline const struct band_cells *scene_cells(const struct scene *scene, uint32_t band)
{
    return &g_array_index(scene->band_cells, struct band_cells, band);
}
