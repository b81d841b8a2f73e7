/* Deals a sort's records out to the logs of their rows. */
#include "merger/time_sort.h"
#include "merger/workers.h"

#include <errno.h>

struct dealing {
    struct time_sort *sort;
    struct append_file *file;
    struct foreign_row *rows;
};

static void deal_groups(struct tasks *tasks, void *data)
{
    const struct dealing *dealing = data;
    struct time_sort *sort = dealing->sort;
    uint32_t log_count = FOREIGN_STREAMS << sort->row_shift;
    g_autofree struct foreign_log_writer *logs = g_new0(struct foreign_log_writer, log_count);
    CLEANUP(sort_window_release) struct sort_window window = {0};
    for (size_t lane; tasks_next(tasks, &lane);) {
        while (time_sort_next(sort, (uint32_t)lane, &window)) {
            for (size_t index = 0; index < window.entries.count; index++) {
                const struct sort_entry *entry = &window.entries.items[index];
                const uint8_t *payload = window.bytes.items + entry->offset;
                size_t size_bytes = varint_take(&payload);
                foreign_log_add_payload(&logs[entry->address & (log_count - 1)], dealing->file,
                                        entry->address % FOREIGN_STREAMS, entry->time_ns, payload,
                                        size_bytes);
            }
        }
        struct foreign_row *rows = dealing->rows + (lane / 2 << sort->row_shift);
        for (uint32_t log = 0; log < log_count; log++) {
            if (logs[log].bytes.count)
                rows[log / FOREIGN_STREAMS].logs[log % FOREIGN_STREAMS] =
                    foreign_log_finish(&logs[log], dealing->file);
        }
    }
    for (uint32_t log = 0; log < log_count; log++)
        foreign_log_writer_release(&logs[log]);
}

bool time_sort_write_logs(struct time_sort *sort, struct append_file *file,
                          struct foreign_row *rows, const char *path, GError **error)
{
    if (!append_file_flush(sort->scratch, NULL, error))
        return false;
    workers_run(sort->lane_count, deal_groups, &(struct dealing){sort, file, rows});
    errno = sort->failure;
    return !errno || fail_with_errno(error, path);
}

struct timeline *logs_open(struct append_file *file, int fd, const char *path, GError **error)
{
    static const struct timeline_kind kinds[KIND_FIRST_CALL];
    static const struct timeline_site site;
    struct timeline_header header = {.duration_ns = 1, .ranks.count = 1, .rows.count = 1};
    header.text = append_extent(file, "", 1);
    header.problems = append_extent(file, "", 0);
    header.kinds = append_extent(file, kinds, sizeof kinds);
    header.sites = append_extent(file, &site, sizeof site);
    return append_file_end(file, &header.size_bytes, error)
               ? timeline_open_draft(fd, &header, path, error)
               : NULL;
}
