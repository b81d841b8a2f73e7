/* A head, and then one packed table for each list. */
#include "analysis/waits/digest.h"
#include "analysis/waits/scratch_file.h"
#include "formats/checksum.h"
#include "formats/file_io.h"

#include <fcntl.h>

#define ENDING ".waits"

enum {
    DIGEST_VERSION = 2,
    LIST_COUNT = 4,
    ROWS_PER_TABLE = 4096,
};

struct head {
    uint64_t stamp;
    struct extent lists[LIST_COUNT];
};

struct list {
    enum digest_part part;
    ByteVector *vector; /* whose counts are of items */
    size_t item_bytes;
};

#define LIST(part, vector) ((struct list){part, (ByteVector *)&(vector), sizeof *(vector).items})

static struct list list_of(const struct digest *digest, size_t index)
{
    return (struct list[LIST_COUNT]){
        LIST(DIGEST_IDEAL, digest->ideal),
        LIST(DIGEST_WAITS, digest->waits),
        LIST(DIGEST_DELAYS, digest->delays),
        LIST(DIGEST_PATH, digest->path),
    }[index];
}

static struct table_shape shape_of(struct list list)
{
    return (struct table_shape){(uint32_t)(list.item_bytes / sizeof(int64_t))};
}

static uint64_t stamp_of(const struct timeline *timeline, const struct head *head)
{
    return companion_stamp(timeline, DIGEST_VERSION, head->lists, sizeof head->lists);
}

bool digest_save(const struct digest *digest, const struct timeline *timeline)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    CLEANUP(bytes_release) ByteVector bytes = {0};
    struct head head = {0};
    bytes_append(&bytes, &head, sizeof head);
    for (size_t index = 0; index < LIST_COUNT; index++) {
        struct list list = list_of(digest, index);
        size_t start = bytes.count;
        for (size_t at = 0; at < list.vector->count; at += ROWS_PER_TABLE)
            table_pack(&bytes, list.vector->items + at * list.item_bytes,
                       MIN(list.vector->count - at, ROWS_PER_TABLE), shape_of(list));
        head.lists[index] = (struct extent){start, (uint32_t)(bytes.count - start),
                                            checksum_of(bytes.items + start, bytes.count - start)};
    }
    head.stamp = stamp_of(timeline, &head);
    memcpy(bytes.items, &head, sizeof head);
    return companion_create(&draft, timeline, ENDING, NULL) &&
           write_at(draft.fd, bytes.items, bytes.count, 0) && draft_file_commit(&draft, NULL);
}

static bool load_list(int fd, struct extent extent, struct list list)
{
    g_autofree uint8_t *bytes = g_malloc0(extent.size_bytes + (size_t)TIMELINE_SLACK_BYTES);
    if (!companion_read(fd, extent, bytes))
        return false;
    ByteVector *vector = list.vector;
    for (struct table_input in = {bytes, bytes + extent.size_bytes}; in.next < in.end;) {
        size_t count = table_take_count(&in);
        vector->capacity = vector->count + count;
        vector->items = g_realloc_n(vector->items, vector->capacity, list.item_bytes);
        if (!table_take_rows(&in, vector->items + vector->count * list.item_bytes, count,
                             shape_of(list)))
            return false;
        vector->count += count;
    }
    return true;
}

static bool names_only_what_exists(const struct digest *digest, const struct timeline *timeline)
{
    bool is_sound = true;
    for (size_t at = 0; at < digest->waits.count; at++)
        is_sound &= (uint64_t)digest->waits.items[at].site < timeline->site_count &&
                    (uint64_t)digest->waits.items[at].kind < WAIT_KINDS;
    for (size_t at = 0; at < digest->delays.count; at++)
        is_sound &= (uint64_t)digest->delays.items[at].site < timeline->site_count;
    for (size_t at = 0; at < digest->path.count; at++)
        is_sound &= (uint64_t)digest->path.items[at].kind < timeline->kind_count;
    return is_sound;
}

bool digest_load(struct digest *digest, const struct timeline *timeline, unsigned parts)
{
    g_auto(GStrv) paths = companion_paths(timeline, ENDING);
    for (char **path = paths; *path; path++) {
        CLEANUP(close_fd) int fd = open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        struct head head;
        bool is_whole = fd >= 0 && read_at(fd, &head, sizeof head, 0) &&
                        head.stamp == stamp_of(timeline, &head);
        for (size_t index = 0; is_whole && index < LIST_COUNT; index++) {
            struct list list = list_of(digest, index);
            is_whole = !(list.part & parts) || load_list(fd, head.lists[index], list);
        }
        if (is_whole && names_only_what_exists(digest, timeline))
            return true;
        digest_release(digest);
    }
    return false;
}
