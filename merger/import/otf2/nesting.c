/* Turns entries and exits into a row's regions, teams and calls. */
#include "merger/import/otf2/reading.h"

static uint32_t top_frame(const struct location_reading *at)
{
    return at->stack.count ? at->stack.items[at->stack.count - 1].scope.frame : 0;
}

/* Without samples, the regions say which function had the time. */
HOT_INLINE void charge_time(struct location_reading *at)
{
    int64_t length_ns = at->now_ns - at->charged_ns;
    if (at->stack.count && length_ns && !at->is_paused && !at->rank->definitions->has_generators)
        row_writer_add_event(&at->writer, SERIES_ON_CPU, 0,
                             (struct event){at->charged_ns, length_ns, top_frame(at), length_ns});
    at->charged_ns = at->now_ns;
}

static void begin_call(struct location_reading *at, struct scope scope, int64_t count)
{
    at->call =
        (struct open_call){scope, at->stack.count, false, at->now_ns, 0, count, NEXT_ORDINAL};
}

OTF2_CallbackCode nesting_end_call(struct location_reading *at)
{
    at->call.end_ns = at->now_ns;
    at->is_ready = at->rank->takes_turns && at->operations.count;
    if (at->is_ready)
        return OTF2_CALLBACK_INTERRUPT;
    traffic_take_call(at);
    return OTF2_CALLBACK_SUCCESS;
}

/* A thread that runs a task in a barrier does not wait meanwhile. */
void nesting_interrupt_wait(struct location_reading *at)
{
    if (at->call.scope.nature != NATURE_OPENMP_WAIT)
        return;
    at->waited_ns += at->now_ns - at->call.begin_ns;
    if (at->call.count || at->now_ns > at->call.begin_ns)
        nesting_end_call(at);
    at->call.scope.nature = NATURE_REGION;
}

/* Something that is shown like a call, from `begin_ns` until now. */
static void add_stretch(struct location_reading *at, const char *name, enum call_class call_class,
                        int64_t begin_ns)
{
    begin_ns = MAX(begin_ns, at->writer.row.end_ns);
    if (begin_ns >= at->now_ns || at->call.scope.nature != NATURE_REGION)
        return;
    begin_call(at, stacks_call(&at->rank->stacks, name, call_class), 1);
    at->call.begin_ns = begin_ns;
    nesting_end_call(at);
}

static OTF2_CallbackCode enter(struct location_reading *at, OTF2_RegionRef region,
                               struct scope scope, int64_t count)
{
    struct rank_reading *rank = at->rank;
    if (UNLIKELY(at->stack.count == MAX_NESTING)) {
        rank->is_too_deep = true;
        return OTF2_CALLBACK_INTERRUPT;
    }
    charge_time(at);
    nesting_interrupt_wait(at);
    if (UNLIKELY(scope.nature == NATURE_TEAM) && at->thread && at->team_count && !at->stack.count)
        add_stretch(at, OPENMP_IDLE_NAME, CLASS_OPENMP, at->team_end_ns);
    /* A row has one call at a time. */
    if (UNLIKELY(at->call.scope.nature == NATURE_CALL) && scope.nature != NATURE_TEAM)
        scope.nature = NATURE_REGION;
    *VECTOR_ADD(at->stack) = (struct level){region, scope, at->now_ns, at->waited_ns};
    if (scope.nature == NATURE_CALL || scope.nature == NATURE_OPENMP_WAIT)
        begin_call(at, scope, count);
    return OTF2_CALLBACK_SUCCESS;
}

static void add_span(struct location_reading *at, const struct level *level)
{
    int64_t length_ns = at->now_ns - level->begin_ns;
    struct event event = {level->begin_ns, length_ns, level->scope.text, length_ns};
    if (level->scope.nature == NATURE_REGION) {
        row_writer_add_event(&at->writer, SERIES_REGIONS, 0, event);
        return;
    }
    event.subject = level->scope.frame;
    event.detail = at->team_count++;
    at->team_end_ns = at->now_ns;
    row_writer_add_event(&at->writer, SERIES_TEAMS, 0, event);
    event.amount = MAX(length_ns - (at->waited_ns - level->waited_ns), 0);
    row_writer_add_event(&at->writer, SERIES_TEAM_WORK, 0, event);
}

