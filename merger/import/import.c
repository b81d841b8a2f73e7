#include "merger/import/import.h"

#include "formats/checksum.h"
#include "formats/endings.h"
#include "formats/file_io.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    SAMPLE_COUNT = 64,
    SAMPLE_BYTES = 16 << 10,
};

extern const struct importer paraver_importer, otf2_importer;

const struct importer *importer_for(const char *path)
{
    static const struct importer *const importers[] = {&paraver_importer, &otf2_importer};
    for (size_t index = 0; index < G_N_ELEMENTS(importers); index++) {
        for (const char *const *ending = importers[index]->endings; *ending; ending++) {
            if (path_has_ending(path, *ending))
                return importers[index];
        }
    }
    return NULL;
}

/* A file of up to a megabyte is hashed whole. */
static uint64_t hash_file(int fd, uint64_t size_bytes)
{
    uint8_t sample[SAMPLE_BYTES];
    uint64_t hash = hash_number(size_bytes, 0);
    size_t part = MIN(size_bytes, sizeof sample);
    uint64_t count = MIN(size_bytes / SAMPLE_BYTES + 1, SAMPLE_COUNT);
    for (uint64_t index = 0; index < count; index++) {
        if (read_at(fd, sample, part, (size_bytes - part) * index / MAX(count - 1, 1)))
            hash = hash_bytes(sample, part, hash);
    }
    return hash;
}

/* A sum, so that the order of its files does not count. */
static uint64_t hash_sizes_in(const char *folder, int fd)
{
    uint64_t hash = 0;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    struct stat status;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (fstatat(fd, name, &status, 0) == 0 && S_ISREG(status.st_mode))
            hash += hash_bytes(name, strlen(name), (uint64_t)status.st_size);
    }
    return hash;
}

uint64_t import_identity(const struct importer *importer, const char *path)
{
    g_auto(GStrv) parts = importer->list_parts(path);
    uint64_t hash = importer->origin;
    for (char **part = parts; *part; part++) {
        CLEANUP(close_fd) int fd = open(*part, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        struct stat status;
        if (fd >= 0 && fstat(fd, &status) == 0)
            hash = hash_number(S_ISDIR(status.st_mode) ? hash_sizes_in(*part, fd)
                                                       : hash_file(fd, (uint64_t)status.st_size),
                               hash);
    }
    return hash;
}

void import_lay_out(struct merge *merge, uint32_t rank_count, const uint32_t *thread_counts)
{
    static const struct run_clock one_clock;
    merge_make_ranks(merge, rank_count, rank_count);
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        merge->ranks[rank].clock = &one_clock;
        merge->ranks[rank].record.row_count = thread_counts[rank];
    }
    merge_make_rows(merge);
    merge->header.trust.clock_count = 1;
}
