#include "analysis/waits/path.h"

#include "analysis/waits/blamed_code.h"
#include "analysis/waits/scratch_file.h"
#include "analysis/waits/wait_log.h"
#include "formats/file_io.h"
#include "formats/totals.h"

enum {
    HOPS_PER_BLOCK = 4096,
};

struct hop {
    int64_t row;
    int64_t cause_row;
    int64_t end_ns;
    int64_t length_ns;
};

#define HOP_SHAPE TABLE_SHAPE(struct hop, COLUMN_BIT(struct hop, end_ns))

struct path {
    const struct timeline *timeline;
    int64_t from_ns;
    int64_t to_ns;
    struct scratch_file scratch;
    VECTOR(struct extent) blocks;
    ByteVector bytes;
    size_t hop_count;
    struct hop hops[HOPS_PER_BLOCK];

    /* Where the walk backwards has come to. */
    uint32_t row;
    int64_t now_ns;
    struct row_start {
        int64_t time_ns;
        uint32_t first_thread; /* the row that is taken to have started it */
    } * starts;
    int64_t *time_by_row_ns;
    struct picks picks;
    struct wait_log *log;
};

static void path_free(struct path *path)
{
    scratch_file_release(&path->scratch);
    picks_release(&path->picks);
    g_free(path->blocks.items);
    g_free(path->bytes.items);
    g_free(path->starts);
    g_free(path->time_by_row_ns);
    g_free(path);
}

struct path *path_new(const struct timeline *timeline, int64_t from_ns, int64_t to_ns,
                      GError **error)
{
    struct path *path = g_new0(struct path, 1);
    path->timeline = timeline;
    path->from_ns = from_ns;
    path->to_ns = to_ns;
    if (!scratch_file_open(&path->scratch, timeline, error))
        g_clear_pointer(&path, path_free);
    return path;
}

void path_add(struct path *path, const struct wait *wait)
{
    if (UNLIKELY(path->hop_count == HOPS_PER_BLOCK)) {
        path->bytes.count = path->hop_count = 0;
        table_pack(&path->bytes, path->hops, HOPS_PER_BLOCK, HOP_SHAPE);
        *VECTOR_ADD(path->blocks) = (struct extent){
            append_bytes(path->scratch.appender, path->bytes.items, path->bytes.count),
            (uint32_t)path->bytes.count};
    }
    path->hops[path->hop_count++] =
        (struct hop){wait->begin.row, wait->cause.row, wait->cause.time_ns,
                     wait->cause.time_ns - wait->begin.time_ns};
}

static void start_walk(struct path *path)
{
    const struct timeline *timeline = path->timeline;
    path->starts = g_new0(struct row_start, timeline->row_count);
    path->time_by_row_ns = g_new0(int64_t, timeline->row_count);
    int64_t begin_ns = INT64_MAX;
    for (uint32_t index = 0; index < timeline->row_count; index++) {
        struct timeline_row row = timeline_row(timeline, index);
        int64_t own_ns = MAX(row.work_begin_ns, path->from_ns);
        int64_t end_ns = MIN(row.work_end_ns, path->to_ns);
        path->starts[index] = (struct row_start){own_ns, index - MIN(row.thread, index)};
        begin_ns = own_ns < end_ns ? MIN(begin_ns, own_ns) : begin_ns;
        if (end_ns > MAX(path->now_ns, own_ns)) {
            path->now_ns = end_ns;
            path->row = index;
        }
    }
    /* A rank that is the last to leave MPI_Init holds the others up with it. */
    for (uint32_t index = 0; index < timeline->row_count; index++) {
        if (path->starts[index].first_thread == index)
            path->starts[index].time_ns = begin_ns;
    }
}

static void go_back(struct path *path, int64_t to_ns, uint32_t next_row)
{
    to_ns = MAX(to_ns, path->starts[path->row].time_ns);
    if (to_ns < path->now_ns) {
        path->time_by_row_ns[path->row] += path->now_ns - to_ns;
        picks_offer(&path->picks,
                    (struct pick){path->now_ns - to_ns, path->row, to_ns, path->now_ns});
        if (path->log)
            wait_log_add_piece(path->log, path->row, to_ns, path->now_ns);
        path->now_ns = to_ns;
    }
    path->row = next_row;
}

static void walk_hops(struct path *path)
{
    while (path->hop_count) {
        const struct hop *hop = &path->hops[--path->hop_count];
        const struct row_start *start = &path->starts[path->row];
        if (UNLIKELY(start->first_thread != path->row && hop->end_ns < start->time_ns))
            go_back(path, 0, start->first_thread);
        if (hop->row == path->row && hop->end_ns - hop->length_ns < path->now_ns)
            go_back(path, hop->end_ns, (uint32_t)hop->cause_row);
    }
}

