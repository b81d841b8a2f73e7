#include "analysis/waits/digest.h"

#include "analysis/waits/blame.h"
#include "analysis/waits/path.h"
#include "analysis/waits/wait_log.h"
#include "analysis/waits/wait_sums.h"
#include "formats/totals.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    FETCH_AHEAD = 8,
};

struct listeners {
    int64_t from_ns;
    int64_t to_ns;
    struct wait_log *log;
    struct wait_sums *sums;
    struct blame *blame;
    struct path *path;
};

static void take_wait(const struct listeners *all, const struct wait *wait)
{
    int64_t counted_ns =
        MAX(MIN(wait->cause.time_ns, all->to_ns) - MAX(wait->begin.time_ns, all->from_ns), 0);
    if (all->sums)
        wait_sums_add(all->sums, wait, counted_ns);
    if (all->log && counted_ns)
        wait_log_add(all->log, wait);
    if (wait->cause.row == NO_ROW || !counted_ns)
        return;
    if (all->blame)
        blame_add(all->blame, wait, counted_ns);
    if (all->path)
        path_add(all->path, wait);
}

static void take_waits(void *data, const struct wait *waits, size_t count)
{
    const struct listeners *all = data;
    for (size_t at = 0; at < count; at++) {
        if (all->sums && at + 2 * FETCH_AHEAD < count)
            wait_sums_prefetch(all->sums, waits[at + 2 * FETCH_AHEAD].begin.row,
                               waits[at + FETCH_AHEAD].begin.row,
                               waits[at + FETCH_AHEAD / 2].begin.row);
        if (all->blame && at + FETCH_AHEAD < count)
            blame_prefetch(all->blame, &waits[at + FETCH_AHEAD], &waits[at + FETCH_AHEAD / 2]);
        if (waits[at].kind != WAIT_WAS_IN_WRONG_ORDER)
            take_wait(all, &waits[at]);
        else if (all->sums)
            wait_sums_mark_wrong_order(all->sums, waits[at].begin.row);
    }
}

static void list_ideal(struct digest *digest, const struct timeline *timeline,
                       const struct sweep_result *result)
{
    struct replay_point first = {INT64_MAX}, last = {0};
    for (uint32_t index = 0; index < timeline->row_count; index++) {
        struct timeline_row row = timeline_row(timeline, index);
        if (row.summed.begin_ns < row.summed.end_ns)
            return;
        if (row.work_begin_ns >= row.work_end_ns)
            continue;
        first.time_ns = first.predicted_ns = MIN(first.time_ns, row.work_begin_ns);
        last.time_ns = MAX(last.time_ns, row.work_end_ns);
        last.predicted_ns = MAX(last.predicted_ns, result->predicted_ends_ns[index]);
    }
    if (first.time_ns >= last.time_ns)
        return;
    *VECTOR_ADD(digest->ideal) = first;
    int64_t predicted_ns = first.predicted_ns;
    for (int64_t point = (first.time_ns >> result->curve_shift) + 1;
         point << result->curve_shift < last.time_ns && point < CURVE_POINTS; point++) {
        predicted_ns = CLAMP(result->curve_ns[point] - 1, predicted_ns, last.predicted_ns);
        *VECTOR_ADD(digest->ideal) =
            (struct replay_point){point << result->curve_shift, predicted_ns};
    }
    *VECTOR_ADD(digest->ideal) = last;
}

/* The call that is under way then. Its site is 0 if there is none. */
static struct call call_at(const struct timeline *timeline, const struct timeline_row *row,
                           int64_t time_ns, struct call_block *block)
{
    uint64_t at = row_find_block(timeline, row, time_ns);
    if (at == row->blocks.count)
        return (struct call){0};
    struct call_block_entry entry = row_block_entry(timeline, row, at);
    call_block_read(block, timeline, &entry, PART_CALLS);
    size_t found = call_block_find(block, time_ns);
    return found < block->calls.count && block->calls.items[found].begin_ns <= time_ns
               ? block->calls.items[found]
               : (struct call){0};
}

/* A call that spans the end of the range may be waiting for one that begins later. */
static int64_t end_of_calls_at(const struct timeline *timeline, int64_t time_ns)
{
    CLEANUP(call_block_release) struct call_block block = {0};
    int64_t end_ns = time_ns;
    for (uint32_t index = 0; time_ns < timeline->header.duration_ns && index < timeline->row_count;
         index++) {
        struct timeline_row row = timeline_row(timeline, index);
        struct call call = call_at(timeline, &row, time_ns, &block);
        end_ns = MAX(end_ns, call.end_ns);
    }
    return end_ns;
}

/* The sweep ends with each rank's work, but MPI_Finalize waits for the last rank. */
static void take_last_waits(const struct listeners *all, const struct timeline *timeline)
{
    CLEANUP(call_block_release) struct call_block block = {0};
    VECTOR(struct moment) arrivals = {0};
    struct moment last = {0};
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        uint32_t index = timeline_rank(timeline, rank).first_row;
        struct timeline_row row = timeline_row(timeline, index);
        struct moment own = {row.work_end_ns, index,
                             (uint32_t)call_at(timeline, &row, row.work_end_ns, &block).site};
        if (timeline->kinds[timeline->sites[own.site].kind].call_class != CLASS_SHUTDOWN)
            continue;
        *VECTOR_ADD(arrivals) = own;
        last = own.time_ns > last.time_ns ? own : last;
    }
    for (size_t at = 0; at < arrivals.count; at++)
        take_wait(all, &(struct wait){WAIT_COLLECTIVE, arrivals.items[at], last});
    g_free(arrivals.items);
}

