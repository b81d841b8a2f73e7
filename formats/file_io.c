#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool transfer(int fd, char *bytes, size_t size_bytes, uint64_t offset, bool is_write)
{
    for (size_t done = 0; done < size_bytes;) {
        off_t at = (off_t)(offset + done);
        ssize_t count = is_write ? pwrite(fd, bytes + done, size_bytes - done, at)
                                 : pread(fd, bytes + done, size_bytes - done, at);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            errno = is_write ? ENOSPC : ENODATA;
            return false;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool read_at(int fd, void *bytes, size_t size_bytes, uint64_t offset)
{
    return transfer(fd, bytes, size_bytes, offset, false);
}

bool write_at(int fd, const void *bytes, size_t size_bytes, uint64_t offset)
{
    return transfer(fd, (char *)bytes, size_bytes, offset, true);
}

void close_fd(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

size_t read_short_file(const char *path, char *text, size_t capacity)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? 0 : read(fd, text, capacity - 1);
    size_t length = count > 0 ? (size_t)count : 0;
    text[length] = '\0';
    return length;
}
