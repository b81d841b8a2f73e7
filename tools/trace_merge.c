#include "analysis/keepsakes.h"
#include "analysis/units.h"
#include "tools/command.h"
#include "tools/launch.h"

#include <inttypes.h>
#include <stdio.h>

static gboolean stays_alone, wants_traffic;

static const GOptionEntry options[] = {
    {"alone", 0, 0, G_OPTION_ARG_NONE, &stays_alone,
     "Merge in this process alone, even if a launcher has started it", NULL},
    {"traffic", 0, 0, G_OPTION_ARG_NONE, &wants_traffic,
     "Print what each merger has read, sent and received, as CSV", NULL},
    {0},
};

static void print_traffic(uint32_t merger, struct parcel *parcel, void *unused)
{
    (void)unused;
    struct merger_traffic traffic = PARCEL_TAKE(parcel, struct merger_traffic);
    printf("%s%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
           merger ? "" : "merger,files,read_bytes,sent_bytes,received_bytes\n", merger,
           traffic.file_count, traffic.read_bytes, traffic.sent_bytes, traffic.received_bytes);
}

static void report_traffic(struct mergers *mergers)
{
    CLEANUP(bytes_release) ByteVector own = {0};
    PARCEL_PUT(&own, mergers->traffic);
    if (!mergers->index)
        print_traffic(0, &(struct parcel){own.items}, NULL);
    mergers_gather(mergers, &own, print_traffic, NULL);
}

static uint64_t count_mpi_calls(const struct timeline *timeline)
{
    uint64_t count = timeline->header.trust.summed_calls;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        count += timeline_kind_is_mpi(timeline, kind) ? timeline->kinds[kind].count : 0;
    return count;
}

static void report(const struct timeline *timeline)
{
    const struct timeline_trust *trust = &timeline->header.trust;
    g_autofree char *duration = units_format_duration(timeline->header.duration_ns);
    g_autofree char *text = g_strdup_printf(
        "wrote %s: %" PRIu32 " rank%s, %s, %" PRIu64 " calls, %" PRIu64 " messages (%" PRIu64
        " unmatched), %" PRIu64 " collectives (%" PRIu64 " unmatched)",
        timeline->path, timeline->rank_count, timeline->rank_count == 1 ? "" : "s", duration,
        count_mpi_calls(timeline), trust->matched_messages + trust->unmatched_messages,
        trust->unmatched_messages, trust->matched_collectives + trust->unmatched_collectives,
        trust->unmatched_collectives);
    command_observer.note(text, NULL);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-merge",
        .summary =
            "Builds a recording's timeline, which the other commands read. Under mpirun, the "
            "ranks share the work.",
        .options = options,
    };
    const char *input = command_parse(&command, argc, argv);

    g_autoptr(GError) error = NULL;
    struct mergers mergers = {.count = 1};
    if (!stays_alone && !launch_join(&mergers, &error))
        return command_fail(error);
    static const struct merge_observer silent;
    g_autoptr(Timeline) timeline = NULL;
    bool is_done = merger_merge(input, &mergers, mergers.index ? &silent : &command_observer,
                                &timeline, &error);
    if (timeline) {
        keepsakes_save(timeline, &command_observer);
        report(timeline);
    }
    if (is_done && wants_traffic)
        report_traffic(&mergers);
    if (!is_done && !mergers.index)
        command_fail(error);
    launch_leave();
    return is_done ? EXIT_DONE : EXIT_COULD_NOT;
}
