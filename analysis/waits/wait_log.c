/* A head, packed blocks, and their index. Waits come in the order of time, so each batch of them is
 * sorted by row before it is cut into blocks. */
#include "analysis/waits/wait_log.h"

#include "analysis/waits/digest.h"
#include "analysis/waits/scratch_file.h"
#include "formats/file_io.h"

#include <fcntl.h>
#include <unistd.h>

#define ENDING ".each-wait"
#define WAIT_SHAPE TABLE_SHAPE(struct logged_wait, COLUMN_BIT(struct logged_wait, begin_ns))

enum {
    LOG_VERSION = 1,
    WAITS_PER_BATCH = 1 << 18,
    WAITS_PER_BLOCK = 1024,
};

enum {
    OF_WAITS,
    OF_PATH,
    LISTS,
};

struct block {
    struct extent content;
    uint32_t first_row;
    uint32_t last_row;
    int64_t begin_ns;
    int64_t end_ns;
    struct logged_wait longest;
};

struct head {
    uint64_t stamp;
    struct extent indexes[LISTS];
};

typedef VECTOR(struct logged_wait) WaitVector;

struct wait_log {
    const struct timeline *timeline;
    int fd;
    VECTOR(struct block) blocks[LISTS];

    /* While it is written. */
    struct append_file *file;
    WaitVector batches[LISTS];
    ByteVector bytes;
};

const char *wait_kind_title(int64_t kind)
{
    static const char *const titles[WAIT_KINDS] = {
        "Late sender",    "Late receiver",  "Late to a collective", "One-sided wait",
        "OpenMP barrier", OPENMP_IDLE_NAME, "OpenMP lock"};
    return titles[(uint64_t)kind % WAIT_KINDS];
}

static void write_block(struct wait_log *log, int list, struct logged_wait *waits, size_t count)
{
    struct block block = {.first_row = NO_ROW, .begin_ns = INT64_MAX};
    for (const struct logged_wait *wait = waits; wait < waits + count; wait++) {
        block.first_row = MIN(block.first_row, (uint32_t)wait->row);
        block.last_row = MAX(block.last_row, (uint32_t)wait->row);
        block.begin_ns = MIN(block.begin_ns, wait->begin_ns);
        block.end_ns = MAX(block.end_ns, wait->begin_ns + wait->length_ns);
        block.longest = wait->length_ns > block.longest.length_ns ? *wait : block.longest;
    }
    log->bytes.count = 0;
    table_pack(&log->bytes, waits, count, WAIT_SHAPE);
    block.content = append_extent(log->file, log->bytes.items, log->bytes.count);
    *VECTOR_ADD(log->blocks[list]) = block;
}

static void write_batch(struct wait_log *log, int list)
{
    WaitVector *batch = &log->batches[list];
    g_autofree struct logged_wait *sorted = NULL;
    if (list == OF_WAITS) {
        g_autofree uint32_t *starts = g_new0(uint32_t, log->timeline->row_count + 1);
        sorted = g_new0(struct logged_wait, batch->count);
        for (size_t at = 0; at < batch->count; at++)
            starts[batch->items[at].row + 1]++;
        for (uint32_t row = 0; row < log->timeline->row_count; row++)
            starts[row + 1] += starts[row];
        for (size_t at = 0; at < batch->count; at++)
            sorted[starts[batch->items[at].row]++] = batch->items[at];
    }
    for (size_t at = 0; at < batch->count; at += WAITS_PER_BLOCK)
        write_block(log, list, (sorted ? sorted : batch->items) + at,
                    MIN(batch->count - at, WAITS_PER_BLOCK));
    batch->count = 0;
}

static void add(struct wait_log *log, int list, struct logged_wait wait)
{
    *VECTOR_ADD(log->batches[list]) = wait;
    if (log->batches[list].count == WAITS_PER_BATCH)
        write_batch(log, list);
}

void wait_log_add(struct wait_log *log, const struct wait *wait)
{
    add(log, OF_WAITS,
        (struct logged_wait){wait->begin.row, wait->begin.time_ns,
                             wait->cause.time_ns - wait->begin.time_ns, wait->kind,
                             (int32_t)wait->cause.row});
}

void wait_log_add_piece(struct wait_log *log, uint32_t row, int64_t begin_ns, int64_t end_ns)
{
    add(log, OF_PATH, (struct logged_wait){row, begin_ns, end_ns - begin_ns});
}

static uint64_t stamp_of(const struct timeline *timeline, const struct head *head)
{
    return companion_stamp(timeline, LOG_VERSION, head->indexes, sizeof head->indexes);
}

