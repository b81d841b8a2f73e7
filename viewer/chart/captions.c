#include "viewer/chart/captions.h"

#include "analysis/units.h"
#include "formats/error.h"

#include <inttypes.h>

enum {
    MAX_LISTED_PROBLEMS = 8
};

char *captions_title(const struct timeline *timeline)
{
    const char *program = timeline_text(timeline, timeline->header.program);
    return *program ? g_path_get_basename(program) : g_strdup("Unknown program");
}

char *captions_subtitle(const struct timeline *timeline, const struct selection *selection)
{
    GString *text = g_string_new(NULL);
    if (selection->rank_count < timeline->rank_count)
        g_string_append_printf(text, "%u of ", selection->rank_count);
    g_string_append_printf(text, "%u %s · ", timeline->rank_count,
                           timeline->rank_count == 1 ? "rank" : "ranks");

    int64_t chosen_ns = selection->to_ns - selection->from_ns;
    if (chosen_ns < timeline->header.duration_ns) {
        g_autofree char *chosen = units_format_duration(chosen_ns);
        g_string_append_printf(text, "%s of ", chosen);
    }
    g_autofree char *duration = units_format_duration(timeline->header.duration_ns);
    return g_string_free(g_string_append(text, duration), FALSE);
}

static void append_losses(GString *text, const struct timeline_trust *trust)
{
    const struct {
        uint64_t count;
        const char *noun;
        const char *fate;
    } losses[] = {
        {trust->missing_ranks, "rank", "missing"},
        {trust->unfinished_ranks, "rank", "unfinished"},
        {trust->damaged_blocks, "block", "damaged"},
        {trust->unrecorded_calls, "call", "not recorded"},
        {trust->calls_in_progress, "call", "still in progress"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++)
        if (losses[i].count > 0)
            g_string_append_printf(text, "%s%" PRIu64 " %s%s %s",
                                   text->len ? ", " : "Incomplete recording: ", losses[i].count,
                                   losses[i].noun, losses[i].count == 1 ? "" : "s", losses[i].fate);
}

char *captions_warning(const struct timeline *timeline)
{
    g_autoptr(GError) damage = NULL;
    if (!timeline_check(timeline, &damage)) {
        g_autofree char *cause = printable_text(damage->message, -1);
        return g_strconcat("Damaged timeline: this picture may be wrong\n", cause, NULL);
    }

    GString *text = g_string_new(NULL);
    append_losses(text, &timeline->header.trust);
    if (text->len == 0 && timeline->problem_count > 0)
        g_string_append(text, "The recording has problems");
    uint32_t listed = MIN(timeline->problem_count, MAX_LISTED_PROBLEMS);
    for (uint32_t i = 0; i < listed; i++)
        g_string_append_printf(text, "\n%s", timeline_text(timeline, timeline->problems[i]));
    if (listed < timeline->problem_count)
        g_string_append_printf(text, "\nand %u more", timeline->problem_count - listed);
    return g_string_free(text, text->len == 0);
}
