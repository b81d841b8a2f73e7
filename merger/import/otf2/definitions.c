#include "merger/import/otf2/definitions.h"

#include "merger/import/otf2/event_file.h"

#include <inttypes.h>
#include <math.h>

/* The library dictates the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* Takes `owned`. The first definition of a reference counts. */
static OTF2_CallbackCode keep(void *data, enum defined type, uint32_t reference, void *owned)
{
    struct int_map_entry *entry =
        int_map_get(&((struct definitions *)data)->by_reference, (uint64_t)type << 32 | reference);
    if (entry->first)
        g_free(owned);
    else
        entry->first = (intptr_t)owned;
    return OTF2_CALLBACK_SUCCESS;
}

#define COPY(type, ...) g_memdup2(&(type){__VA_ARGS__}, sizeof(type))

static double scale_of(OTF2_Base base, int64_t exponent)
{
    return pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t unix_ns)
{
    struct definitions *all = data;
    all->ticks_per_second = resolution;
    all->first_tick = offset;
    all->length_ticks = length;
    all->start_unix_ns = unix_ns <= INT64_MAX ? unix_ns : 0;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *text)
{
    return keep(data, DEFINED_STRING, self, g_strdup(text));
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    struct definitions *all = data;
    for (size_t index = 0; index < ATTRIBUTE_COUNT; index++) {
        if (g_str_equal(defined_text(all, name), attribute_meanings[index].name))
            all->attributes[index] = self;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    return keep(data, DEFINED_NODE, self, COPY(OTF2_StringRef, name));
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    bool is_owned =
        type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR && creator != OTF2_UNDEFINED_LOCATION_GROUP;
    return keep(data, DEFINED_PROCESS, self,
                COPY(struct defined_process, name, node, is_owned ? creator : self));
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t event_count,
                                     OTF2_LocationGroupRef process)
{
    struct definitions *all = data;
    if (self != OTF2_UNDEFINED_LOCATION)
        *VECTOR_ADD(all->locations) =
            (struct defined_location){self, name, process, type, event_count};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line)
{
    ((struct definitions *)data)->marks_mpi_regions |= paradigm == OTF2_PARADIGM_MPI;
    return keep(data, DEFINED_REGION, self,
                COPY(struct defined_region, name, file, line, role, paradigm));
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct defined_group *group = g_malloc(sizeof *group + count * sizeof *members);
    *group = (struct defined_group){type, paradigm, flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS, count};
    for (uint32_t at = 0; at < count; at++)
        group->members[at] = members[at];
    /* Apart from the others, since EZTrace gives two groups one number. */
    return type == OTF2_GROUP_TYPE_COMM_LOCATIONS
               ? keep(data, DEFINED_PARADIGM_GROUP, paradigm, group)
               : keep(data, DEFINED_GROUP, self, group);
}

static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                              OTF2_GroupRef first, OTF2_GroupRef second,
                                              OTF2_CommRef common, OTF2_CommFlag flags)
{
    struct definitions *all = data;
    if (!defined_find(all, DEFINED_COMMUNICATOR, self))
        *VECTOR_ADD(all->communicators) = self;
    return keep(data, DEFINED_COMMUNICATOR, self,
                COPY(struct defined_communicator, name, {first, second}));
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return on_intercommunicator(data, self, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef communicator, OTF2_RmaWinFlag flags)
{
    return keep(data, DEFINED_WINDOW, self, COPY(OTF2_CommRef, communicator));
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    return keep(data, DEFINED_MEMBER, self,
                COPY(struct defined_member, name, mode, scale_of(base, exponent)));
}

static OTF2_CallbackCode on_metric(void *data, OTF2_MetricRef self, uint8_t count,
                                   const OTF2_MetricMemberRef *members,
                                   OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    struct defined_metric *metric = g_malloc(sizeof *metric + count * sizeof *members);
    metric->count = count;
    for (uint32_t at = 0; at < count; at++)
        metric->members[at] = members[at];
    return keep(data, DEFINED_METRIC, self, metric);
}

static OTF2_CallbackCode on_instance(void *data, OTF2_MetricRef self, OTF2_MetricRef metric,
                                     OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                     uint64_t scope)
{
    return keep(data, DEFINED_INSTANCE, self, COPY(OTF2_MetricRef, metric));
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    return keep(data, DEFINED_PARAMETER, self, COPY(OTF2_StringRef, name));
}

static OTF2_CallbackCode on_source(void *data, OTF2_SourceCodeLocationRef self, OTF2_StringRef file,
                                   uint32_t line)
{
    return keep(data, DEFINED_SOURCE, self, COPY(struct defined_source, file, line));
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    /* A parent that must come first cannot close a circle. */
    if (!defined_find(data, DEFINED_CONTEXT, parent))
        parent = OTF2_UNDEFINED_CALLING_CONTEXT;
    return self == OTF2_UNDEFINED_CALLING_CONTEXT
               ? OTF2_CALLBACK_SUCCESS
               : keep(data, DEFINED_CONTEXT, self,
                      COPY(struct defined_context, region, source, parent));
}

static OTF2_CallbackCode on_generator(void *data, OTF2_InterruptGeneratorRef self,
                                      OTF2_StringRef name, OTF2_InterruptGeneratorMode mode,
                                      OTF2_Base base, int64_t exponent, uint64_t period)
{
    bool counts_time = mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME;
    double amount = (double)period * scale_of(base, exponent) * (counts_time ? 1e9 : 1);
    ((struct definitions *)data)->has_generators = true;
    return keep(data, DEFINED_GENERATOR, self,
                COPY(struct defined_generator, name, counts_time, llround(fmin(amount, 1e15))));
}
/* NOLINTEND(misc-unused-parameters) */

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define LISTEN(record, function)                                                                   \
    OTF2_GlobalDefReaderCallbacks_Set##record##Callback(callbacks, function)
    LISTEN(ClockProperties, on_clock);
    LISTEN(String, on_string);
    LISTEN(Attribute, on_attribute);
    LISTEN(SystemTreeNode, on_node);
    LISTEN(LocationGroup, on_process);
    LISTEN(Location, on_location);
    LISTEN(Region, on_region);
    LISTEN(Group, on_group);
    LISTEN(Comm, on_communicator);
    LISTEN(InterComm, on_intercommunicator);
    LISTEN(RmaWin, on_window);
    LISTEN(MetricMember, on_member);
    LISTEN(MetricClass, on_metric);
    LISTEN(MetricInstance, on_instance);
    LISTEN(Parameter, on_parameter);
    LISTEN(SourceCodeLocation, on_source);
    LISTEN(CallingContext, on_context);
    LISTEN(InterruptGenerator, on_generator);
    return callbacks;
}