/* Regions need not end in the order in which they began. */
static OTF2_CallbackCode leave(struct location_reading *at, OTF2_RegionRef region)
{
    size_t depth = at->stack.count;
    while (depth && at->stack.items[depth - 1].region != region)
        depth--;
    if (UNLIKELY(!depth)) {
        at->rank->trust.unpaired_regions++;
        return OTF2_CALLBACK_SUCCESS;
    }
    charge_time(at);
    nesting_interrupt_wait(at);
    struct level level = at->stack.items[depth - 1];
    if (UNLIKELY(depth <= --at->stack.count))
        memmove(at->stack.items + depth - 1, at->stack.items + depth,
                (at->stack.count + 1 - depth) * sizeof level);
    if (level.scope.nature == NATURE_CALL)
        return nesting_end_call(at);
    if (level.scope.nature != NATURE_OPENMP_WAIT)
        add_span(at, &level);
    at->call.depth -= depth < at->call.depth;
    const struct level *top = at->stack.count ? &at->stack.items[at->stack.count - 1] : NULL;
    if (top && top->scope.nature == NATURE_OPENMP_WAIT && at->call.scope.nature == NATURE_REGION)
        begin_call(at, top->scope, 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    struct location_reading *at = location_at(data, tick);
    int64_t count = 1, site;
    bool is_folded = false;
    struct stacks *stacks = &at->rank->stacks;
    struct scope scope = stacks_enter(stacks, top_frame(at), region);
    if (OTF2_AttributeList_GetNumberOfElements(attributes)) {
        is_folded = attribute_take(at, attributes, ATTRIBUTE_CALLS, &count);
        if (attribute_take(at, attributes, ATTRIBUTE_SITE, &site))
            scope.site = stacks_enter(stacks, stacks_frame(stacks, (uint32_t)site), region).site;
    }
    OTF2_CallbackCode code = enter(at, region, scope, count);
    at->call.is_folded |= is_folded && at->call.depth == at->stack.count;
    return code;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    return leave(location_at(data, tick), region);
}

static struct defined_context context_of(const struct location_reading *at,
                                         OTF2_CallingContextRef reference)
{
    const struct defined_context *context =
        defined_find(at->rank->definitions, DEFINED_CONTEXT, reference);
    return context ? *context
                   : (struct defined_context){OTF2_UNDEFINED_REGION,
                                              .parent = OTF2_UNDEFINED_CALLING_CONTEXT};
}

static OTF2_CallbackCode on_enter_context(EVENT_PARAMETERS, OTF2_CallingContextRef reference,
                                          G_GNUC_UNUSED uint32_t distance)
{
    struct location_reading *at = location_at(data, tick);
    struct defined_context context = context_of(at, reference);
    struct stacks *stacks = &at->rank->stacks;
    return enter(at, context.region,
                 stacks_enter(stacks, stacks_frame(stacks, context.parent), context.region), 1);
}

static OTF2_CallbackCode on_leave_context(EVENT_PARAMETERS, OTF2_CallingContextRef reference)
{
    return leave(location_at(data, tick), context_of(data, reference).region);
}

static OTF2_CallbackCode on_measurement(EVENT_PARAMETERS, OTF2_MeasurementMode mode)
{
    struct location_reading *at = location_at(data, tick);
    charge_time(at);
    if (!at->is_paused)
        at->paused_ns = at->now_ns;
    else if (mode == OTF2_MEASUREMENT_ON)
        add_stretch(at, PAUSE_NAME, CLASS_PAUSE, at->paused_ns);
    at->is_paused = mode != OTF2_MEASUREMENT_ON;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(EVENT_PARAMETERS, OTF2_StringRef name,
                                          G_GNUC_UNUSED uint32_t count,
                                          G_GNUC_UNUSED const OTF2_StringRef *arguments)
{
    location_at(data, tick)->rank->program = name;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, G_GNUC_UNUSED int64_t status)
{
    location_at(data, tick);
    return OTF2_CALLBACK_SUCCESS;
}

void nesting_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    LISTEN(callbacks, Enter, on_enter);
    LISTEN(callbacks, Leave, on_leave);
    LISTEN(callbacks, CallingContextEnter, on_enter_context);
    LISTEN(callbacks, CallingContextLeave, on_leave_context);
    LISTEN(callbacks, MeasurementOnOff, on_measurement);
    LISTEN(callbacks, ProgramBegin, on_program_begin);
    LISTEN(callbacks, ProgramEnd, on_program_end);
}

void nesting_finish(struct location_reading *at)
{
    if (at->is_paused)
        add_stretch(at, PAUSE_NAME, CLASS_PAUSE, at->paused_ns);
    at->writer.row.ends_in_call = at->call.scope.nature == NATURE_CALL;
    at->rank->trust.calls_in_progress += at->writer.row.ends_in_call;
    while (at->stack.count) {
        leave(at, at->stack.items[at->stack.count - 1].region);
        if (at->is_ready)
            traffic_take_call(at);
    }
}