static bool walk(struct path *path, GError **error)
{
    if (!append_file_flush(path->scratch.appender, NULL, error))
        return false;
    start_walk(path);
    for (walk_hops(path); path->blocks.count; walk_hops(path)) {
        struct extent block = path->blocks.items[--path->blocks.count];
        VECTOR_RESERVE(path->bytes, block.size_bytes + (size_t)TIMELINE_SLACK_BYTES);
        struct table_input in = {path->bytes.items, path->bytes.items + block.size_bytes};
        if (!read_at(path->scratch.draft.fd, path->bytes.items, block.size_bytes, block.offset) ||
            table_take_count(&in) != HOPS_PER_BLOCK ||
            !table_take_rows(&in, path->hops, HOPS_PER_BLOCK, HOP_SHAPE))
            return fail_with_errno(error, path->scratch.draft.path);
        path->hop_count = HOPS_PER_BLOCK;
    }
    go_back(path, 0, path->starts[path->row].first_thread);
    go_back(path, 0, path->row);
    return true;
}

struct splitter {
    struct contexts contexts;
    struct totals totals;
    struct int_map by_kind;
    struct int_map by_frame;
    CodeShareVector shares;
    int64_t seen_ns;
};

static void take_pick(struct splitter *own, const struct path *path, const struct pick *pick)
{
    struct timeline_row row = timeline_row(path->timeline, (uint32_t)pick->row);
    double scale = pick_scale(&path->picks, pick);
    totals_clear(&own->totals);
    totals_add_range(&own->totals, path->timeline, &row, pick->begin_ns, pick->end_ns,
                     TOTALS_CALLS);
    for (size_t kind = 0; kind < own->totals.by_kind.count; kind++) {
        if (own->totals.by_kind.items[kind].sum)
            int_map_get(&own->by_kind, kind)->second +=
                (int64_t)(scale * (double)own->totals.by_kind.items[kind].sum);
    }
    own->seen_ns += (int64_t)(scale * (double)pick->weight_ns);
    samples_add_scaled(path->timeline, (uint32_t)pick->row, pick->begin_ns, pick->end_ns, scale,
                       &own->by_frame);
}

static void split_row(struct splitter *own, uint32_t row, int64_t whole_ns, PathPartVector *parts)
{
    int64_t left_ns = whole_ns, sampled_ns = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&own->by_kind, sum));) {
        int64_t time_ns = MIN(share_of(whole_ns, sum->second, MAX(own->seen_ns, 1)), left_ns);
        *VECTOR_ADD(*parts) =
            (struct path_part){row, (int64_t)int_map_key(sum), .time_ns = time_ns};
        left_ns -= time_ns;
    }
    code_shares_list(&own->contexts, &own->by_frame, &own->shares);
    for (size_t at = 0; at < own->shares.count; at++)
        sampled_ns += own->shares.items[at].time_ns;
    for (size_t at = 0; left_ns && at < own->shares.count; at++) {
        const struct code_share *share = &own->shares.items[at];
        int64_t time_ns = share_of(left_ns, share->time_ns, sampled_ns);
        *VECTOR_ADD(*parts) =
            (struct path_part){row, KIND_COMPUTING, share->frame, share->depth, time_ns};
        left_ns -= time_ns;
        sampled_ns -= share->time_ns;
    }
    if (left_ns)
        *VECTOR_ADD(*parts) = (struct path_part){row, KIND_COMPUTING, .time_ns = left_ns};
    int_map_clear(&own->by_kind);
    int_map_clear(&own->by_frame);
    own->seen_ns = 0;
}

static int compare_picks(const void *left, const void *right)
{
    return digest_compare_items(&((const struct pick *)left)->row,
                                &((const struct pick *)right)->row);
}

bool path_finish(struct path *path, PathPartVector *parts, struct wait_log *log, GError **error)
{
    path->log = log;
    bool is_walked = walk(path, error);
    struct splitter own = {{path->timeline}};
    const struct picks *picks = &path->picks;
    if (picks->kept.count)
        qsort(picks->kept.items, picks->kept.count, sizeof *picks->kept.items, compare_picks);
    for (uint32_t row = 0, at = 0; is_walked && row < path->timeline->row_count; row++) {
        for (; at < picks->kept.count && picks->kept.items[at].row == row; at++)
            take_pick(&own, path, &picks->kept.items[at]);
        if (path->time_by_row_ns[row])
            split_row(&own, row, path->time_by_row_ns[row], parts);
    }
    contexts_release(&own.contexts);
    totals_release(&own.totals);
    int_map_release(&own.by_kind);
    int_map_release(&own.by_frame);
    g_free(own.shares.items);
    path_free(path);
    return is_walked;
}
