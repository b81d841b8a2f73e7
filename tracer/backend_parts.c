#include "tracer/backend_parts.h"

#include "collector/clock.h"
#include "collector/watcher.h"

#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <unistd.h>

struct sampler_signals backend_signals;

bool backend_start(bool (*prepare)(void *data),
                   bool (*record)(struct recording_header *header, void *data), void *data)
{
    struct recording_header header = {.process_id = (uint32_t)getpid()};
    gethostname(header.host, sizeof header.host - 1);
    snprintf(header.program, sizeof header.program, "%s", program_invocation_short_name);
    clock_start(&header);
    counters_warm_up();

    bool is_recording = !prepare || prepare(data);
    int saved_errno = errno;
    HOLD_CANCELLATION;
    /* libxml2, which hwloc loads, divides by zero as it starts. The watcher inherits no traps. */
    fenv_t floats;
    feholdexcept(&floats);
    if (is_recording) {
        clock_calibrate(&header);
        is_recording = record(&header, data);
    }
    counters_cool_down();
    fesetenv(&floats);
    errno = saved_errno;
    return is_recording;
}

void backend_before_unload(void)
{
    if (rank_file_is_open())
        watcher_store_samples();
}

/* The next library may be loaded where this one was, and its call sites must not pass for these. */
void backend_after_unload(void)
{
    backend_before_unload();
    shapes_forget();
}

void backend_thread_begins(void)
{
    thread_arrive();
}

bool backend_is_in_call(void)
{
    return this_thread && this_thread->recorder && this_thread->recorder->open_frame;
}
