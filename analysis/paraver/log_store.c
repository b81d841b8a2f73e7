#include "analysis/paraver/log_store.h"

#include "merger/workers.h"

enum {
    MOST_SHARES = 32,
};

struct feeding {
    struct sort_job job;
    struct log_store *store;
};

static void feed_shares(struct tasks *tasks, void *data)
{
    const struct feeding *feeding = data;
    const struct sort_job *job = &feeding->job;
    struct sort_feed feed = {job->trace, job->data, feeding->store,
                             .batch = sort_batch_new(&feeding->store->sort)};
    for (size_t share;
         tasks_next(tasks, &share) && !append_file_has_failed(feeding->store->appender);) {
        feed.first = (uint32_t)(job->item_count * share / tasks->count);
        feed.end = (uint32_t)(job->item_count * (share + 1) / tasks->count);
        feed.batch_number = (uint64_t)share << 32;
        job->produce(&feed);
        sort_batch_flush(&feed.batch, feed.batch_number);
    }
    sort_batch_release(&feed.batch);
}

static struct log_store *fill(struct sort_job job, uint32_t row_count, GError **error)
{
    g_autoptr(LogStore) store = g_new0(struct log_store, 1);
    if (!draft_file_create_scratch(&store->file, job.trace->scratch_beside, error))
        return NULL;
    store->appender = append_file_new(store->file.fd, job.trace->scratch_beside, 0);
    store->rows = g_new0(struct foreign_row, row_count);
    time_sort_init(&store->sort, store->file.fd, store->appender, row_count);
    workers_run(MIN(job.item_count, MOST_SHARES), feed_shares, &(struct feeding){job, store});
    return append_file_flush(store->appender, NULL, error) ? g_steal_pointer(&store) : NULL;
}

struct log_store *log_store_new_sorted(struct sort_job job, GError **error)
{
    return fill(job, 0, error);
}

struct log_store *log_store_new(struct sort_job job, GError **error)
{
    const char *path = job.trace->scratch_beside;
    g_autoptr(LogStore) store = fill(job, job.trace->timeline->row_count, error);
    if (!store)
        return NULL;
    if (!time_sort_write_logs(&store->sort, store->appender, store->rows, path, error))
        return NULL;
    time_sort_release(&store->sort);
    store->timeline = logs_open(store->appender, store->file.fd, path, error);
    return store->timeline ? g_steal_pointer(&store) : NULL;
}

void log_store_free(struct log_store *store)
{
    timeline_close(store->timeline);
    time_sort_release(&store->sort);
    g_clear_pointer(&store->appender, append_file_free);
    draft_file_release(&store->file);
    g_free(store->rows);
    g_free(store);
}
