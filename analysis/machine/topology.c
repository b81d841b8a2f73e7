#include "analysis/machine/topology.h"

#include "analysis/registry.h"
#include "formats/error.h"

static struct value keep_printable(struct table *table, const char *text)
{
    g_autofree char *printable = printable_text(text ? text : "", -1);
    return *printable ? table_keep_text(table, printable) : (struct value){VALUE_UNKNOWN};
}

static void add_part(struct table *table, const char *host, hwloc_obj_t part)
{
    char cpus[1024];
    hwloc_bitmap_list_snprintf(cpus, sizeof cpus, part->cpuset);
    uint64_t size_bytes = hwloc_obj_type_is_cache(part->type) ? part->attr->cache.size
                          : part->type == HWLOC_OBJ_MACHINE || part->type == HWLOC_OBJ_NUMANODE
                              ? part->total_memory
                              : 0;
    table_add(table, value_text(host));
    table_add(table, value_text(hwloc_obj_type_string(part->type)));
    table_add(table, value_number(VALUE_ID, part->logical_index));
    table_add(table, keep_printable(table, cpus));
    table_add(table, value_number(size_bytes ? VALUE_BYTES : VALUE_UNKNOWN, (int64_t)size_bytes));
    table_add(table, keep_printable(table, hwloc_obj_get_info_by_name(part, "CPUModel")));
    for (hwloc_obj_t child = part->memory_first_child; child; child = child->next_sibling)
        add_part(table, host, child);
    for (hwloc_obj_t child = part->first_child; child; child = child->next_sibling)
        add_part(table, host, child);
}

hwloc_topology_t topology_of_rank(const struct timeline *timeline, const struct timeline_rank *rank)
{
    const char *xml =
        rank->topology.size_bytes ? (const char *)timeline_bytes(timeline, rank->topology) : NULL;
    hwloc_topology_t topology;
    if (!xml || xml[rank->topology.size_bytes - 1] || hwloc_topology_init(&topology) != 0)
        return NULL;
    if (hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
        hwloc_topology_set_xmlbuffer(topology, xml, (int)rank->topology.size_bytes) == 0 &&
        hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

static void add_host(struct table *table, const struct timeline *timeline,
                     const struct timeline_rank *rank, hwloc_topology_t *kept)
{
    hwloc_topology_t topology = topology_of_rank(timeline, rank);
    if (!topology)
        return;
    add_part(table, timeline_text(timeline, rank->host), hwloc_get_root_obj(topology));
    /* hwloc loads its plug-ins again whenever no topology is left. */
    if (*kept)
        hwloc_topology_destroy(*kept);
    *kept = topology;
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < selection->rows->len; index++) {
        uint32_t rank = selection_row(selection, timeline, index).rank;
        g_hash_table_add(wanted, GUINT_TO_POINTER(timeline_rank(timeline, rank).host));
    }
    hwloc_topology_t kept = NULL;
    for (uint32_t index = 0; index < timeline->rank_count; index++) {
        struct timeline_rank rank = timeline_rank(timeline, index);
        if (rank.topology.size_bytes && g_hash_table_remove(wanted, GUINT_TO_POINTER(rank.host)))
            add_host(table, timeline, &rank, &kept);
    }
    if (kept)
        hwloc_topology_destroy(kept);
}

static const struct column columns[] = {
    {"host", VALUE_TEXT, "a host of the chosen ranks"},
    {"part", VALUE_TEXT, "hwloc's name for it; each is followed by those that it holds"},
    {"index", VALUE_ID, "its number among the host's parts of that kind"},
    {"cpus", VALUE_TEXT, "the CPUs that it holds or serves"},
    {"bytes", VALUE_BYTES, "the size of a cache or of memory"},
    {"model", VALUE_TEXT, "a processor's name"},
};

const struct analysis topology_analysis = {
    "topology", "The hosts' processors, caches and memory", columns, G_N_ELEMENTS(columns), fill,
};
