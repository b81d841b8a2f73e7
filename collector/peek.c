#include "collector/peek.h"

#include "formats/checksum.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    KEPT_WINDOW_BITS = 9,
};

static struct kept_window {
    atomic_bool is_held; /* nobody waits for it, since its holder may have been interrupted */
    uint32_t epoch;
    struct peek peek;
} kept_windows[1 << KEPT_WINDOW_BITS];

static bool load_window(struct peek *peek, uintptr_t begin)
{
    struct iovec to = {peek->bytes, PEEK_WINDOW_BYTES}, from = {(void *)begin, PEEK_WINDOW_BYTES};
    bool is_read =
        syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) == PEEK_WINDOW_BYTES;
    peek->begin = is_read ? begin : 0;
    return is_read;
}

static bool recall_window(struct peek *peek, uintptr_t begin, uint32_t epoch)
{
    struct kept_window *kept = &kept_windows[hash_top_bits(begin) >> (64 - KEPT_WINDOW_BITS)];
    if (atomic_exchange_explicit(&kept->is_held, true, memory_order_acquire))
        return load_window(peek, begin);
    bool is_read =
        (kept->peek.begin == begin && kept->epoch == epoch) || load_window(&kept->peek, begin);
    kept->epoch = epoch;
    *peek = kept->peek;
    atomic_store_explicit(&kept->is_held, false, memory_order_release);
    return is_read;
}

/* Without `epoch`, it keeps nothing. */
static bool read_windows(struct peek *peek, const uint32_t *epoch, uintptr_t address, void *bytes,
                         size_t size_bytes)
{
    while (size_bytes) {
        size_t at = address % PEEK_WINDOW_BYTES, room = PEEK_WINDOW_BYTES - at;
        size_t part = size_bytes < room ? size_bytes : room;
        uintptr_t begin = address - at;
        if (!begin || (peek->begin != begin &&
                       !(epoch ? recall_window(peek, begin, *epoch) : load_window(peek, begin))))
            return false;
        bytes = mempcpy(bytes, peek->bytes + at, part);
        address += part;
        size_bytes -= part;
    }
    return true;
}

bool peek_bytes(struct peek *peek, uintptr_t address, void *bytes, size_t size_bytes)
{
    return read_windows(peek, NULL, address, bytes, size_bytes);
}

bool peek_constant_bytes(struct peek *peek, uint32_t epoch, uintptr_t address, void *bytes,
                         size_t size_bytes)
{
    return read_windows(peek, &epoch, address, bytes, size_bytes);
}
