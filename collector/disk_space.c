#include "collector/disk_space.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

enum {
    BASE_RESERVE_BYTES = 64 << 20,
    RESERVE_BYTES_PER_RANK = 2 << 20,
    MOST_UNCHECKED_BYTES = 1 << 20, /* asking a parallel file system is slow */
};

static uint64_t lesser(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

bool disk_space_take(struct disk_space *space, int fd, uint64_t size_bytes)
{
    if (size_bytes <= space->unchecked_bytes) {
        space->unchecked_bytes -= size_bytes;
        return true;
    }
    struct statvfs disk;
    /* Some file systems do not tell their size. */
    if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t reserve_bytes =
        lesser(BASE_RESERVE_BYTES + (uint64_t)RESERVE_BYTES_PER_RANK * space->rank_count,
               (uint64_t)disk.f_blocks * disk.f_frsize / 10);
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (free_bytes < reserve_bytes + size_bytes)
        return false;
    space->unchecked_bytes = lesser(
        (free_bytes - reserve_bytes - size_bytes) / 2 / space->rank_count, MOST_UNCHECKED_BYTES);
    return true;
}

bool disk_space_allows_file_of(uint64_t size_bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size_bytes <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}
