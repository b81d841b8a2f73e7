#include "merger/rank_ids.h"

#include "formats/definition_reader.h"

#include <inttypes.h>

static void set(struct int_map *map, uint64_t id, int64_t value)
{
    int_map_get(map, id)->first = value;
}

static int64_t get(const struct int_map *map, uint64_t id, int64_t otherwise)
{
    const struct int_map_entry *entry = int_map_find(map, id);
    return entry ? entry->first : otherwise;
}

void rank_ids_load(struct rank_ids *ids, struct merge *merge, struct recording_file *file)
{
    ids->merge = merge;
    int_map_clear(&ids->kinds);
    int_map_clear(&ids->modules);
    int_map_clear(&ids->communicators);
    set(&ids->communicators, WORLD_COMMUNICATOR,
        (intptr_t)communicators_world(&merge->communicators));

    struct definition item = {0};
    block_reader_start(&ids->reader, file, &file->definitions);
    while (definition_next(&ids->reader, &item)) {
        if (item.type == DEFINITION_CALL)
            set(&ids->kinds, item.id, names_kind(&merge->names, item.text, item.call_class));
        else if (item.type != DEFINITION_COMMUNICATOR)
            set(&ids->modules, item.id,
                names_module(&merge->names, item.text, item.build_id ? item.build_id : "",
                             item.function));
        else
            set(&ids->communicators, item.id,
                (intptr_t)communicators_view(&merge->communicators, &item.communicator));
    }
}

void rank_ids_release(struct rank_ids *ids)
{
    block_reader_release(&ids->reader);
    int_map_release(&ids->kinds);
    int_map_release(&ids->modules);
    int_map_release(&ids->communicators);
}

struct shape_meaning rank_ids_resolve(const struct shape_definition *shape, void *data)
{
    const struct rank_ids *ids = data;
    struct merge *merge = ids->merge;
    uint32_t kind = (uint32_t)get(&ids->kinds, shape->call, merge->kind_by_call[shape->call]);
    if (!kind) {
        g_autofree char *name = g_strdup_printf("Unnamed call %" PRIu32, shape->call);
        kind = names_kind(&merge->names, name, CLASS_OTHER);
    }
    enum call_class call_class;
    uint32_t module = (uint32_t)get(&ids->modules, shape->module, 0);
    uint32_t site = names_site(&merge->names, kind, module, shape->offset, &call_class);
    return (struct shape_meaning){
        .site = site,
        .kind = (uint16_t)kind,
        .call_class = (uint8_t)call_class,
        .layout = (uint8_t)shape->layout,
        .operation = shape->operation,
        .communicator =
            (const void *)get(&ids->communicators, shape->communicator, (intptr_t)&no_communicator),
    };
}
