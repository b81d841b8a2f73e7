#include "viewer/chart/scene.h"

#include "analysis/loops/profile.h"
#include "analysis/picture/loop_spans.h"
#include "analysis/picture/message_lines.h"

#include <math.h>

enum {
    COLUMNS_PER_LOOP_BIN = 2,
};

static void release_strip(void *strip)
{
    strip_release(strip);
}

struct scene *scene_new(const struct timeline *timeline, const struct selection *selection)
{
    struct scene *scene = g_new0(struct scene, 1);
    scene->timeline = timeline;
    scene->selection = selection;
    scene->bands = g_array_new(FALSE, FALSE, sizeof(struct band));
    scene->band_cells = g_array_new(FALSE, FALSE, sizeof(struct band_cells));
    scene->messages = g_array_new(FALSE, FALSE, sizeof(struct message));
    scene->loop_spans = g_array_new(FALSE, FALSE, sizeof(struct loop_span));
    scene->strips = g_array_new(FALSE, TRUE, sizeof(struct strip));
    g_array_set_clear_func(scene->strips, release_strip);
    return scene;
}

void scene_free(struct scene *scene)
{
    g_array_unref(scene->bands);
    g_array_unref(scene->band_cells);
    g_array_unref(scene->messages);
    g_array_unref(scene->loop_spans);
    g_array_unref(scene->strips);
    g_free(scene);
}

/* How many bands, from `first` on, are neighbouring lanes of one level. */
static uint32_t count_like_bands(const GArray *bands, uint32_t first)
{
    const struct band *head = bands_at(bands, first);
    uint32_t count = 1;
    while (first + count < bands->len && head[count].level == head->level &&
           head[count].lane == head->lane + count)
        count++;
    return count;
}

static void query_strips(struct scene *scene, struct strip_request request)
{
    /* Making and painting a cell takes about as much of a frame as scanning half a call. */
    uint64_t band_budget = request.call_budget / scene->bands->len;
    band_budget -= MIN(band_budget, request.columns / 2);
    scene->is_exact = true;
    g_array_set_size(scene->band_cells, 0);
    for (uint32_t first = 0, index = 0; first < scene->bands->len; index++) {
        request.level = bands_at(scene->bands, first)->level;
        request.first_lane = bands_at(scene->bands, first)->lane;
        request.lane_count = count_like_bands(scene->bands, first);
        if (request.call_budget != STRIP_NO_BUDGET)
            request.call_budget = band_budget * request.lane_count;

        g_array_set_size(scene->strips, MAX(scene->strips->len, index + 1));
        struct strip *strip = &g_array_index(scene->strips, struct strip, index);
        strip_query(scene->timeline, &request, strip);
        scene->is_exact &= strip->is_exact;
        for (size_t lane = 0; lane < request.lane_count; lane++) {
            struct band_cells cells = {
                strip->bin_count ? strip->cells + lane * strip->bin_count : NULL,
                strip->first_bin,
                strip->shift,
                strip->bin_count,
            };
            g_array_append_val(scene->band_cells, cells);
        }
        first += request.lane_count;
    }
}

/* Over budget, it leaves them all to the refinement. */
static void query_loops(struct scene *scene, uint32_t room, const struct strip_request *strips)
{
    g_array_set_size(scene->loop_spans, 0);
    if (!scene->selection->loops || scene->bands->len > room)
        return;
    const struct hot_loops *hot = &scene->selection->loops->hot;
    struct loop_spans_request request = {bands_at(scene->bands, 0)->first_row, strips->from_ns,
                                         strips->to_ns, strips->columns / COLUMNS_PER_LOOP_BIN};
    if (loop_spans_cost(hot, &request) > strips->call_budget / 2 / scene->bands->len) {
        scene->is_exact = false;
        return;
    }
    for (uint32_t band = 0; band < scene->bands->len && !(strips->cancel && *strips->cancel);
         band++) {
        request.row = bands_at(scene->bands, band)->first_row;
        if (bands_at(scene->bands, band)->row_count == 1)
            loop_spans_query(hot, &request, scene->loop_spans);
    }
}

void scene_slide(struct scene *scene, const struct scene_request *request)
{
    scene->request = *request;
    g_array_set_size(scene->messages, 0);
    scene->has_all_messages = true;
    if (request->message_limit == 0)
        return;

    const GArray *bands = scene->bands;
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct message));
    for (uint32_t first = 0, count; first < bands->len; first += count) {
        count = bands_unbroken(bands, first);
        struct message_lines_request lines = {
            .from_ns = (int64_t)floor(request->viewport.time_ns.start),
            .to_ns = (int64_t)ceil(range_value_at(&request->viewport.time_ns, 1)),
            .first_row = bands_at(bands, first)->first_row,
            .row_count = bands_row_count(bands, first, count),
            .limit = (uint64_t)request->message_limit * count / bands->len + 1,
        };
        scene->has_all_messages &= message_lines_query(scene->timeline, &lines, found);
        g_array_append_vals(scene->messages, found->data, found->len);
    }
}

static void query(struct scene *scene, const struct scene_request *request, double margin,
                  uint64_t call_budget, const atomic_bool *cancel)
{
    g_array_unref(scene->bands);
    scene->bands = bands_choose(scene->timeline->row_count, scene->selection->rows,
                                &request->viewport.places, request->band_room);

    const struct range *time_ns = &request->viewport.time_ns;
    struct strip_request strips = {
        .from_ns = (int64_t)floor(range_value_at(time_ns, -margin)),
        .to_ns = (int64_t)ceil(range_value_at(time_ns, 1 + margin)),
        .columns = (uint32_t)(request->columns * (1 + 2 * margin)),
        .call_budget = call_budget,
        .cancel = cancel,
    };
    query_strips(scene, strips);
    query_loops(scene, request->loop_room, &strips);
    scene_slide(scene, request);
}

void scene_query(struct scene *scene, const struct scene_request *request, uint64_t call_budget)
{
    query(scene, request, 0, call_budget, NULL);
}

void scene_refine(struct scene *scene, const struct scene_request *request,
                  const atomic_bool *cancel)
{
    query(scene, request, SCENE_MARGIN, STRIP_NO_BUDGET, cancel);
}

static bool has_same_grid(const struct scene_request *one, const struct scene_request *other)
{
    return range_equal(&one->viewport.places, &other->viewport.places) &&
           one->columns == other->columns && one->band_room == other->band_room &&
           one->loop_room == other->loop_room;
}

bool scene_request_equal(const struct scene_request *one, const struct scene_request *other)
{
    return has_same_grid(one, other) && one->message_limit == other->message_limit &&
           range_equal(&one->viewport.time_ns, &other->viewport.time_ns);
}

bool scene_request_within(const struct scene_request *inner, const struct scene_request *outer,
                          double margin)
{
    const struct range *view = &inner->viewport.time_ns, *around = &outer->viewport.time_ns;
    return has_same_grid(inner, outer) && view->length <= around->length &&
           view->start >= range_value_at(around, -margin) &&
           range_value_at(view, 1) <= range_value_at(around, 1 + margin);
}
