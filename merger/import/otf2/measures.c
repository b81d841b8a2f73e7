/* Turns metrics and parameters into counts and values, and calling contexts into samples. */
#include "merger/import/otf2/reading.h"

#include <math.h>

static uint32_t present_kind(const struct location_reading *at)
{
    return at->call.scope.nature == NATURE_CALL && at->call.scope.kind ? at->call.scope.kind
                                                                       : KIND_COMPUTING;
}

/* The row must hold an instant at its very end too. */
static void add_event(struct location_reading *at, enum series_type type, uint32_t index,
                      struct event event)
{
    at->first_ns = MIN(at->first_ns, event.begin_ns);
    at->instant_end_ns = event.length_ns ? at->instant_end_ns : event.begin_ns + 1;
    row_writer_add_event(&at->writer, type, index, event);
}

void measures_count(struct location_reading *at, const char *name, int64_t amount)
{
    add_event(at, SERIES_CALL_COUNTS, names_text(at->rank->stacks.names, name),
              (struct event){at->now_ns, 0, present_kind(at), amount});
}

/* See event_value() for `exact`. */
static void add_value(struct location_reading *at, uint32_t name, double value, int64_t exact)
{
    struct event event = {at->now_ns, 0, name, exact};
    memcpy(&event.detail, &value, sizeof value);
    add_event(at, SERIES_VALUES, 0, event);
}

static void add_number(struct location_reading *at, uint32_t name, OTF2_Type type,
                       OTF2_MetricValue value, double scale)
{
    double real = type == OTF2_TYPE_DOUBLE  ? value.floating_point
                  : type == OTF2_TYPE_INT64 ? (double)value.signed_int
                                            : (double)value.unsigned_int;
    bool needs_all_bits = type != OTF2_TYPE_DOUBLE && scale == 1 && fabs(real) >= 0x1p53;
    add_value(at, name, real * scale, needs_all_bits ? value.signed_int : 0);
}

static void add_reading(struct location_reading *at, OTF2_MetricMemberRef member, uint32_t name,
                        uint64_t value)
{
    struct int_map_entry *last = int_map_get(&at->readings, member);
    int64_t from_ns = MAX(last->second, at->first_ns);
    /* A reading just after a call's entry still counts what came before it. */
    bool is_inside = at->call.begin_ns < at->now_ns;
    add_event(at, SERIES_CALL_COUNTS, name,
              (struct event){from_ns, at->now_ns - from_ns,
                             is_inside ? present_kind(at) : KIND_COMPUTING,
                             (int64_t)(value - (uint64_t)last->first)});
    *last = (struct int_map_entry){last->stored_key, (int64_t)value, at->now_ns};
}

