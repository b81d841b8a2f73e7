#pragma once

#include <stdbool.h>

extern void __tsan_init(void) __attribute__((weak));

static inline bool is_under_thread_sanitizer(void)
{
    return __tsan_init;
}
