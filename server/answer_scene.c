/* A timeline's picture. What is quick goes ahead as a part, if the rest would take long. */
#include "server/kept.h"

enum {
    MOST_COLUMNS = 1 << 16,
    MOST_BANDS = 1 << 13,
    MOST_MESSAGES = 3000,
    MOST_FAR_MESSAGES = 1000,
    MOST_COLLECTIVES = 150,
    MOST_PATH_PIECES = 600,
    FAR_BUDGET_FRAMES = 16,
    /* With the lines and the labels, a part and an answer together stay under 200 kB. */
    MOST_FAR_LAYER_BYTES = 72000,
    MOST_FINE_BANDS = 64,
    MOST_MINIMAP_BANDS = 16,
};

struct scene {
    struct job *job;
    struct arrangement *arrangement;
    struct layer_request request;
    struct layer layers[LAYERS];
    TieVector messages;
    bool are_all_messages;
};

static void scene_release(struct scene *scene)
{
    for (int at = 0; at < LAYERS; at++)
        layer_release(&scene->layers[at]);
    g_free(scene->messages.items);
}

static size_t layers_size_bytes(const struct layer *layers)
{
    size_t size_bytes = 0;
    for (const struct layer *layer = layers; layer < layers + LAYERS; layer++) {
        size_t count = layer_spot_count(layer);
        size_bytes += packed_size_bytes(layer->keys, count * sizeof *layer->keys) +
                      packed_size_bytes(layer->marks, count * sizeof *layer->marks) +
                      packed_size_bytes(layer->shares, count);
    }
    return size_bytes;
}

static void shrink_layers(struct layer *layers)
{
    for (int at = 0; at < LAYERS && layers[LAYER_MAIN].band_count > MOST_FINE_BANDS; at++)
        layer_round_shares(&layers[at]);
    for (size_t size_bytes; layers[LAYER_MAIN].grid.bin_count > 2 &&
                            (size_bytes = layers_size_bytes(layers)) > MOST_FAR_LAYER_BYTES;) {
        for (; size_bytes > MOST_FAR_LAYER_BYTES; size_bytes /= 2) {
            for (int at = 0; at < LAYERS; at++)
                layer_halve(&layers[at]);
        }
    }
}

static void put_ties(GVariantDict *answer, const char *name, const TieVector *ties, bool is_all)
{
    g_autofree char *verdict = g_strconcat(name, "_are_some", NULL);
    put_bytes(answer, name, ties->items, ties->count * sizeof *ties->items);
    put_number(answer, verdict, !is_all);
}

static void put_labels(const struct scene *scene)
{
    static const struct column columns[] = {{"label", VALUE_TEXT}, {"place", VALUE_ID}};
    const struct arrangement *arrangement = scene->arrangement;
    struct bands bands = scene->request.bands;
    CLEANUP(table_release) struct table labels = TABLE_OF(columns);
    CLEANUP(table_release) struct table outliers = TABLE_OF(columns);
    for (uint32_t band = 0; band < bands.count; band++) {
        g_autofree char *label = arrangement_label(
            arrangement, bands.first_place + band * bands.places_each, bands.places_each);
        TABLE_ADD_ROW(&labels, table_keep_text(&labels, label), {0});
    }
    for (size_t at = 0; bands.places_each > 1 && at < arrangement->outliers.count; at++) {
        g_autofree char *label = arrangement_label(arrangement, arrangement->outliers.items[at], 1);
        TABLE_ADD_ROW(&outliers, table_keep_text(&outliers, label),
                      value_number(VALUE_ID, arrangement->outliers.items[at]));
    }
    put_table(scene->job->answer, "labels", &labels);
    put_table(scene->job->answer, "outliers", &outliers);
}

static void put_scene(struct scene *scene, bool is_exact)
{
    const struct job *job = scene->job;
    if (job->run->is_far)
        shrink_layers(scene->layers);
    for (int at = 0; at < LAYERS; at++) {
        if (scene->layers[at].keys)
            put_layer(job->answer, layer_names[at], &scene->layers[at]);
    }
    put_number(job->answer, "is_exact", is_exact);
    put_number(job->answer, "place_count", scene->arrangement->place_count);
    put_number(job->answer, "has_objects", scene->arrangement->names != NULL);
    put_bytes(job->answer, "bands", &scene->request.bands, sizeof scene->request.bands);
    put_labels(scene);
    put_ties(job->answer, "messages", &scene->messages, scene->are_all_messages);
}

static void find_messages(struct scene *scene)
{
    const struct job *job = scene->job;
    const struct highlight *highlight = &job->question.highlight;
    scene->are_all_messages =
        scene->arrangement->names ||
        !(job->question.look.shows & SHOW_MESSAGES || highlight->senders.count) ||
        ties_of_messages(&scene->messages, &scene->request,
                         job->run->is_far ? MOST_FAR_MESSAGES : MOST_MESSAGES, highlight->senders,
                         highlight->receivers);
}

