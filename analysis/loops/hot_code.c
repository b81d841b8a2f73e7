#include "analysis/loops/hot_code.h"

#include "analysis/profile/contexts.h"
#include "analysis/profile/samples.h"

enum {
    /* A function is hot with this part of all samples, and listed with that part in itself. */
    HOT_PARTS = 500,
    LISTED_PARTS = 100,
    LEAST_HOT_NS = 10000000,
};

struct census {
    const struct timeline *timeline;
    int64_t *by_frame_ns; /* with all that it calls */
    int64_t *own_ns;
};

static void add_samples(uint32_t frame, enum measure measure, int64_t time_ns, void *data)
{
    struct census *census = data;
    frame = frame < census->timeline->header.frames.count ? frame : 0;
    census->by_frame_ns[frame] += time_ns;
    census->own_ns[frame] += measure == ON_CPU ? time_ns : 0;
}

static uint64_t function_key(const struct timeline *timeline, struct timeline_place place)
{
    while (place.inlined_into)
        place = timeline_place(timeline, place.inlined_into);
    return (uint64_t)place.module << 32 | place.function;
}

/* NULL if the place is a script's, or two builds had that path. */
static struct hot_module *module_of(struct hot_code *code, const struct timeline *timeline,
                                    uint32_t text)
{
    for (size_t index = 0; index < code->modules.count; index++) {
        if (code->modules.items[index].text == text)
            return code->modules.items[index].path ? &code->modules.items[index] : NULL;
    }
    struct hot_module *added = VECTOR_ADD(code->modules);
    unsigned count = 0;
    *added = (struct hot_module){text};
    for (uint64_t index = 0; index < timeline->header.modules.count; index++) {
        struct timeline_module module =
            TIMELINE_RECORD(timeline, struct timeline_module, timeline->header.modules, index);
        if (g_str_equal(timeline_text(timeline, module.path), timeline_text(timeline, text)) &&
            ++count)
            added->build_id = timeline_text(timeline, module.build_id);
    }
    added->path = count == 1 ? timeline_text(timeline, text) : NULL;
    return added->path ? added : NULL;
}

void hot_code_find(struct hot_code *code, const struct timeline *timeline)
{
    uint32_t count = (uint32_t)timeline->header.frames.count;
    CLEANUP(selection_release) struct selection whole = {0};
    if (!count || !selection_parse(&whole, &(struct selection_text){0}, timeline, NULL))
        return;
    g_autofree int64_t *by_frame_ns = g_new0(int64_t, count), *own_ns = g_new0(int64_t, count);
    samples_visit(timeline, &whole, add_samples, &(struct census){timeline, by_frame_ns, own_ns});

    CLEANUP(int_map_release) struct int_map by_function = {0};
    for (uint32_t frame = count - 1; frame; frame--) {
        struct timeline_frame record = timeline_frame(timeline, frame);
        struct int_map_entry *sums = int_map_get(
            &by_function, function_key(timeline, timeline_place(timeline, record.place)));
        by_frame_ns[record.caller < frame ? record.caller : 0] += by_frame_ns[frame];
        sums->first += by_frame_ns[frame];
        sums->second += own_ns[frame];
    }
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    for (uint32_t frame = 1; frame < count; frame++) {
        struct timeline_place place =
            timeline_place(timeline, timeline_frame(timeline, frame).place);
        const struct int_map_entry *sums = int_map_get(&by_function, function_key(timeline, place));
        if (!by_frame_ns[frame] || !place.module_offset ||
            sums->first < MAX(by_frame_ns[0] / HOT_PARTS, LEAST_HOT_NS) ||
            context_function(&contexts, context_of_frame(&contexts, frame)).is_system)
            continue;
        struct hot_module *module = module_of(code, timeline, place.module);
        if (module)
            int_map_get(&module->addresses, place_address(place))->first |=
                own_ns[frame] && sums->second >= by_frame_ns[0] / LISTED_PARTS;
    }
}

void hot_code_release(struct hot_code *code)
{
    for (size_t index = 0; index < code->modules.count; index++)
        int_map_release(&code->modules.items[index].addresses);
    g_free(code->modules.items);
}
