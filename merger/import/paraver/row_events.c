/* Says what each of a row's events means, and makes series of those that are no calls. */
#include "merger/import/paraver/row_pass.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_PRV_COUNTERS = 256,
    MAX_TYPE_USES = 1 << 16, /* events of further types stay in the log, but enter no table */
};

enum use_role {
    USE_NONE,
    USE_DETAIL,
    USE_COUNTER,
    USE_NESTED_REGION,
    USE_FLAT_REGION,
    USE_VALUE,
};

static enum use_role role_of(uint32_t type, const struct foreign_type *labelled)
{
    if (paraver_type_is_counter(type))
        return USE_COUNTER;
    if (paraver_type_nests(type))
        return USE_NESTED_REGION;
    if (type >= TYPE_SAMPLED_FUNCTION && type < TYPE_AFTER_EXTRAE)
        return USE_DETAIL;
    return labelled && labelled->label_count ? USE_FLAT_REGION : USE_VALUE;
}

/* A counter's label is its name, perhaps in brackets, and then a description. */
static char *name_of(const char *label, uint32_t type, enum use_role role)
{
    bool has_brackets = role == USE_COUNTER && *label == '(';
    label += has_brackets;
    size_t length = strcspn(label, has_brackets ? ")" : role == USE_COUNTER ? " " : "");
    return length ? g_strndup(label, length) : g_strdup_printf("Type %" PRIu32, type);
}

RARE static struct type_use *add_use(struct row_pass *pass, uint32_t type)
{
    struct prv *prv = pass->prv;
    const struct foreign_type *labelled = prv_type(prv, type);
    struct type_use use = {type, role_of(type, labelled), .read_ns = -1};
    if (pass->uses.count == MAX_TYPE_USES)
        return NULL;
    if (use.role == USE_COUNTER && pass->counter_count++ >= MAX_PRV_COUNTERS)
        use.role = USE_NONE;
    g_autofree char *name = name_of(labelled ? prv->text + labelled->name : "", type, use.role);
    use.name = names_text(&prv->merge->names, name);
    use.divisor = pow(10, labelled ? labelled->precision : 0);
    int_map_get(&pass->use_by_type, type)->first = (int64_t)pass->uses.count;
    *VECTOR_ADD(pass->uses) = use;
    return &pass->uses.items[pass->uses.count - 1];
}

static uint32_t region_name(struct row_pass *pass, const struct type_use *use, uint64_t value)
{
    struct int_map_entry *known =
        int_map_get(&pass->region_names, hash_number(value, use->type) / 2);
    if (!known->second++) {
        const struct foreign_type *labelled = prv_type(pass->prv, use->type);
        const char *label = prv_value_name(pass->prv, use->type, value);
        g_autofree char *name =
            use->role == USE_NESTED_REGION ? function_in_label(label) : g_strdup(label);
        g_autofree char *type_name =
            name_of(labelled ? pass->prv->text + labelled->name : "", use->type, use->role);
        g_autofree char *stand_in = g_strdup_printf("%s %" PRIu64, type_name, value);
        known->first = names_text(&pass->prv->merge->names, *name ? name : stand_in);
    }
    return (uint32_t)known->first;
}

static void end_region(struct row_pass *pass, struct type_use *use, int64_t end_ns)
{
    struct open_region region = use->regions.items[--use->regions.count];
    int64_t length_ns = end_ns - region.begin_ns;
    row_writer_add_event(&pass->writer, SERIES_REGIONS, 0,
                         (struct event){region.begin_ns, length_ns, region.name, length_ns});
}

RARE static void refuse_nesting(struct row_pass *pass, uint32_t type)
{
    struct prv *prv = pass->prv;
    g_mutex_lock(&prv->merge->lock);
    if (!prv->error)
        fail(&prv->error,
             "%s: events of type %" PRIu32 " in rank %" PRIu32
             " nest deeper than the limit of 65,536 at %" PRId64 " ns",
             prv->path, type, pass->writer.row.rank, pass->now_ns);
    g_mutex_unlock(&prv->merge->lock);
}

