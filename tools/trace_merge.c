#include "analysis/units.h"
#include "tools/command.h"

#include <inttypes.h>

static void report(const struct timeline *timeline)
{
    const struct timeline_trust *trust = &timeline->header.trust;
    g_autofree char *duration = units_format_duration(timeline->header.duration_ns);
    g_autofree char *text = g_strdup_printf(
        "wrote %s: %" PRIu32 " rank%s, %s, %" PRIu64 " calls, %" PRIu64 " messages (%" PRIu64
        " unmatched), %" PRIu64 " collectives (%" PRIu64 " unmatched)",
        timeline->path, timeline->rank_count, timeline->rank_count == 1 ? "" : "s", duration,
        timeline_call_count(timeline), trust->matched_messages + trust->unmatched_messages,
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
