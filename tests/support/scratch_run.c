#include "tests/support/scratch_run.h"

#include "formats/file_io.h"
#include "formats/message_tree.h"
#include "merger/open.h"

#include <fcntl.h>
#include <glib/gstdio.h>

struct scratch_run scratch_run_new(uint32_t rank_count, size_t block_bytes)
{
    struct scratch_run run = {g_dir_make_tmp("ranktape-XXXXXX", NULL), rank_count};
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        run.ranks[rank] =
            tape_open(run.folder, (struct tape_settings){rank, rank_count, 0, block_bytes});
        TAPE_ADD(run.ranks[rank], TAPE_INIT, 0, 10);
    }
    return run;
}

void scratch_run_close_tapes(struct scratch_run *run)
{
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        g_clear_pointer(&run->ranks[rank], tape_close);
}

void scratch_run_release(struct scratch_run *run)
{
    scratch_run_close_tapes(run);
    timeline_close(run->timeline);
    g_autoptr(GDir) listing = g_dir_open(run->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(run->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(run->folder);
    g_free(run->folder);
}

const struct timeline *scratch_run_merge(struct scratch_run *run)
{
    g_autoptr(GError) error = NULL;
    scratch_run_close_tapes(run);
    timeline_close(run->timeline);
    run->timeline = merger_open(run->folder, MERGE_ALWAYS, &(struct merge_observer){0}, &error);
    g_assert_no_error(error);
    return run->timeline;
}

void scratch_run_spoil(const struct scratch_run *run, const char *name, uint64_t offset)
{
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    CLEANUP(close_fd) int fd = open(path, O_RDWR | O_CLOEXEC);
    uint8_t byte = 0;
    g_assert_true(read_at(fd, &byte, 1, offset));
    byte ^= 0x55;
    g_assert_true(write_at(fd, &byte, 1, offset));
}

GArray *messages_to(const struct timeline *timeline, uint32_t rank)
{
    GArray *all = g_array_new(false, false, sizeof(struct message));
    struct record_list tree = timeline_rank(timeline, rank).message_tree;
    for (uint64_t index = 0; index < tree.count; index++) {
        struct message_node node = TIMELINE_RECORD(timeline, struct message_node, tree, index);
        struct message messages[MESSAGES_PER_BLOCK];
        if (!node.child_count)
            g_array_append_vals(all, messages, (guint)message_leaf_read(timeline, &node, messages));
    }
    return all;
}
