#include "collector/pause.h"

#include "collector/clock.h"
#include "collector/recorder.h"

enum {
    KEPT_CHANGES = 2048,
    /* The other half may be overwritten while a thread reads. */
    HISTORY_SLOTS = 2 * KEPT_CHANGES,
};

_Atomic uint64_t pause_change_count;

static struct {
    _Atomic uint64_t time;
    _Atomic uint64_t paused_time;
} history[HISTORY_SLOTS];

static struct pause_change change_at(uint64_t number)
{
    return (struct pause_change){number, history[number % HISTORY_SLOTS].time,
                                 history[number % HISTORY_SLOTS].paused_time};
}

void pause_set(bool is_on)
{
    struct pause_change last = change_at(pause_change_count);
    if (last.number % 2 == is_on)
        return;
    uint64_t now = clock_now(), slot = (last.number + 1) % HISTORY_SLOTS;
    now = now > last.time ? now : last.time + 1;
    history[slot].time = now;
    history[slot].paused_time = last.paused_time + (is_on ? 0 : now - last.time);
    if (atomic_compare_exchange_strong(&pause_change_count, &last.number, last.number + 1))
        shapes_forget();
}

bool pause_is_on(void)
{
    return pause_change_count % 2;
}

struct pause_change pause_last_end(void)
{
    return change_at(pause_change_count / 2 * 2);
}

struct pause_change pause_change_after(const struct pause_change *seen)
{
    uint64_t count = pause_change_count;
    if (count == seen->number)
        return (struct pause_change){.time = UINT64_MAX};
    if (count - seen->number <= KEPT_CHANGES)
        return change_at(seen->number + 1);

    struct pause_change end = change_at((count - KEPT_CHANGES) / 2 * 2 + 2);
    uint64_t length = end.paused_time - seen->paused_time;
    if (seen->number % 2)
        return (struct pause_change){end.number, seen->time + length, end.paused_time};
    return (struct pause_change){end.number - 1, end.time - length, seen->paused_time};
}
