#include "analysis/units.h"
#include "tools/command.h"

#include <inttypes.h>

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
        .summary = "Builds a recording's timeline, which the other commands read.",
    };
    const char *input = command_parse(&command, argc, argv);

    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline = merger_open(input, MERGE_ALWAYS, &command_observer, &error);
    if (!timeline)
        return command_fail(error);
    report(timeline);
    return EXIT_DONE;
}
