#include "tracer/request_table.h"

#include "collector/rank_file.h"

#include <sched.h>

enum {
    FIRST_SLOT_BITS = 10,
    MOST_CACHED_SLOT_BITS = 11,
    REMEMBERED_DISPLACED = 4096,
    SLOTS_PER_REQUEST = 4, /* a sparse table seldom makes a branch hard to predict */
};

struct request_table request_table;

/* Between the end of a wait and our look at its handles, another thread can get one of them anew.
 */
static struct request_slot displaced[REMEMBERED_DISPLACED];
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

static bool move_to_table(unsigned slot_bits)
{
    size_t slot_count = (size_t)1 << slot_bits;
    struct live_requests *area = rank_file_map_area(
        CHUNK_LIVE_REQUESTS, 0, sizeof *area + slot_count * sizeof(struct request_slot));
    if (!area)
        return false;

    struct request_table old = request_table;
    request_table.slots = area->slots;
    request_table.mask = slot_count - 1;
    request_table.room = slot_count / SLOTS_PER_REQUEST;
    request_table.shift = 64 - slot_bits;
    if (!old.is_shared)
        request_table.is_plain = slot_bits <= MOST_CACHED_SLOT_BITS;
    for (size_t at = 0; old.slots && at <= old.mask; at++) {
        if (old.slots[at].handle)
            request_table_insert(old.slots[at]);
    }
    area->slot_count = slot_count;
    return true;
}

bool request_table_start(bool is_shared)
{
    request_table.is_shared = is_shared;
    return move_to_table(FIRST_SLOT_BITS);
}

bool request_table_grow(void)
{
    return move_to_table(64 - request_table.shift + 1);
}

static void lock(void)
{
    while (atomic_flag_test_and_set_explicit(&is_locked, memory_order_acquire))
        sched_yield();
}

static void unlock(void)
{
    atomic_flag_clear_explicit(&is_locked, memory_order_release);
}

void request_table_put_shared(struct request_slot request)
{
    lock();
    struct request_slot old = request_table_insert(request);
    if (old.handle)
        displaced[request_table.displaced_count++ % REMEMBERED_DISPLACED] = old;
    unlock();
}

struct request_slot request_table_take_shared(uint64_t handle, uint64_t displaced_before)
{
    lock();
    uint64_t end = request_table.displaced_count;
    uint64_t at = end - displaced_before > REMEMBERED_DISPLACED ? end - REMEMBERED_DISPLACED
                                                                : displaced_before;
    while (at < end && displaced[at % REMEMBERED_DISPLACED].handle != handle)
        at++;
    struct request_slot request =
        at < end ? displaced[at % REMEMBERED_DISPLACED] : request_table_remove(handle);
    unlock();
    return request;
}
