#include "analysis/export/otf2/catalogue.h"

#include "analysis/profile/sites.h"

enum {
    USUAL_PERIOD_NS = 1000000,
};

/* Beside those of mark_measure(). */
#define CALL_KEY (1ULL << 62)
#define FUNCTION_KEY (1ULL << 63)

OTF2_StringRef catalogue_string(struct catalogue *catalogue, const char *text)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->strings, text));
    if (!number) {
        number = g_hash_table_size(catalogue->strings) + 1;
        g_hash_table_insert(catalogue->strings, g_strdup(text), GUINT_TO_POINTER(number));
        OTF2_GlobalDefWriter_WriteString(catalogue->out, number - 1, text);
    }
    return number - 1;
}

void catalogue_start(struct catalogue *catalogue, const struct selection *selection)
{
    OTF2_GlobalDefWriter *out = catalogue->out;
    int64_t start_unix_ns = catalogue->timeline->header.start_unix_ns;
    catalogue->strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    OTF2_GlobalDefWriter_WriteClockProperties(
        out, 1000000000, (uint64_t)selection->from_ns,
        (uint64_t)(selection->to_ns - selection->from_ns),
        start_unix_ns ? (uint64_t)(start_unix_ns + selection->from_ns) : OTF2_UNDEFINED_TIMESTAMP);
    OTF2_StringRef empty = catalogue_string(catalogue, "");
    OTF2_GlobalDefWriter_WriteParadigm(out, OTF2_PARADIGM_MPI, catalogue_string(catalogue, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    OTF2_GlobalDefWriter_WriteParadigm(out, OTF2_PARADIGM_OPENMP,
                                       catalogue_string(catalogue, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    for (uint32_t id = 0; id < ATTRIBUTE_COUNT; id++)
        OTF2_GlobalDefWriter_WriteAttribute(
            out, id, catalogue_string(catalogue, attribute_meanings[id].name), empty,
            attribute_meanings[id].type);
}

void catalogue_release(struct catalogue *catalogue)
{
    g_clear_pointer(&catalogue->strings, g_hash_table_unref);
    int_map_release(&catalogue->regions);
    int_map_release(&catalogue->contexts);
    int_map_release(&catalogue->sources);
    int_map_release(&catalogue->metrics);
    int_map_release(&catalogue->parameters);
    int_map_release(&catalogue->generators);
}

uint32_t number_key(struct int_map *map, uint64_t key, bool *is_new)
{
    struct int_map_entry *entry = int_map_get(map, key);
    if (is_new)
        *is_new = !entry->second;
    if (!entry->second)
        *entry = (struct int_map_entry){entry->stored_key, (int64_t)map->count - 1, true};
    return (uint32_t)entry->first;
}

/* Returns whether it is new. */
static bool add_key(struct int_map *map, uint64_t key, uint32_t *number)
{
    bool is_new;
    *number = number_key(map, key, &is_new);
    return is_new;
}

static void write_region(struct catalogue *catalogue, OTF2_RegionRef id, const char *title,
                         OTF2_RegionRole role, OTF2_Paradigm paradigm, const char *file,
                         uint32_t line)
{
    OTF2_StringRef name = catalogue_string(catalogue, title);
    OTF2_GlobalDefWriter_WriteRegion(
        catalogue->out, id, name, name, 0, role, paradigm, OTF2_REGION_FLAG_NONE,
        *file ? catalogue_string(catalogue, file) : OTF2_UNDEFINED_STRING, line, line);
}

static OTF2_RegionRole role_of_call(const char *name, enum call_class call_class)
{
    switch (call_class) {
    case CLASS_SEND:
    case CLASS_RECEIVE:
        return OTF2_REGION_ROLE_POINT2POINT;
    case CLASS_COLLECTIVE:
    case CLASS_COMMUNICATOR:
        return collective_of_mpi_name(name).role;
    case CLASS_ONE_SIDED:
        return OTF2_REGION_ROLE_RMA;
    case CLASS_FILE:
        return OTF2_REGION_ROLE_FILE_IO;
    default:
        return OTF2_REGION_ROLE_FUNCTION;
    }
}

OTF2_RegionRef catalogue_call(struct catalogue *catalogue, uint32_t kind)
{
    OTF2_RegionRef id;
    if (LIKELY(!add_key(&catalogue->regions, CALL_KEY | kind, &id)))
        return id;
    const char *name = timeline_kind_name(catalogue->timeline, kind);
    enum call_class call_class = catalogue->timeline->kinds[kind].call_class;
    if (timeline_kind_is_mpi(catalogue->timeline, kind))
        write_region(catalogue, id, name, role_of_call(name, call_class), OTF2_PARADIGM_MPI, "MPI",
                     0);
    else if (call_class == CLASS_OPENMP)
        write_region(catalogue, id, name, role_of_openmp_wait(name), OTF2_PARADIGM_OPENMP, "", 0);
    else
        write_region(catalogue, id, name, OTF2_REGION_ROLE_ARTIFICIAL,
                     call_class == CLASS_STATE ? OTF2_PARADIGM_NONE
                                               : OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                     "", 0);
    return id;
}

OTF2_RegionRef catalogue_span(struct catalogue *catalogue, const struct mark *span)
{
    OTF2_RegionRef id;
    if (!add_key(&catalogue->regions, mark_measure(span), &id))
        return id;
    const struct timeline *timeline = catalogue->timeline;
    g_autofree char *title = mark_title(timeline, span);
    if (span->type == SERIES_TEAMS) {
        struct timeline_place place = frame_own_place(timeline, (uint32_t)span->event.subject);
        write_region(catalogue, id, title, OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP,
                     timeline_text(timeline, place.file), place.line);
    } else {
        write_region(catalogue, id, title, OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, "", 0);
    }
    return id;
}

OTF2_MetricRef catalogue_metric(struct catalogue *catalogue, const struct mark *instant)
{
    OTF2_MetricRef id;
    if (!add_key(&catalogue->metrics, mark_measure(instant), &id))
        return id;
    g_autofree char *title = mark_title(catalogue->timeline, instant);
    bool is_count = mark_is_count(instant);
    OTF2_StringRef name = catalogue_string(catalogue, title);
    OTF2_GlobalDefWriter_WriteMetricMember(
        catalogue->out, id, name, 0, is_count ? OTF2_METRIC_TYPE_PAPI : OTF2_METRIC_TYPE_USER,
        is_count ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT,
        is_count ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0,
        catalogue_string(catalogue, is_count ? "#" : ""));
    OTF2_GlobalDefWriter_WriteMetricClass(catalogue->out, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
    return id;
}

OTF2_ParameterRef catalogue_parameter(struct catalogue *catalogue, const char *title,
                                      OTF2_ParameterType type)
{
    OTF2_ParameterRef id;
    OTF2_StringRef name = catalogue_string(catalogue, title);
    if (add_key(&catalogue->parameters, (uint64_t)type << 32 | name, &id))
        OTF2_GlobalDefWriter_WriteParameter(catalogue->out, id, name, type);
    return id;
}

OTF2_InterruptGeneratorRef catalogue_generator(struct catalogue *catalogue, enum series_type type)
{
    OTF2_InterruptGeneratorRef id;
    if (add_key(&catalogue->generators, type, &id))
        OTF2_GlobalDefWriter_WriteInterruptGenerator(
            catalogue->out, id,
            catalogue_string(catalogue, type == SERIES_ON_CPU ? "On the CPU" : OFF_CPU_NAME),
            OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9, USUAL_PERIOD_NS);
    return id;
}

/* The functions that it was inlined into come first. */
static struct context add_place(struct catalogue *catalogue, struct context caller, uint32_t index)
{
    const struct timeline *timeline = catalogue->timeline;
    struct timeline_place place = timeline_place(timeline, index);
    if (place.inlined_into > index)
        caller = add_place(catalogue, caller, place.inlined_into);
    const char *file = timeline_text(timeline, place.file);
    OTF2_RegionRef region;
    uint64_t names = place.function ? (uint64_t)place.function << 31 | place.file : place.module;
    if (add_key(&catalogue->regions, FUNCTION_KEY | names, &region)) {
        g_autofree char *title = place_title(timeline, &place);
        write_region(catalogue, region, title, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING,
                     file, 0);
    }
    OTF2_SourceCodeLocationRef source = OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    if (*file && add_key(&catalogue->sources, (uint64_t)place.file << 32 | place.line, &source))
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(catalogue->out, source,
                                                     catalogue_string(catalogue, file), place.line);
    OTF2_GlobalDefWriter_WriteCallingContext(catalogue->out, catalogue->context_count, region,
                                             source, caller.id);
    return (struct context){catalogue->context_count++, caller.depth + 1};
}

struct context catalogue_context(struct catalogue *catalogue, uint32_t frame)
{
    const struct int_map_entry *known = int_map_find(&catalogue->contexts, frame);
    if (known)
        return (struct context){(uint32_t)known->first, (uint32_t)known->second};
    struct timeline_frame record = timeline_frame(catalogue->timeline, frame);
    struct context context = add_place(catalogue,
                                       record.caller && record.caller < frame
                                           ? catalogue_context(catalogue, record.caller)
                                           : (struct context){OTF2_UNDEFINED_CALLING_CONTEXT},
                                       record.place);
    struct int_map_entry *added = int_map_get(&catalogue->contexts, frame);
    added->first = context.id;
    added->second = context.depth;
    return context;
}