bool definitions_read(struct definitions *definitions, const char *path, GError **error)
{
    g_autoptr(OTF2_Reader) reader = library_open(path);
    uint64_t count = 0, read_count = 0, unused;
    if (!reader)
        return fail(error, "%s: not the anchor file of an OTF2 archive, or a damaged one", path);
    OTF2_Reader_GetChunkSize(reader, &definitions->chunk_bytes, &unused);
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &count);
    memset(definitions->attributes, 0xff, sizeof definitions->attributes);

    g_auto(GStrv) parts = archive_list_parts(path);
    const char *file = parts[ARCHIVE_DEFINITIONS];
    enum ending_state state = file_ending_of(file);
    if (state == FILE_IS_ABSENT)
        return fail_with_errno(error, file);
    if (state == FILE_IS_CUT_OFF)
        return fail(error, "%s: the archive's definitions are cut off", file);
    OTF2_GlobalDefReader *in = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = new_callbacks();
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, in, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    OTF2_Reader_ReadAllGlobalDefinitions(reader, in, &read_count);
    if (library_failure() || read_count < count)
        return fail(error, "%s: the archive's definitions are damaged after the first %" PRIu64,
                    file, read_count);
    if (!definitions->ticks_per_second || !definitions->locations.count ||
        definitions->chunk_bytes < OTF2_CHUNK_SIZE_MIN)
        return fail(error, "%s: defines no %s", file,
                    definitions->locations.count ? "clock" : "location");
    return true;
}

void definitions_release(struct definitions *definitions)
{
    struct int_map *all = &definitions->by_reference;
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(all, entry));)
        g_free((void *)entry->first);
    int_map_release(all);
    g_free(definitions->locations.items);
    g_free(definitions->communicators.items);
}
