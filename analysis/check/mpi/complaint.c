#include "analysis/check/mpi/complaint.h"

#include <inttypes.h>

enum {
    MAX_FRAMES = 32,
    MAX_ROLE_BYTES = 96,
};

static const char *text_or_null(const struct timeline *timeline, uint32_t offset)
{
    const char *text = timeline_text(timeline, offset);
    return *text ? text : NULL;
}

static size_t list_frames(const struct timeline *timeline, uint32_t site,
                          struct problem_frame frames[MAX_FRAMES])
{
    size_t count = 0;
    for (uint32_t id = timeline->sites[site].frame, depth = 0; id && depth < MAX_FRAMES; depth++) {
        struct timeline_frame frame = timeline_frame(timeline, id);
        for (uint32_t at = frame.place; at && count < MAX_FRAMES;) {
            struct timeline_place place = timeline_place(timeline, at);
            frames[count++] =
                (struct problem_frame){text_or_null(timeline, place.function),
                                       text_or_null(timeline, place.file), place.line};
            at = place.inlined_into;
        }
        id = frame.caller;
    }
    return count;
}

static bool is_chosen(const struct checker *checker, const struct complaint *complaint)
{
    struct spot spot = complaint->places[0].spot;
    return checker->is_chosen[spot.rank] && spot.time_ns < checker->selection->to_ns &&
           (complaint->lasts || spot.time_ns == NOT_KNOWN ||
            spot.time_ns >= checker->selection->from_ns);
}

void complaint_add(struct checker *checker, const struct complaint *complaint, const char *format,
                   ...)
{
    if (!is_chosen(checker, complaint))
        return;
    struct problem_frame frames[MAX_COMPLAINT_PLACES][MAX_FRAMES];
    struct problem_location locations[MAX_COMPLAINT_PLACES];
    char roles[MAX_COMPLAINT_PLACES][MAX_ROLE_BYTES];
    size_t count = 0;
    for (; count < MAX_COMPLAINT_PLACES && complaint->places[count].role; count++) {
        uint32_t site = complaint->places[count].spot.site;
        struct problem_location *location = &locations[count];
        *location = (struct problem_location){complaint->places[count].role, frames[count],
                                              list_frames(checker->timeline, site, frames[count])};
        /* Without lines, only their names keep one function's calls apart. */
        if (!location->frame_count || !location->frames->line) {
            g_snprintf(roles[count], MAX_ROLE_BYTES, "%s (%s)", location->role,
                       checker_call_name(checker, site));
            location->role = roles[count];
        }
    }

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    problems_add(checker->problems, &(struct problem){
                                        .kind = complaint->kind,
                                        .severity = complaint->severity,
                                        .rank = complaint->places[0].spot.rank,
                                        .time_ns = complaint->places[0].spot.time_ns,
                                        .count = MAX(complaint->count, 1),
                                        .message = message,
                                        .locations = locations,
                                        .location_count = count,
                                        .keeps_own_row = complaint->keeps_own_row,
                                    });
}

void complaint_append_ends(GString *text, bool is_send, int64_t peer, int64_t tag)
{
    g_string_append(text, is_send ? "to " : "from ");
    if (peer >= 0)
        g_string_append_printf(text, "rank %" PRId64, peer);
    else
        g_string_append(text, peer == PEER_ANY ? "any rank" : "an unknown rank");
    if (tag == TAG_ANY)
        g_string_append(text, " with any tag");
    else
        g_string_append_printf(text, " with tag %" PRId64, tag);
}
