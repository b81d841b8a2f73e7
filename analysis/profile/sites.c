#include "analysis/profile/sites.h"

#include "formats/checksum.h"

#include <inttypes.h>

struct value value_of_place(struct table *table, const struct timeline *timeline,
                            struct timeline_place place)
{
    const char *file = timeline_text(timeline, place.file);
    const char *function = timeline_text(timeline, place.function);
    const char *module = timeline_text(timeline, place.module);
    bool has_line = *file && place.line;
    if (!has_line && (*function || !*module))
        return value_text_if_any(function);
    g_autofree char *name = g_path_get_basename(has_line ? file : module);
    g_autofree char *text = has_line ? g_strdup_printf("%s:%" PRIu32, name, place.line)
                                     : g_strdup_printf("%s+0x%" PRIx64, name, place.module_offset);
    return table_keep_text(table, text);
}

char *place_title(const struct timeline *timeline, const struct timeline_place *place)
{
    const char *function = timeline_text(timeline, place->function);
    const char *module = timeline_text(timeline, place->module);
    g_autofree char *file = g_path_get_basename(module);
    return *function ? g_strdup(function) : g_strdup_printf("[%s]", *module ? file : "unknown");
}

struct timeline_place frame_own_place(const struct timeline *timeline, uint32_t frame)
{
    return timeline_place(timeline, timeline_frame(timeline, frame).place);
}

struct timeline_place place_of_site(const struct timeline *timeline, uint32_t site)
{
    return frame_own_place(timeline, timeline->sites[site].frame);
}

uint64_t place_line_key(struct timeline_place place, uint64_t salt)
{
    uint64_t line[] = {place.module, place.function, place.line ? place.file : 0, place.line,
                       place.line || place.function ? 0 : place.module_offset};
    return hash_bytes(line, sizeof line, salt) / 2;
}