static bool fill_layer(struct scene *scene, int which, struct stroke_source source, GError **error)
{
    layer_of_strokes(&scene->layers[which], &scene->request, &source);
    stroke_source_release(&source);
    return !source.windows || windows_check(source.windows, error);
}

static int64_t extras_of(const struct scene *scene)
{
    const struct question *question = &scene->job->question;
    bool has_loop_rows = scene->request.bands.count <= question->loop_room &&
                         question->look.colouring != BY_LOOP &&
                         (!has_kept_loops() || kept_loops(scene->job));
    return scene->arrangement->names
               ? 0
               : question->look.shows & ~SHOW_MESSAGES & (has_loop_rows ? ~0 : ~SHOW_LOOPS);
}

static bool add_extras(struct scene *scene, GError **error)
{
    struct job *job = scene->job;
    int64_t extras = extras_of(scene);
    struct stroke_source source;
    if (extras & SHOW_LOOPS && kept_loops(job) &&
        !fill_layer(scene, LAYER_LOOPS, strokes_of_loops(kept_loops(job)), error))
        return false;
    if (extras & SHOW_FLAGS &&
        !fill_layer(scene, LAYER_FLAGS, strokes_of_flags(job->timeline), error))
        return false;
    if (job->question.highlight.view.text && !scene->arrangement->names &&
        !(kept_highlight(job, &source, error) && fill_layer(scene, LAYER_HIGHLIGHT, source, error)))
        return false;
    TieVector collectives = {0}, path = {0};
    if (extras & SHOW_COLLECTIVES)
        put_ties(job->answer, "collectives", &collectives,
                 ties_of_collectives(&collectives, &scene->request, MOST_COLLECTIVES));
    const struct wait_log *waits = extras & SHOW_PATH ? kept_waits(job, error) : NULL;
    if (waits)
        put_ties(job->answer, "path", &path,
                 ties_of_path(&path, &scene->request, waits, MOST_PATH_PIECES));
    g_free(collectives.items);
    g_free(path.items);
    return waits || !(extras & SHOW_PATH);
}

/* Extras that were quick the last time are waited for, so that they do not flicker. */
static int64_t last_extras_us = INT64_MAX;

static bool has_slow_extras(const struct scene *scene)
{
    const struct question *question = &scene->job->question;
    static int64_t last_shows;
    bool is_new = question->look.shows & ~last_shows;
    last_shows = question->look.shows;
    return (extras_of(scene) || question->highlight.view.text) &&
           (is_new || last_extras_us > (scene->job->run->is_far ? 50000 : 15000));
}

bool answer_scene(struct job *job, GError **error)
{
    const struct question *question = &job->question;
    CLEANUP(scene_release) struct scene scene = {job, kept_arrangement(job, error)};
    if (!scene.arrangement)
        return false;
    scene.request =
        (struct layer_request){scene.arrangement,
                               bands_over(scene.arrangement->place_count, (uint32_t)question->first,
                                          question->count ? (uint32_t)question->count : UINT32_MAX,
                                          (uint32_t)CLAMP(question->room, 1, MOST_BANDS)),
                               question->from_ns,
                               question->to_ns,
                               (uint32_t)CLAMP(question->columns, 1, MOST_COLUMNS),
                               job->cancel,
                               &job->observer};
    bool by_class = question->look.colouring == BY_STATE, is_exact = true;
    bool lacks_outliers = scene.request.bands.places_each > 1 &&
                          question->room > MOST_MINIMAP_BANDS && !scene.arrangement->knows_outliers;
    struct stroke_source source;
    if (look_is_of_calls(&question->look))
        is_exact = layer_of_calls(&scene.layers[LAYER_MAIN], &scene.request, by_class,
                                  (uint64_t)STRIP_FRAME_BUDGET *
                                      (job->run->is_far ? FAR_BUDGET_FRAMES : 1));
    else if (!kept_colouring(job, &source, error) || !fill_layer(&scene, LAYER_MAIN, source, error))
        return false;
    if (!*job->cancel)
        find_messages(&scene);
    if (!*job->cancel && (has_slow_extras(&scene) || !is_exact || lacks_outliers)) {
        put_scene(&scene, is_exact);
        job_send_part(job);
    }
    if (!is_exact && !*job->cancel) {
        layer_release(&scene.layers[LAYER_MAIN]);
        layer_of_calls(&scene.layers[LAYER_MAIN], &scene.request, by_class, STRIP_NO_BUDGET);
    }
    if (lacks_outliers && !*job->cancel) {
        job_shield(job, true);
        arrangement_find_outliers(scene.arrangement);
        job_shield(job, false);
    }
    if (*job->cancel)
        return true;
    int64_t start_us = g_get_monotonic_time();
    bool is_done = add_extras(&scene, error);
    last_extras_us = g_get_monotonic_time() - start_us;
    put_scene(&scene, true);
    return is_done;
}
