#include "analysis/waits/scratch_file.h"

#include "formats/checksum.h"
#include "formats/file_io.h"

GStrv companion_paths(const struct timeline *timeline, const char *ending)
{
    g_autofree char *cached = timeline_path_in_cache(timeline->header.source.recording_id);
    GStrv paths = g_new0(char *, 3);
    paths[0] = g_strconcat(timeline->path, ending, NULL);
    paths[1] = g_strconcat(cached, ending, NULL);
    return paths;
}

bool companion_create(struct draft_file *draft, const struct timeline *timeline, const char *ending,
                      GError **error)
{
    g_auto(GStrv) paths = companion_paths(timeline, ending);
    if (draft_file_create(draft, paths[0], NULL))
        return true;
    draft_file_release(draft);
    g_autofree char *folder = g_path_get_dirname(paths[1]);
    g_mkdir_with_parents(folder, 0700);
    return draft_file_create(draft, paths[1], error);
}

uint64_t companion_stamp(const struct timeline *timeline, uint64_t version, const void *index,
                         size_t size_bytes)
{
    return hash_bytes(index, size_bytes,
                      hash_bytes(&timeline->header, sizeof timeline->header, version));
}

bool companion_read(int fd, struct extent extent, void *bytes)
{
    return !extent.size_bytes || (read_at(fd, bytes, extent.size_bytes, extent.offset) &&
                                  checksum_of(bytes, extent.size_bytes) == extent.checksum);
}

bool scratch_file_open(struct scratch_file *file, const struct timeline *timeline, GError **error)
{
    if (!companion_create(&file->draft, timeline, ".scratch", error))
        return false;
    draft_file_unlink(&file->draft);
    file->appender = append_file_new(file->draft.fd, file->draft.path, 0);
    return true;
}

void scratch_file_release(struct scratch_file *file)
{
    g_clear_pointer(&file->appender, append_file_free);
    draft_file_release(&file->draft);
}