static void take_region(struct row_pass *pass, struct type_use *use, uint64_t value)
{
    if (use->regions.count && (!value || use->role == USE_FLAT_REGION))
        end_region(pass, use, pass->now_ns);
    if (!value)
        return;
    if (use->regions.count == MAX_NESTING) {
        refuse_nesting(pass, use->type);
        return;
    }
    if (use->read_ns < 0)
        *VECTOR_ADD(pass->used) = (uint32_t)(use - pass->uses.items);
    use->read_ns = 0;
    *VECTOR_ADD(use->regions) = (struct open_region){region_name(pass, use, value), pass->now_ns};
}

/* A reading is the increase since the one before. One past 2^63 is a failed one. */
HOT_INLINE void take_count(struct row_pass *pass, struct type_use *use, int64_t count)
{
    if (UNLIKELY(use->read_ns < 0))
        *VECTOR_ADD(pass->used) = (uint32_t)(use - pass->uses.items);
    bool is_again = use->read_ns == pass->now_ns;
    int64_t from_ns = is_again ? pass->now_ns : pass->counted_ns;
    use->read_ns = pass->now_ns;
    pass->has_counts = true;
    if (LIKELY(count >= 0))
        row_writer_add_event(&pass->writer, SERIES_CALL_COUNTS, use->name,
                             (struct event){from_ns, pass->now_ns - from_ns,
                                            is_again ? KIND_COMPUTING : pass->kind_before, count});
}

static void take_value(struct row_pass *pass, const struct type_use *use,
                       const struct foreign_event *event)
{
    struct event value = {MIN(pass->now_ns, MAX(pass->prv->end_ns - 1, 0)), 0, use->name};
    foreign_event_to_value(event, use->divisor, &value);
    row_writer_add_event(&pass->writer, SERIES_VALUES, 0, value);
}

/* Without a length of its own, a sample stands for the time since the last. Extrae may take none
 * in MPI, so one that is outside does not stand for the calls in between. */
static void settle_sample(struct row_pass *pass)
{
    bool is_in_call = pass->call.kind && pass->call.begin_ns < pass->now_ns;
    int64_t mpi_ns = pass->mpi_ns + (is_in_call ? pass->now_ns - pass->call.begin_ns : 0);
    struct event sample = pass->sample;
    if (!sample.subject)
        sample.amount = MAX(
            pass->now_ns - pass->sampled_ns - (is_in_call ? 0 : mpi_ns - pass->sampled_mpi_ns), 0);
    sample.length_ns = MIN(sample.amount, pass->now_ns);
    sample.begin_ns = pass->now_ns - sample.length_ns;
    sample.subject = stack_take(pass, &pass->sampled, 0);
    row_writer_add_event(
        &pass->writer, pass->sample.subject ? pass->sample.subject - 1 : SERIES_ON_CPU, 0, sample);
    pass->sample = (struct event){0};
    pass->sampled_ns = pass->now_ns;
    pass->sampled_mpi_ns = mpi_ns;
    pass->has_samples = true;
}

