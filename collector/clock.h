/* The recording's clock: the cycle counter where the kernel trusts it, else CLOCK_MONOTONIC. */
#pragma once

#include "formats/compiler.h"
#include "formats/recording_layout.h"

#include <stdbool.h>
#include <time.h>

struct clock_settings {
    bool uses_counter;
    uint32_t tick_shift;
};

extern struct clock_settings clock_settings __attribute__((visibility("hidden")));

/* 0 for a clock that is gone. */
uint64_t clock_read_ns(clockid_t clock);
uint64_t clock_monotonic_ns(void);

HOT_INLINE uint64_t clock_ticks(void)
{
#if defined(__x86_64__)
    if (LIKELY(clock_settings.uses_counter))
        return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (LIKELY(clock_settings.uses_counter)) {
        uint64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    return clock_monotonic_ns();
}

/* In the unit that recordings store. Valid after clock_calibrate(). */
HOT_INLINE uint64_t clock_now(void)
{
    return clock_ticks() >> clock_settings.tick_shift;
}

struct clock_anchor clock_anchor_now(void);

/* Chooses the clock and fills the header's first anchor. */
void clock_start(struct recording_header *header);

/* Some time later: fills the second anchor, and chooses the coarsest unit of at most 10 ns. */
void clock_calibrate(struct recording_header *header);