static bool make(struct wait_log *log, const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    if (!companion_create(&draft, log->timeline, ENDING, error))
        return false;
    struct head head = {0};
    log->file = append_file_new(draft.fd, draft.path, sizeof head);
    bool is_made = digest_fill_log(log, log->timeline, observer, error);
    for (int list = 0; list < LISTS; list++) {
        write_batch(log, list);
        g_clear_pointer(&log->batches[list].items, g_free);
        if (log->blocks[list].count)
            head.indexes[list] = append_extent(log->file, log->blocks[list].items,
                                               log->blocks[list].count * sizeof(struct block));
    }
    head.stamp = stamp_of(log->timeline, &head);
    is_made = is_made && append_file_flush(log->file, NULL, error) &&
              (write_at(draft.fd, &head, sizeof head, 0) || fail_with_errno(error, draft.path)) &&
              draft_file_commit(&draft, error);
    g_clear_pointer(&log->file, append_file_free);
    log->fd = fcntl(draft.fd, F_DUPFD_CLOEXEC, 0);
    return is_made;
}

static bool load(struct wait_log *log, const char *path)
{
    struct head head;
    close_fd(&log->fd);
    log->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_whole = log->fd >= 0 && read_at(log->fd, &head, sizeof head, 0) &&
                    head.stamp == stamp_of(log->timeline, &head);
    for (int list = 0; is_whole && list < LISTS; list++) {
        VECTOR_RESERVE(log->blocks[list], head.indexes[list].size_bytes / sizeof(struct block) + 1);
        is_whole = companion_read(log->fd, head.indexes[list], log->blocks[list].items);
    }
    for (int list = 0; is_whole && list < LISTS; list++)
        log->blocks[list].count = head.indexes[list].size_bytes / sizeof(struct block);
    return is_whole;
}

static struct wait_log *log_new(const struct timeline *timeline)
{
    return g_memdup2(&(struct wait_log){timeline, -1}, sizeof(struct wait_log));
}

struct wait_log *wait_log_find(const struct timeline *timeline)
{
    struct wait_log *log = log_new(timeline);
    g_auto(GStrv) paths = companion_paths(timeline, ENDING);
    if (!load(log, paths[0]) && !load(log, paths[1]))
        g_clear_pointer(&log, wait_log_close);
    return log;
}

struct wait_log *wait_log_open(const struct timeline *timeline,
                               const struct merge_observer *observer, GError **error)
{
    struct wait_log *log = wait_log_find(timeline);
    if (!log && !make(log = log_new(timeline), observer, error))
        g_clear_pointer(&log, wait_log_close);
    return log;
}

void wait_log_close(struct wait_log *log)
{
    close_fd(&log->fd);
    for (int list = 0; list < LISTS; list++)
        g_free(log->blocks[list].items);
    g_free(log->bytes.items);
    g_free(log);
}

static bool overlaps(const struct block *block, struct wait_range range)
{
    return block->begin_ns < range.to_ns && block->end_ns > range.from_ns &&
           block->last_row >= range.first_row &&
           block->first_row < range.first_row + range.row_count;
}

/* The next to open it then makes it anew. */
static void give_up(const struct wait_log *log)
{
    g_auto(GStrv) paths = companion_paths(log->timeline, ENDING);
    for (char **path = paths; *path; path++)
        unlink(*path);
    timeline_mark_damaged(log->timeline);
}

static void visit_block(const struct wait_log *log, const struct block *block,
                        struct wait_range range, wait_visitor visit, void *data)
{
    struct logged_wait waits[WAITS_PER_BLOCK];
    g_autofree uint8_t *bytes = g_malloc0(block->content.size_bytes + TIMELINE_SLACK_BYTES);
    struct table_input in = {bytes, bytes + block->content.size_bytes};
    size_t count =
        companion_read(log->fd, block->content, bytes) ? table_take_count(&in) : SIZE_MAX;
    if (count > WAITS_PER_BLOCK || !table_take_rows(&in, waits, count, WAIT_SHAPE)) {
        give_up(log);
        return;
    }
    for (const struct logged_wait *wait = waits; wait < waits + count; wait++) {
        if ((uint32_t)wait->row - range.first_row < range.row_count &&
            wait->begin_ns < range.to_ns && wait->begin_ns + wait->length_ns > range.from_ns)
            visit(wait, data);
    }
}

void wait_log_visit(const struct wait_log *log, struct wait_range range, wait_visitor visit,
                    void *data)
{
    for (size_t at = 0; at < log->blocks[OF_WAITS].count; at++) {
        if (overlaps(&log->blocks[OF_WAITS].items[at], range))
            visit_block(log, &log->blocks[OF_WAITS].items[at], range, visit, data);
    }
}

bool wait_log_visit_path(const struct wait_log *log, int64_t from_ns, int64_t to_ns, size_t limit,
                         wait_visitor visit, void *data)
{
    struct wait_range range = {0, log->timeline->row_count, from_ns, to_ns};
    const struct block *blocks = log->blocks[OF_PATH].items;
    size_t count = 0;
    for (size_t at = 0; at < log->blocks[OF_PATH].count; at++)
        count += overlaps(&blocks[at], range);
    bool gives_all = count <= limit / WAITS_PER_BLOCK + 2;
    for (size_t at = 0; at < log->blocks[OF_PATH].count; at++) {
        if (overlaps(&blocks[at], range) && gives_all)
            visit_block(log, &blocks[at], range, visit, data);
        else if (overlaps(&blocks[at], range))
            visit(&blocks[at].longest, data);
    }
    return gives_all;
}