static bool make(struct digest *digest, const struct timeline *timeline,
                 const struct selection *selection, unsigned parts, struct wait_log *log,
                 GError **error)
{
    struct progress progress = {selection_observer(selection)};
    struct listeners all = {selection->from_ns, selection->to_ns, log};
    if (parts & DIGEST_PATH && !(all.path = path_new(timeline, all.from_ns, all.to_ns, error)))
        return false;
    all.sums = parts & DIGEST_WAITS ? wait_sums_new(timeline) : NULL;
    all.blame = parts & DIGEST_DELAYS ? blame_new(timeline, all.from_ns) : NULL;
    struct sweep_plan plan = {timeline, end_of_calls_at(timeline, all.to_ns),
                              .network.is_modelled = true, .listener = {take_waits, .data = &all},
                              .progress = &progress};
    g_autofree struct sweep_result *result = g_new(struct sweep_result, 1);
    bool is_made = sweep_run(&plan, result, error);
    if (is_made)
        take_last_waits(&all, timeline);
    if (is_made && parts & DIGEST_IDEAL)
        list_ideal(digest, timeline, result);
    g_free(result->predicted_ends_ns);
    if (all.sums)
        wait_sums_finish(all.sums, &digest->waits);
    if (all.blame)
        blame_finish(all.blame, &digest->delays);
    if (all.path)
        is_made &= path_finish(all.path, &digest->path, log, is_made ? error : NULL);
    observer_end_progress(progress.observer);
    return is_made && timeline_check(timeline, error);
}

static int turn_fd = -1;

void digest_take_turns(void)
{
    turn_fd = memfd_create("turn", MFD_CLOEXEC);
}

bool digest_get(struct digest *digest, const struct timeline *timeline,
                const struct selection *selection, unsigned parts, GError **error)
{
    if (selection->from_ns || selection->to_ns < timeline->header.duration_ns)
        return make(digest, timeline, selection, parts, NULL, error);
    if (digest_load(digest, timeline, parts))
        return true;
    bool has_turn = fcntl(turn_fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0;
    bool is_saved = has_turn && digest_load(digest, timeline, parts);
    bool is_there = is_saved || make(digest, timeline, selection, ~0U, NULL, error);
    if (is_there && !is_saved)
        digest_save(digest, timeline);
    if (has_turn)
        fcntl(turn_fd, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return is_there;
}

bool digest_fill_log(struct wait_log *log, const struct timeline *timeline,
                     const struct merge_observer *observer, GError **error)
{
    CLEANUP(digest_release) struct digest digest = {0};
    struct selection whole = {0, timeline->header.duration_ns, .observer = observer};
    return make(&digest, timeline, &whole, DIGEST_PATH, log, error);
}

void digest_release(struct digest *digest)
{
    g_free(digest->waits.items);
    g_free(digest->delays.items);
    g_free(digest->path.items);
    g_free(digest->ideal.items);
    *digest = (struct digest){0};
}

static void free_digest(void *digest)
{
    digest_release(digest);
    g_free(digest);
}

struct digest *digest_keep_in(struct table *table, const struct timeline *timeline,
                              const struct selection *selection, unsigned parts)
{
    table->kept = g_new0(struct digest, 1);
    table->free_kept = free_digest;
    return digest_get(table->kept, timeline, selection, parts, &table->failure) ? table->kept
                                                                                : NULL;
}

static int64_t ideal_at(const struct digest *digest, int64_t time_ns)
{
    size_t at = 1;
    while (at + 1 < digest->ideal.count && digest->ideal.items[at].time_ns < time_ns)
        at++;
    struct replay_point before = digest->ideal.items[at - 1], after = digest->ideal.items[at];
    return before.predicted_ns +
           share_of(after.predicted_ns - before.predicted_ns,
                    CLAMP(time_ns, before.time_ns, after.time_ns) - before.time_ns,
                    MAX(after.time_ns - before.time_ns, 1));
}

bool digest_ideal_time(const struct timeline *timeline, const struct selection *selection,
                       int64_t *ideal_ns, GError **error)
{
    CLEANUP(digest_release) struct digest digest = {0};
    struct selection whole = {0, timeline->header.duration_ns, .observer = selection->observer};
    if (!digest_get(&digest, timeline, &whole, DIGEST_IDEAL, error))
        return false;
    *ideal_ns = digest.ideal.count < 2
                    ? -1
                    : ideal_at(&digest, selection->to_ns) - ideal_at(&digest, selection->from_ns);
    return true;
}

int digest_compare_items(const void *left, const void *right)
{
    const int64_t *one = left, *other = right;
    size_t at = one[0] == other[0];
    return order_of(one[at], other[at]);
}

size_t digest_choose(void *items, size_t count, size_t item_bytes,
                     const struct selection *selection, int (*compare)(const void *, const void *))
{
    const uint32_t *rows = (const uint32_t *)selection->rows->data;
    size_t kept_count = 0;
    for (size_t at = 0, next = 0; at < count; at++) {
        const int64_t *item = (const int64_t *)((const char *)items + at * item_bytes);
        while (next < selection->rows->len && rows[next] < *item)
            next++;
        if (next < selection->rows->len && rows[next] == *item)
            memmove((char *)items + kept_count++ * item_bytes, item, item_bytes);
    }
    if (kept_count && compare)
        qsort(items, kept_count, item_bytes, compare);
    return kept_count;
}
