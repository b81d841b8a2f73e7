#include "viewer/chart/scene.h"

#include "analysis/picture/message_lines.h"

#include <math.h>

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
    scene->strips = g_array_new(FALSE, TRUE, sizeof(struct strip));
    g_array_set_clear_func(scene->strips, release_strip);
    return scene;
}

void scene_free(struct scene *scene)
{
    g_array_unref(scene->bands);
    g_array_unref(scene->band_cells);
    g_array_unref(scene->messages);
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
    uint64_t band_budget = request.call_budget / scene->bands->len;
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

static void query_messages(struct scene *scene, int64_t from_ns, int64_t to_ns)
{
    g_array_set_size(scene->messages, 0);
    scene->has_all_messages = true;
    if (scene->request.message_limit == 0)
        return;

    const GArray *bands = scene->bands;
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct message));
    for (uint32_t first = 0, count; first < bands->len; first += count) {
        count = bands_unbroken(bands, first);
        struct message_lines_request request = {
            .from_ns = from_ns,
            .to_ns = to_ns,
            .first_row = bands_at(bands, first)->first_row,
            .row_count = bands_row_count(bands, first, count),
            .limit = (uint64_t)scene->request.message_limit * count / bands->len + 1,
        };
        scene->has_all_messages &= message_lines_query(scene->timeline, &request, found);
        g_array_append_vals(scene->messages, found->data, found->len);
    }
}

void scene_query(struct scene *scene, const struct scene_request *request, uint64_t call_budget,
                 const atomic_bool *cancel)
{
    scene->request = *request;
    g_array_unref(scene->bands);
    scene->bands = bands_choose(scene->timeline->row_count, scene->selection->rows,
                                &request->viewport.places, request->band_room);

    const struct range *time_ns = &request->viewport.time_ns;
    struct strip_request strips = {
        .from_ns = (int64_t)floor(time_ns->start),
        .to_ns = (int64_t)ceil(range_value_at(time_ns, 1)),
        .columns = request->columns,
        .call_budget = call_budget,
        .cancel = cancel,
    };
    query_strips(scene, strips);
    query_messages(scene, strips.from_ns, strips.to_ns);
}

bool scene_request_equal(const struct scene_request *one, const struct scene_request *other)
{
    return viewport_equal(&one->viewport, &other->viewport) && one->columns == other->columns &&
           one->band_room == other->band_room && one->message_limit == other->message_limit;
}
