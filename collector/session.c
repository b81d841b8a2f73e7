#include "collector/session.h"

#include "collector/definitions.h"
#include "collector/machine.h"
#include "collector/sample_writer.h"
#include "collector/settings.h"
#include "collector/shelter.h"
#include "collector/tally.h"
#include "collector/trips.h"
#include "collector/watcher.h"

bool session_start(const struct recording_header *header, struct sampler_signals *signals,
                   const char *(*call_name)(uint32_t call))
{
    uint64_t start_time = header->anchors[0].ticks >> header->tick_shift;
    recorders_start(start_time);
    if (!rank_file_create(header) || !definitions_open() || !tally_start(header->rank_count) ||
        !samples_open(start_time, call_name) || !threads_start())
        return false;
    if (settings.disturbance)
        definitions_add_fact(OF_RANK, DISTURBED_FACT, "%s", settings.disturbance);
    trips_start(header);
    modules_refresh();
    frame_rules_start();
    machine_describe();
    sampler_start(signals);
    if (!recorder_of_thread())
        return false;
    rank_file_may_fill();
    watcher_start();
    return true;
}

static void finish(void *unused)
{
    (void)unused;
    if (this_thread)
        sampler_take_last_counts(this_thread);
    trips_finish();
    watcher_stop();
    LOCK_THREADS;
    sampler_stop();
    samples_close();
    recorders_finish(this_thread ? this_thread->recorder : NULL);
    definitions_close();
    rank_file_finish();
}

void session_finish(void)
{
    if (rank_file_is_open())
        shelter_run(finish, NULL);
}
