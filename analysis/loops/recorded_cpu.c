#include "analysis/loops/recorded_cpu.h"

#include "analysis/machine/topology.h"

static unsigned number_of(hwloc_obj_t part, const char *name)
{
    const char *text = hwloc_obj_get_info_by_name(part, name);
    return text ? (unsigned)strtoul(text, NULL, 0) : 0;
}

static void take_core(struct recorded_cpu *cpu, hwloc_obj_t part)
{
    const char *vendor = hwloc_obj_get_info_by_name(part, "CPUVendor");
    if (number_of(part, "CPUImplementer"))
        cpu->choice =
            core_identify("", number_of(part, "CPUImplementer"), number_of(part, "CPUPart"));
    else if (vendor && *vendor)
        cpu->choice = core_identify(vendor, number_of(part, "CPUFamilyNumber"),
                                    number_of(part, "CPUModelNumber"));
    else if (part->first_child)
        take_core(cpu, part->first_child);
}

struct recorded_cpu recorded_cpu_of(const struct timeline *timeline)
{
    struct recorded_cpu cpu = {0};
    struct timeline_rank first = {0};
    unsigned rank_count = 0;
    for (uint32_t index = 0; index < timeline->rank_count && !first.topology.size_bytes; index++)
        first = timeline_rank(timeline, index);
    hwloc_topology_t topology = topology_of_rank(timeline, &first);
    for (uint32_t index = 0; topology && index < timeline->rank_count; index++)
        rank_count += timeline_rank(timeline, index).host == first.host;
    if (topology) {
        take_core(&cpu, hwloc_get_root_obj(topology));
        cpu.cores_per_rank =
            (unsigned)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) / MAX(rank_count, 1);
        hwloc_topology_destroy(topology);
    }
    if (!cpu.choice.core)
        cpu.choice = (struct core_choice){core_of_host().core, true};
    return cpu;
}
