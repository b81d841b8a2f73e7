#include "collector/clock.h"

#include "formats/checksum.h"
#include "formats/file_io.h"

#include <string.h>
#include <time.h>

enum {
    COARSEST_UNIT_NS = 10,
    LEAST_CALIBRATION_NS = 1000000,
};

struct clock_settings clock_settings;

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

struct clock_anchor clock_anchor_now(void)
{
    /* The tightest of a few tries, because an interrupt can fall between the two clocks. */
    struct clock_anchor best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = clock_ticks();
        int64_t monotonic_ns = (int64_t)clock_monotonic_ns();
        uint64_t width = clock_ticks() - before;
        if (width <= best_width) {
            best_width = width;
            best = (struct clock_anchor){before + width / 2, monotonic_ns};
        }
    }
    return best;
}

static bool counter_is_trusted(void)
{
#if defined(__x86_64__)
    /* The kernel withdraws a counter that stops or differs between cores. Virtual machines often
     * prefer another source although theirs is sound. */
    char sources[256];
    read_short_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                    sizeof sources);
    return strncmp(sources, "tsc ", 4) == 0 || strstr(sources, " tsc ");
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

void clock_start(struct recording_header *header)
{
    clock_settings.uses_counter = counter_is_trusted();

    char boot_id[64];
    read_short_file("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id);
    const char *machine = *boot_id ? boot_id : header->host;
    header->clock_id = hash_bytes(machine, strlen(machine), clock_settings.uses_counter);

    header->anchors[0] = clock_anchor_now();
    header->start_unix_ns = (int64_t)clock_read_ns(CLOCK_REALTIME);
}

void clock_calibrate(struct recording_header *header)
{
    int64_t elapsed_ns;
    do {
        header->anchors[1] = clock_anchor_now();
        elapsed_ns = header->anchors[1].monotonic_ns - header->anchors[0].monotonic_ns;
    } while (elapsed_ns < LEAST_CALIBRATION_NS);

    uint64_t ticks = header->anchors[1].ticks - header->anchors[0].ticks;
    uint64_t ticks_per_unit = ticks * COARSEST_UNIT_NS / (uint64_t)elapsed_ns;
    header->tick_shift = ticks_per_unit ? 63 - (uint32_t)__builtin_clzll(ticks_per_unit) : 0;
    clock_settings.tick_shift = header->tick_shift;
}
