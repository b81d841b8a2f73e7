#include "analysis/api/trace.h"
#include "analysis/profile/sites.h"

#include <inttypes.h>

static const struct timeline *timeline_with_stack(const ranktape_trace *trace, uint32_t stack)
{
    const struct timeline *timeline = trace_timeline(trace);
    if (!timeline || stack < timeline->header.frames.count)
        return timeline;
    ranktape_fail("there is no stack %" PRIu32, stack);
    return NULL;
}

static struct ranktape_frame frame_of(struct run *run, const struct timeline_place *place)
{
    const char *function = timeline_text(run->timeline, place->function);
    if (!*function) {
        g_autofree char *title = place_title(run->timeline, place);
        g_mutex_lock(&run->lock);
        function = table_keep_text(&run->texts, title).text;
        g_mutex_unlock(&run->lock);
    }
    return (struct ranktape_frame){function, timeline_text(run->timeline, place->file),
                                   timeline_text(run->timeline, place->module),
                                   (int32_t)place->line};
}

int ranktape_get_stack(const ranktape_trace *trace, uint32_t stack, struct ranktape_frame *frames,
                       int capacity)
{
    const struct timeline *timeline = timeline_with_stack(trace, stack);
    if (!timeline)
        return -1;
    int depth = 0;
    do {
        struct timeline_frame frame = timeline_frame(timeline, stack);
        uint32_t next_place = frame.place;
        do {
            struct timeline_place place = timeline_place(timeline, next_place);
            if (depth < capacity)
                frames[depth] = frame_of(trace->run, &place);
            depth++;
            next_place = place.inlined_into;
        } while (next_place);
        stack = frame.caller;
    } while (stack);
    return trace_check(trace) ? -1 : depth;
}

const char *ranktape_site(const ranktape_trace *trace, uint32_t stack)
{
    const struct timeline *timeline = timeline_with_stack(trace, stack);
    if (!timeline)
        return NULL;
    struct run *run = trace->run;
    g_mutex_lock(&run->lock);
    struct int_map_entry *known = int_map_get(&run->sites, stack);
    if (!known->first) {
        struct value site = value_of_place(&run->texts, timeline, frame_own_place(timeline, stack));
        if (trace_check(trace) == 0)
            known->first = (intptr_t)(site.type == VALUE_TEXT ? site.text : "");
    }
    const char *text = (const char *)(intptr_t)known->first;
    g_mutex_unlock(&run->lock);
    return text;
}
