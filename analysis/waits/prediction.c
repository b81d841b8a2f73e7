#include "analysis/waits/prediction.h"

#include "analysis/waits/scratch_file.h"
#include "formats/totals.h"
#include "merger/retime.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum {
    KNOTS_PER_PAGE = 256,
    PAGES_BETWEEN_RELEASES = 1 << 13,
};

struct knot {
    int64_t time_ns;
    int64_t predicted_ns;
};

/* Each row's knots, in a mapped scratch file. Between two, time passes evenly. */
struct warp {
    struct knot *knots;
    size_t size_bytes;
    _Atomic uint64_t page_count;
    struct row_knots {
        uint64_t first;
        uint64_t count;
        uint64_t room;
    } * rows;
};

/* For a step from one knot to another. The pages that are given back stay in the file. */
static void count_pages(struct warp *warp, uint64_t from, uint64_t to)
{
    if (from / KNOTS_PER_PAGE != to / KNOTS_PER_PAGE &&
        ++warp->page_count % PAGES_BETWEEN_RELEASES == 0)
        madvise(warp->knots, warp->size_bytes, MADV_DONTNEED);
}

/* A call of a timeline lasts at least a nanosecond. */
static void take_step(void *data, uint32_t row, const struct step_times *times)
{
    struct warp *warp = data;
    struct row_knots *own = &warp->rows[row];
    struct knot *next = warp->knots + own->first + own->count;
    /* Only the last step must count without a length, and it takes the place of the others. */
    if (own->count > 1 && next[-1].time_ns == next[-2].time_ns) {
        own->count -= 2;
        next -= 2;
    }
    if (own->count + 2 > own->room)
        return;
    int64_t begin_ns = MAX(times->predicted_begin_ns, next[-1].predicted_ns);
    next[0] = (struct knot){times->begin_ns, begin_ns};
    next[1] = (struct knot){
        times->end_ns, MAX(times->predicted_end_ns, begin_ns + (times->end_ns > times->begin_ns))};
    own->count += 2;
    count_pages(warp, own->count - 2, own->count);
}

static int64_t new_time_ns(const void *data, uint32_t row, int64_t time_ns, uint64_t *hint)
{
    struct warp *warp = (struct warp *)data;
    const struct knot *knots = warp->knots + warp->rows[row].first;
    uint64_t count = warp->rows[row].count, low = 0, high = count;
    if (time_ns <= knots[0].time_ns)
        return time_ns;
    /* The answer is the first knot that is not earlier, and mostly lies near the last one. */
    if (*hint >= 8 && knots[*hint - 8].time_ns < time_ns)
        low = *hint - 8;
    if (*hint + 8 < count && knots[*hint + 8].time_ns >= time_ns)
        high = *hint + 8;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (knots[middle].time_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    count_pages(warp, *hint, low);
    *hint = low;
    struct knot before = knots[low - 1];
    if (low == count)
        return before.predicted_ns + time_ns - before.time_ns;
    return before.predicted_ns + share_of(knots[low].predicted_ns - before.predicted_ns,
                                          time_ns - before.time_ns,
                                          knots[low].time_ns - before.time_ns);
}

static void warp_release(struct warp *warp)
{
    if (warp->knots)
        munmap(warp->knots, warp->size_bytes);
    g_free(warp->rows);
}

static bool warp_open(struct warp *warp, const struct timeline *timeline,
                      const struct scratch_file *scratch, GError **error)
{
    warp->rows = g_new(struct row_knots, timeline->row_count);
    uint64_t count = 0;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        warp->rows[row] =
            (struct row_knots){count, 1, 2 * timeline_row(timeline, row).call_count + 3};
        count += warp->rows[row].room;
    }
    warp->size_bytes = count * sizeof *warp->knots;
    void *knots = (errno = posix_fallocate(scratch->draft.fd, 0, (off_t)warp->size_bytes))
                      ? MAP_FAILED
                      : mmap(NULL, warp->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                             scratch->draft.fd, 0);
    if (knots == MAP_FAILED)
        return fail_with_errno(error, scratch->draft.path);
    warp->knots = knots;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        int64_t begin_ns = timeline_row(timeline, row).work_begin_ns;
        warp->knots[warp->rows[row].first] = (struct knot){begin_ns, begin_ns};
    }
    return true;
}

bool prediction_check_path(const char *path, GError **error)
{
    if (!timeline_has_ending(path))
        return fail(error, "--save: '%s' must end in " TIMELINE_ENDING, path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(Timeline) old = timeline_open(path, NULL);
    if (g_str_equal(name, TIMELINE_FILE_NAME) ||
        (old ? old->header.origin != ORIGIN_PREDICTION : g_file_test(path, G_FILE_TEST_EXISTS)))
        return fail(error, "--save: '%s' is taken, and only an earlier prediction is overwritten",
                    path);
    return true;
}

bool prediction_save(const struct what_if *what_if, const struct timeline *timeline,
                     const struct selection *selection, struct sweep_result *result, GError **error)
{
    CLEANUP(scratch_file_release) struct scratch_file scratch = {0};
    CLEANUP(warp_release) struct warp warp = {0};
    return scratch_file_open(&scratch, timeline, error) &&
           warp_open(&warp, timeline, &scratch, error) &&
           what_if_run(what_if, timeline, selection,
                       (struct sweep_listener){.take_step = take_step, .data = &warp}, result,
                       error) &&
           timeline_check(timeline, error) &&
           retime_save(&(struct retiming){timeline, new_time_ns, &warp}, what_if->save_path,
                       selection_observer(selection), error);
}
