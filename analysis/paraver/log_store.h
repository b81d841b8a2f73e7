/* Sorts, in a scratch file, the records that a timeline does not hold in Paraver's order. */
#pragma once

#include "analysis/paraver/trace.h"
#include "formats/draft_file.h"
#include "merger/time_sort.h"

/* Gets a share of the items, such as rows, and adds their records with sort_feed_add(). */
struct sort_feed {
    const struct paraver_trace *trace;
    void *data;
    struct log_store *store; /* a log that is in order already may be written straight into it */
    uint32_t first;
    uint32_t end;
    struct sort_batch batch;
    uint64_t batch_number;
};

HOT_INLINE void sort_feed_add(struct sort_feed *feed, uint32_t row,
                              const struct foreign_record *record)
{
    sort_batch_add(&feed->batch, row, record);
    if (UNLIKELY(feed->batch.payloads.count > 2 << 20))
        sort_batch_flush(&feed->batch, feed->batch_number++);
}

struct sort_job {
    const struct paraver_trace *trace;
    uint32_t item_count;
    void (*produce)(struct sort_feed *feed);
    void *data;
};

struct log_store {
    struct draft_file file;
    struct append_file *appender;
    struct time_sort sort;
    struct timeline *timeline; /* these two only from log_store_new() */
    struct foreign_row *rows;
};

/* Both run the job on all cores, with a result that does not depend on their number. The first
 * leaves the records in the one lane of `sort`, and the second makes each row's logs. */
MUST_USE struct log_store *log_store_new_sorted(struct sort_job job, GError **error);
MUST_USE struct log_store *log_store_new(struct sort_job job, GError **error);
void log_store_free(struct log_store *store);

typedef struct log_store LogStore;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogStore, log_store_free)

/* A recording's sends, perhaps its receives, and events for its sends that have no receive. */
MUST_USE struct log_store *message_logs_new(const struct paraver_trace *trace, bool with_receives,
                                            GError **error);

/* A recording's samples, counts, regions, teams and values, as events. */
MUST_USE struct log_store *series_logs_new(const struct paraver_trace *trace, GError **error);
