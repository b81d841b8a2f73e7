#include "analysis/machine/modules.h"

#include "analysis/registry.h"

const char *module_build_id(const struct timeline *timeline, const char *path)
{
    for (uint64_t index = 0; index < timeline->header.modules.count; index++) {
        struct timeline_module module =
            TIMELINE_RECORD(timeline, struct timeline_module, timeline->header.modules, index);
        if (g_str_equal(path, timeline_text(timeline, module.path)))
            return timeline_text(timeline, module.build_id);
    }
    return "";
}

static int compare_paths(const void *left, const void *right, void *timeline)
{
    const struct timeline_module *one = left, *other = right;
    int order = strcmp(timeline_text(timeline, one->path), timeline_text(timeline, other->path));
    return order ? order
                 : strcmp(timeline_text(timeline, one->build_id),
                          timeline_text(timeline, other->build_id));
}

static void fill(struct table *table, const struct timeline *timeline,
                 G_GNUC_UNUSED const struct selection *selection)
{
    struct record_list list = timeline->header.modules;
    g_autofree struct timeline_module *modules = g_new(struct timeline_module, list.count);
    for (uint64_t index = 0; index < list.count; index++)
        modules[index] = TIMELINE_RECORD(timeline, struct timeline_module, list, index);
    g_qsort_with_data(modules, (int)list.count, sizeof *modules, compare_paths, (void *)timeline);
    for (uint64_t index = 0; index < list.count; index++) {
        table_add(table, value_text(timeline_text(timeline, modules[index].path)));
        table_add(table, value_text_if_any(timeline_text(timeline, modules[index].build_id)));
        table_add(table, value_number(VALUE_COUNT, modules[index].rank_count));
    }
}

static const struct column columns[] = {
    {"module", VALUE_TEXT, "the path of the program or of a library"},
    {"build_id", VALUE_TEXT, "what tells this build from others"},
    {"ranks", VALUE_COUNT, "how many ranks of the whole recording loaded it"},
};

const struct analysis modules_analysis = {
    "modules", "The programs and libraries that were loaded", columns, G_N_ELEMENTS(columns), fill,
};
