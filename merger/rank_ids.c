#include "merger/rank_ids.h"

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

static void take_definition(struct rank_ids *ids, const struct definition *item,
                            struct rank_facts *facts)
{
    struct merge *merge = ids->merge;
    struct names *names = &merge->names;
    if (item->type == DEFINITION_CALL) {
        set(&ids->kinds, item->id, names_kind(names, item->text, item->call_class));
    } else if (item->type == DEFINITION_COMMUNICATOR) {
        set(&ids->communicators, item->id,
            (intptr_t)communicators_view(&merge->communicators, &item->communicator));
    } else if (item->type == DEFINITION_MODULE || item->type == DEFINITION_SCRIPT) {
        uint32_t module =
            names_module(names, item->text, item->build_id ? item->build_id : "", item->name);
        set(&ids->modules, item->id, module);
        if (facts && !item->name)
            names_count_module(names, module);
    } else if (item->type == DEFINITION_LABEL) {
        set(&ids->labels, item->id, names_shared_text(names, item->text));
    } else if (item->type == DEFINITION_COUNTER) {
        ids->counters[item->id % MAX_COUNTERS] = names_shared_text(names, item->text);
    } else if (facts) {
        rank_facts_add(facts, item);
    }
}

void rank_ids_load(struct rank_ids *ids, struct merge *merge, struct recording_file *file,
                   struct rank_facts *facts)
{
    ids->merge = merge;
    int_map_clear(&ids->kinds);
    int_map_clear(&ids->modules);
    int_map_clear(&ids->communicators);
    int_map_clear(&ids->labels);
    memset(ids->counters, 0, sizeof ids->counters);
    if (!file->header.is_spawned)
        set(&ids->communicators, WORLD_COMMUNICATOR,
            (intptr_t)communicators_world(&merge->communicators));

    struct definition item = {0};
    block_reader_start(&ids->reader, file, &file->definitions);
    while (definition_next(&ids->reader, &item))
        take_definition(ids, &item, facts);
}

void rank_ids_release(struct rank_ids *ids)
{
    block_reader_release(&ids->reader);
    int_map_release(&ids->kinds);
    int_map_release(&ids->modules);
    int_map_release(&ids->communicators);
    int_map_release(&ids->labels);
}

static uint32_t rank_ids_kind(const struct rank_ids *ids, uint32_t call)
{
    uint32_t kind = (uint32_t)get(&ids->kinds, call, ids->merge->kind_by_call[call]);
    if (kind)
        return kind;
    g_autofree char *name = g_strdup_printf("Unnamed call %" PRIu32, call);
    return names_kind(&ids->merge->names, name, CLASS_OTHER);
}

uint32_t rank_ids_frame(const struct rank_ids *ids, uint32_t caller, struct code_place place)
{
    return names_frame(&ids->merge->names, caller, (uint32_t)get(&ids->modules, place.module, 0),
                       place.offset);
}

uint32_t rank_ids_label(const struct rank_ids *ids, uint64_t label)
{
    return (uint32_t)get(&ids->labels, (uint32_t)label, 0);
}

const struct communicator_view *rank_ids_communicator(const struct rank_ids *ids, uint64_t id)
{
    return (const void *)get(&ids->communicators, id, (intptr_t)&no_communicator);
}

struct shape_meaning rank_ids_shape(const struct rank_ids *ids,
                                    const struct shape_definition *shape)
{
    uint32_t kind = rank_ids_kind(ids, shape->call), frame = 0;
    for (uint32_t index = shape->place_count; index > 0; index--)
        frame = rank_ids_frame(ids, frame, shape->places[index - 1]);
    enum call_class call_class;
    uint32_t site = names_site(&ids->merge->names, kind, frame, &call_class);
    return (struct shape_meaning){
        .site = site,
        .kind = (uint16_t)kind,
        .call_class = (uint8_t)call_class,
        .layout = (uint8_t)shape->layout,
        .operation = shape->operation,
        .communicator = rank_ids_communicator(ids, shape->communicator),
    };
}
