/* Each merger numbers the frames and sites that it meets. The first then numbers them all. */
#include "merger/names.h"

struct sent_frame {
    uint32_t caller;
    uint32_t module;
    uint64_t offset;
};

void names_put_places(const struct names *names, ByteVector *bytes)
{
    parcel_put_number(bytes, names->modules.count);
    for (size_t index = 0; index < names->modules.count; index++) {
        const struct module *module = &names->modules.items[index];
        parcel_put_number(bytes, module->function ? UINT64_MAX : module->rank_count);
        parcel_put_text(bytes, module->path);
        parcel_put_text(bytes, module->function ? module->function : module->build_id);
    }
    parcel_put_number(bytes, names->frames.count);
    for (size_t index = 0; index < names->frames.count; index++) {
        const struct timeline_frame *frame = &names->frames.items[index];
        struct sent_frame sent = {frame->caller, names->place_modules.items[frame->place],
                                  names->places.items[frame->place].module_offset};
        PARCEL_PUT(bytes, sent);
    }
    parcel_put_number(bytes, names->sites.count);
    bytes_append(bytes, names->sites.items, names->sites.count * sizeof *names->sites.items);
}

static uint32_t take_module(struct names *names, struct parcel *parcel)
{
    uint64_t rank_count = parcel_take_number(parcel);
    const char *path = parcel_take_text(parcel), *text = parcel_take_text(parcel);
    if (rank_count == UINT64_MAX)
        return names_module(names, path, "", text);
    uint32_t module = names_module(names, path, text, NULL);
    names->modules.items[module].rank_count += (uint32_t)rank_count;
    return module;
}

void names_take_places(struct names *names, struct parcel *parcel, struct append_file *file,
                       struct timeline_part *part)
{
    size_t count = parcel_take_number(parcel);
    g_autofree uint32_t *modules = g_new(uint32_t, count);
    for (size_t index = 0; index < count; index++)
        modules[index] = take_module(names, parcel);

    count = parcel_take_number(parcel);
    g_autofree uint32_t *frames = g_new0(uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        struct sent_frame sent = PARCEL_TAKE(parcel, struct sent_frame);
        frames[index] = names_frame(names, frames[sent.caller], modules[sent.module], sent.offset);
    }
    part->numbers[PART_FRAMES] = append_extent(file, frames, count * sizeof *frames);

    count = parcel_take_number(parcel);
    g_autofree uint32_t *sites = g_new(uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        struct timeline_site sent = PARCEL_TAKE(parcel, struct timeline_site);
        enum call_class unused;
        sites[index] = names_site(names, sent.kind, frames[sent.frame], &unused);
    }
    part->numbers[PART_SITES] = append_extent(file, sites, count * sizeof *sites);
}
