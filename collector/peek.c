#include "collector/peek.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool load_window(struct peek *peek, uintptr_t begin)
{
    struct iovec to = {peek->bytes, PEEK_WINDOW_BYTES}, from = {(void *)begin, PEEK_WINDOW_BYTES};
    bool is_read =
        syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) == PEEK_WINDOW_BYTES;
    peek->begin = is_read ? begin : 0;
    return is_read;
}

bool peek_bytes(struct peek *peek, uintptr_t address, void *bytes, size_t size_bytes)
{
    while (size_bytes) {
        size_t at = address % PEEK_WINDOW_BYTES, room = PEEK_WINDOW_BYTES - at;
        size_t part = size_bytes < room ? size_bytes : room;
        if (address == at || (peek->begin != address - at && !load_window(peek, address - at)))
            return false;
        bytes = mempcpy(bytes, peek->bytes + at, part);
        address += part;
        size_bytes -= part;
    }
    return true;
}