static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef reference, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct location_reading *at = location_at(data, tick);
    const struct definitions *definitions = at->rank->definitions;
    const OTF2_MetricRef *instance = defined_find(definitions, DEFINED_INSTANCE, reference);
    const struct defined_metric *metric =
        defined_find(definitions, DEFINED_METRIC, instance ? *instance : reference);
    for (uint32_t index = 0; metric && index < MIN(count, metric->count); index++) {
        const struct defined_member *member =
            defined_find(definitions, DEFINED_MEMBER, metric->members[index]);
        if (!member)
            continue;
        uint32_t name = stacks_text(&at->rank->stacks, member->name);
        if (member->mode == OTF2_METRIC_ACCUMULATED_START && types[index] != OTF2_TYPE_DOUBLE &&
            member->scale == 1 &&
            (types[index] == OTF2_TYPE_INT64 || values[index].signed_int >= 0))
            add_reading(at, metric->members[index], name, values[index].unsigned_int);
        else
            add_number(at, name, types[index], values[index], member->scale);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t name_of(struct location_reading *at, OTF2_ParameterRef parameter)
{
    const OTF2_StringRef *name = defined_find(at->rank->definitions, DEFINED_PARAMETER, parameter);
    return name ? stacks_text(&at->rank->stacks, *name) : 0;
}

static OTF2_CallbackCode on_text(EVENT_PARAMETERS, OTF2_ParameterRef parameter, OTF2_StringRef text)
{
    struct location_reading *at = location_at(data, tick);
    add_value(at, name_of(at, parameter), NAN, stacks_text(&at->rank->stacks, text));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_signed(EVENT_PARAMETERS, OTF2_ParameterRef parameter, int64_t value)
{
    add_number(location_at(data, tick), name_of(data, parameter), OTF2_TYPE_INT64,
               (OTF2_MetricValue){.signed_int = value}, 1);
    return OTF2_CALLBACK_SUCCESS;
}

/* False if the event is not one of the totals in a stretch that was not recorded. */
static bool take_total(struct location_reading *at, const OTF2_AttributeList *attributes,
                       int64_t count)
{
    struct rank_reading *rank = at->rank;
    int64_t amount, subject;
    if (at->call.scope.nature != NATURE_CALL || at->call.scope.kind != KIND_UNRECORDED ||
        !attribute_take(at, attributes, ATTRIBUTE_SUMMED_AMOUNT, &amount))
        return false;
    at->call.is_summed = true;
    if (attribute_take(at, attributes, ATTRIBUTE_SUMMED_CALL, &subject)) {
        struct scope call = stacks_enter(&rank->stacks, 0, (OTF2_RegionRef)subject);
        row_writer_sum_calls(&at->writer, call.kind, count, amount);
        if (call.kind && class_is_mpi(call.call_class))
            rank->trust.summed_calls += (uint64_t)count;
    } else if (attribute_take(at, attributes, ATTRIBUTE_SUMMED_RECEIVER, &subject) &&
               subject < rank->merge->rank_count) {
        row_writer_sum_sends(&at->writer, (uint32_t)subject, count, amount);
    }
    return true;
}

static OTF2_CallbackCode on_unsigned(EVENT_PARAMETERS, OTF2_ParameterRef parameter, uint64_t value)
{
    if (!take_total(data, attributes, (int64_t)MIN(value, INT64_MAX)))
        add_number(location_at(data, tick), name_of(data, parameter), OTF2_TYPE_UINT64,
                   (OTF2_MetricValue){.unsigned_int = value}, 1);
    return OTF2_CALLBACK_SUCCESS;
}

/* One that a counter caused stands for the time since the last. */
static OTF2_CallbackCode on_sample(EVENT_PARAMETERS, OTF2_CallingContextRef context,
                                   G_GNUC_UNUSED uint32_t distance,
                                   OTF2_InterruptGeneratorRef reference)
{
    struct location_reading *at = location_at(data, tick);
    struct rank_reading *rank = at->rank;
    const struct defined_generator *generator =
        defined_find(rank->definitions, DEFINED_GENERATOR, reference);
    uint32_t frame = stacks_frame(&rank->stacks, context);
    int64_t amount = generator && generator->counts_time
                         ? generator->period
                         : at->now_ns - MAX(at->sampled_ns, at->first_ns);
    attribute_take(at, attributes, ATTRIBUTE_WEIGHT, &amount);
    int64_t length_ns = MIN(amount, at->now_ns);
    bool is_off =
        generator && g_str_equal(defined_text(rank->definitions, generator->name), OFF_CPU_NAME);
    add_event(at, is_off ? SERIES_OFF_CPU : SERIES_ON_CPU, 0,
              (struct event){at->now_ns - length_ns, length_ns, frame, amount});
    if (generator && !generator->counts_time)
        add_event(at, SERIES_SAMPLED_COUNTS, stacks_text(&rank->stacks, generator->name),
                  (struct event){at->now_ns, 0, frame, generator->period});
    at->sampled_ns = at->now_ns;
    rank->has_samples = true;
    return OTF2_CALLBACK_SUCCESS;
}

void measures_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    LISTEN(callbacks, Metric, on_metric);
    LISTEN(callbacks, ParameterString, on_text);
    LISTEN(callbacks, ParameterInt, on_signed);
    LISTEN(callbacks, ParameterUnsignedInt, on_unsigned);
    LISTEN(callbacks, CallingContextSample, on_sample);
}