static void take_detail(struct row_pass *pass, uint32_t type, uint64_t value)
{
    struct call_details *details = &pass->details;
    int64_t amount = (int64_t)MIN(value, MAX_PRV_TIME_NS);
    switch (type) {
    case TYPE_SENT_BYTES:
        details->sent_bytes = amount;
        break;
    case TYPE_RECEIVED_BYTES:
        details->received_bytes = amount;
        break;
    case TYPE_IS_ROOT:
        details->is_root = value != 0;
        break;
    case TYPE_COMMUNICATOR:
        details->has_communicator = true;
        details->communicator = value;
        break;
    case TYPE_CALL_COUNT:
        details->has_count = true;
        details->count = MIN(amount, INT64_C(1) << 40);
        break;
    case TYPE_LONE_SEND_BYTES:
        pass->lone_bytes = amount;
        break;
    case TYPE_LONE_SEND_TASK:
        if (value - 1 < pass->prv->tasks.count)
            *VECTOR_ADD(pass->lone_sends) = (struct transfer){
                pass->now_ns, ROLE_SEND, .peer = amount - 1, .size_bytes = pass->lone_bytes};
        break;
    case TYPE_SAMPLED_NS:
    case TYPE_SAMPLED_OFF_CPU_NS:
        if (pass->sample.subject)
            settle_sample(pass);
        pass->sample.subject = 1 + (type == TYPE_SAMPLED_NS ? SERIES_ON_CPU : SERIES_OFF_CPU);
        pass->sample.amount = amount;
        break;
    case TYPE_SUMMED_NS:
        pass->summed_ns = amount;
        break;
    case TYPE_SUMMED_COUNT:
        pass->total.count = amount;
        break;
    case TYPE_SUMMED_AMOUNT:
        pass->total.sum = amount;
        break;
    case TYPE_SUMMED_TASK:
        if (value - 1 < pass->prv->tasks.count)
            row_writer_sum_sends(&pass->writer, (uint32_t)value - 1, pass->total.count,
                                 pass->total.sum);
        break;
    default:
        if (type >= TYPE_SUMMED_CALL && type <= TYPE_LAST_SUMMED && value)
            row_take_summed_call(pass, type, value);
        if (paraver_type_is_within(type, TYPE_SAMPLED_FUNCTION, 2 * PARAVER_DEPTHS) && value)
            stack_put(&pass->sampled, type % PARAVER_DEPTHS, type >= TYPE_SAMPLED_LINE, value);
    }
}

HOT_INLINE void take_event(struct row_pass *pass, const struct foreign_event *event)
{
    uint32_t type = event->type;
    if (paraver_type_is_mpi(type)) {
        row_take_mpi_event(pass, event);
        return;
    }
    if (paraver_type_is_within(type, TYPE_CALLER, PARAVER_DEPTHS) ||
        paraver_type_is_within(type, TYPE_CALLER_LINE, PARAVER_DEPTHS)) {
        stack_put(&pass->callers, type % PARAVER_DEPTHS, type >= TYPE_CALLER_LINE, event->value);
        return;
    }
    const struct int_map_entry *known = int_map_find(&pass->use_by_type, type);
    struct type_use *use = LIKELY(known) ? &pass->uses.items[known->first] : add_use(pass, type);
    enum use_role role = use ? use->role : USE_NONE;
    if (role == USE_COUNTER)
        take_count(pass, use, (int64_t)event->value);
    else if (role == USE_DETAIL)
        take_detail(pass, type, event->value);
    else if (role == USE_VALUE)
        take_value(pass, use, event);
    else if (role != USE_NONE)
        take_region(pass, use, event->value);
}

void row_take_events(struct row_pass *pass)
{
    struct foreign_log *log = &pass->logs[FOREIGN_EVENTS];
    pass->counted_ns = pass->sampled_ns = pass->filled_ns;
    pass->sampled_mpi_ns = 0;
    while (log->record.time_ns != FOREIGN_END_NS) {
        pass->now_ns = log->record.time_ns;
        pass->kind_before = pass->call.kind && pass->counted_ns >= pass->call.begin_ns
                                ? pass->call.kind
                                : KIND_COMPUTING;
        for (; log->record.time_ns == pass->now_ns; foreign_log_advance(log)) {
            for (size_t index = 0; index < log->record.event_count; index++)
                take_event(pass, &log->record.events[index]);
        }
        row_settle_call(pass);
        if (UNLIKELY(pass->summed_ns))
            row_settle_totals(pass);
        if (UNLIKELY(pass->sampled.depth || pass->sample.subject))
            settle_sample(pass);
        pass->counted_ns = pass->has_counts ? pass->now_ns : pass->counted_ns;
        pass->has_counts = false;
        pass->details = (struct call_details){0};
        pass->callers.depth = 0;
    }
    while (pass->used.count) {
        struct type_use *use = &pass->uses.items[pass->used.items[--pass->used.count]];
        pass->trust.unpaired_regions += use->role == USE_NESTED_REGION ? use->regions.count : 0;
        while (use->regions.count)
            end_region(pass, use, pass->prv->end_ns);
        use->read_ns = -1;
    }
}
