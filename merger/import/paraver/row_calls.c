/* Makes each row's calls. Between MPI's, a state in which it does not run is shown like a call. */
#include "merger/endpoints.h"
#include "merger/import/mpi_names.h"
#include "merger/import/paraver/row_pass.h"
#include "merger/rank_facts.h"
#include "merger/time_sort.h"
#include "merger/workers.h"

#include <inttypes.h>

enum {
    NAMED_STATES = 256,
    LONE_MESSAGE = NAMED_STATES + 1, /* holds a message that is sent outside any call */
    OPENMP_IDLE,
    MAX_POSTED_RECEIVES = 1 << 16,
};

struct making {
    struct prv *prv;
    const struct timeline *store;
};

/* A zero-length call still takes a nanosecond. */
static inline void add_call(struct row_pass *pass, uint32_t site, uint32_t kind, int64_t begin_ns,
                            int64_t end_ns)
{
    begin_ns = MAX(begin_ns, pass->writer.row.end_ns);
    pass->filled_ns = MAX(end_ns, begin_ns + 1);
    row_writer_add_call(&pass->writer, site, kind, begin_ns, pass->filled_ns);
}

RARE static uint32_t kind_of_state(struct prv *prv, uint64_t state)
{
    const char *label = prv_state_name(prv, state);
    label = *label || state >= STATE_COUNT ? label : paraver_states[state].name;
    g_autofree char *name = state == OPENMP_IDLE         ? g_strdup(OPENMP_IDLE_NAME)
                            : state == LONE_MESSAGE      ? g_strdup("Message")
                            : state == NAMED_STATES      ? g_strdup("Other states")
                            : state == STATE_NOT_TRACING ? g_strdup(PAUSE_NAME)
                            : *label                     ? g_strconcat("State: ", label, NULL)
                                                         : g_strdup_printf("State %" PRIu64, state);
    bool is_openmp =
        state == OPENMP_IDLE ||
        ((state == STATE_SYNCHRONIZING || state == STATE_FORKING) && prv_type(prv, TYPE_PARALLEL));
    return names_kind(&prv->merge->names, name,
                      is_openmp                    ? CLASS_OPENMP
                      : state == STATE_NOT_TRACING ? CLASS_PAUSE
                                                   : CLASS_STATE);
}

static void add_state(struct row_pass *pass, uint64_t state, int64_t begin_ns, int64_t end_ns)
{
    if (state == STATE_IDLE && pass->writer.row.thread && prv_type(pass->prv, TYPE_PARALLEL))
        state = OPENMP_IDLE;
    struct int_map_entry *known = int_map_get(&pass->known_states, state);
    if (!known->first) {
        enum call_class unused;
        known->first = kind_of_state(pass->prv, state);
        known->second = names_site(&pass->prv->merge->names, (uint32_t)known->first, 0, &unused);
    }
    add_call(pass, (uint32_t)known->second, (uint32_t)known->first, begin_ns, end_ns);
}

/* Time that two states share counts once. */
static inline void leave_state(struct row_pass *pass)
{
    struct foreign_log *log = &pass->logs[FOREIGN_STATES];
    int64_t begin_ns = MAX(log->record.time_ns, pass->useful_until_ns);
    int64_t length_ns = log->record.end_ns - begin_ns;
    if (log->record.state == STATE_RUNNING && length_ns > 0) {
        row_writer_add_event(&pass->writer, SERIES_USEFUL, 0,
                             (struct event){begin_ns, length_ns, 0, length_ns});
        pass->useful_until_ns = log->record.end_ns;
    }
    foreign_log_advance(log);
}

static void fill_states(struct row_pass *pass, int64_t until_ns)
{
    const struct foreign_record *state = &pass->logs[FOREIGN_STATES].record;
    while (state->time_ns != FOREIGN_END_NS && pass->filled_ns < until_ns) {
        if (state->end_ns <= MAX(pass->filled_ns, state->time_ns)) {
            leave_state(pass);
            continue;
        }
        bool is_gap = state->time_ns > pass->filled_ns;
        int64_t end_ns = MIN(is_gap ? state->time_ns : state->end_ns, until_ns);
        if (is_gap || state->state != STATE_RUNNING)
            add_state(pass, is_gap ? STATE_IDLE : MIN(state->state, NAMED_STATES), pass->filled_ns,
                      end_ns);
        pass->filled_ns = end_ns;
    }
}

static inline void add_send(struct row_pass *pass)
{
    struct foreign_log *log = &pass->logs[FOREIGN_SENDS];
    const struct foreign_message *message = &log->record.message;
    row_writer_add_transfer(&pass->writer,
                            (struct transfer){row_writer_last_call(&pass->writer), ROLE_SEND, 0,
                                              pass->prv->merge->rows[message->receiver_row].rank,
                                              message->tag, message->size_bytes});
    foreign_log_advance(log);
}

static void hold_message(struct row_pass *pass, int64_t sent_ns)
{
    fill_states(pass, sent_ns);
    if (sent_ns >= pass->writer.row.end_ns)
        add_state(pass, LONE_MESSAGE, sent_ns, sent_ns);
}

/* Until it is added, a lone send has its time in place of its call. */
static void add_lone_sends(struct row_pass *pass, int64_t until_ns, bool is_in_call)
{
    size_t count = 0;
    for (; count < pass->lone_sends.count && pass->lone_sends.items[count].call < until_ns;
         count++) {
        struct transfer send = pass->lone_sends.items[count];
        if (!is_in_call)
            hold_message(pass, send.call);
        send.call = row_writer_last_call(&pass->writer);
        row_writer_add_transfer(&pass->writer, send);
    }
    pass->trust.unmatched_messages += count;
    memmove(pass->lone_sends.items, pass->lone_sends.items + count,
            (pass->lone_sends.count -= count) * sizeof *pass->lone_sends.items);
}

static inline void fill_until(struct row_pass *pass, int64_t until_ns)
{
    const struct foreign_record *send = &pass->logs[FOREIGN_SENDS].record;
    while (UNLIKELY(send->time_ns != FOREIGN_END_NS && send->message.logical_send_ns < until_ns)) {
        hold_message(pass, send->message.logical_send_ns);
        add_send(pass);
    }
    if (UNLIKELY(pass->lone_sends.count))
        add_lone_sends(pass, until_ns, false);
    fill_states(pass, until_ns);
}

/* Extrae posts an immediate receive at the end of its call, and a timeline at the start. */
static void take_receives(struct row_pass *pass, int64_t until_ns)
{
    struct foreign_log *log = &pass->logs[FOREIGN_RECEIVES];
    for (; log->record.time_ns <= until_ns; foreign_log_advance(log)) {
        const struct foreign_message *message = &log->record.message;
        int64_t posted_ns = message->logical_receive_ns;
        struct int_map_entry *call = int_map_find(&pass->posted_by_end, (uint64_t)posted_ns);
        if (call) {
            posted_ns = call->first;
            int_map_remove(&pass->posted_by_end, call);
        }
        message_writer_add(&pass->messages,
                           (struct message){message->sender_row, message->receiver_row,
                                            message->logical_send_ns, posted_ns,
                                            message->physical_receive_ns, message->size_bytes,
                                            (int32_t)message->tag});
        pass->trust.matched_messages++;
        pass->trust.backward_messages += message->physical_receive_ns < message->logical_send_ns;
    }
}

static uint32_t communicator_of(const struct row_pass *pass, const struct call_details *details)
{
    const struct int_map_entry *known = int_map_find(
        &pass->prv->communicators,
        prv_communicator_key(pass->application,
                             details->has_communicator ? &details->communicator : NULL));
    return known ? (uint32_t)known->first : 0;
}

static void add_collective(struct row_pass *pass, const struct open_call *call)
{
    struct row_writer *writer = &pass->writer;
    uint32_t communicator = communicator_of(pass, &call->details);
    int64_t ordinal = int_map_get(&pass->ordinals, communicator)->first++;
    *VECTOR_ADD(writer->block.collectives) = (struct collective_part){
        .call = row_writer_last_call(writer),
        .communicator = communicator,
        .ordinal = ordinal,
        .root = call->details.is_root ? (int64_t)writer->row.rank : PEER_UNKNOWN,
        .sent_bytes = call->details.sent_bytes,
        .received_bytes = call->details.received_bytes,
    };
    uint32_t size = communicators_size(&pass->prv->merge->communicators, communicator);
    if (size > 1)
        arrival_put(&pass->arrivals, communicator, (uint64_t)ordinal, call->kind,
                    writer->row.thread,
                    writer->block.calls.items[row_writer_last_call(writer)].begin_ns);
    pass->trust.matched_collectives += size == 1;
    pass->trust.unmatched_collectives += size == 0;
}

void row_settle_call(struct row_pass *pass)
{
    if (!pass->call.kind || pass->call.site)
        return;
    pass->call.site = stack_take(pass, &pass->callers, pass->call.kind);
    pass->call.details = pass->details;
    pass->details = (struct call_details){0};
}

static void end_call(struct row_pass *pass, int64_t end_ns)
{
    struct open_call *call = &pass->call;
    row_settle_call(pass);
    fill_until(pass, call->begin_ns);
    add_call(pass, call->site, call->kind, call->begin_ns, end_ns);
    pass->mpi_ns += end_ns - call->begin_ns;
    if (UNLIKELY(call->details.has_count)) {
        row_writer_add_fold(&pass->writer, call->kind, call->details.count);
        pass->trust.folded_polls += (uint64_t)call->details.count;
    }
    const struct foreign_record *send = &pass->logs[FOREIGN_SENDS].record;
    while (send->time_ns != FOREIGN_END_NS &&
           (send->message.logical_send_ns < end_ns ||
            (send->message.logical_send_ns == end_ns && send->time_ns <= end_ns)))
        add_send(pass);
    if (UNLIKELY(pass->lone_sends.count))
        add_lone_sends(pass, end_ns, true);
    if (call->call_class == CLASS_COLLECTIVE)
        add_collective(pass, call);
    if (call->is_immediate_receive) {
        if (UNLIKELY(pass->posted_by_end.count == MAX_POSTED_RECEIVES))
            int_map_clear(&pass->posted_by_end);
        int_map_get(&pass->posted_by_end, (uint64_t)end_ns)->first = call->begin_ns;
    } else if (pass->logs[FOREIGN_RECEIVES].record.time_ns <= end_ns) {
        take_receives(pass, end_ns);
    }
    call->kind = 0;
}

/* The .pcf's name for it comes before Extrae's number. */
RARE static void learn_call(struct prv *prv, const struct foreign_event *event,
                            struct int_map_entry *known)
{
    const char *label = prv_value_name(prv, event->type, event->value);
    struct paraver_call call = paraver_call_numbered(event->type, event->value);
    g_autofree char *name = *label      ? g_strdup(label)
                            : call.name ? g_strconcat("MPI_", call.name, NULL)
                                        : g_strdup_printf("MPI call %" PRIu64, event->value);
    enum call_class call_class = class_of_mpi_name(name);
    call_class = call_class != CLASS_OTHER ? call_class : call.call_class;
    call = paraver_call_named(name, call_class);
    known->first = names_kind(&prv->merge->names, name, call_class);
    known->second = call_class * 2 + (call.name && call.state == STATE_IMMEDIATE_RECEIVE);
    g_mutex_lock(&prv->merge->lock);
    prv->calls[known->first] = (struct foreign_call){event->type, event->value};
    g_mutex_unlock(&prv->merge->lock);
}

static inline const struct int_map_entry *know_call(struct row_pass *pass,
                                                    const struct foreign_event *event)
{
    uint64_t key = MIN(event->value, UINT64_MAX >> 4) << 3 | (event->type - TYPE_POINT_TO_POINT);
    struct int_map_entry *known = int_map_get(&pass->known_calls, key);
    if (UNLIKELY(!known->first))
        learn_call(pass->prv, event, known);
    return known;
}

void row_take_summed_call(struct row_pass *pass, uint32_t type, uint64_t value)
{
    struct foreign_event entry = {TYPE_POINT_TO_POINT + type - TYPE_SUMMED_CALL, false, value};
    row_writer_sum_calls(&pass->writer, (uint32_t)know_call(pass, &entry)->first, pass->total.count,
                         pass->total.sum);
    pass->trust.summed_calls += (uint64_t)pass->total.count;
}

void row_settle_totals(struct row_pass *pass)
{
    if (!pass->call.kind) {
        fill_until(pass, pass->now_ns);
        add_call(pass, 0, KIND_UNRECORDED, pass->now_ns,
                 MIN(pass->now_ns + pass->summed_ns, pass->prv->end_ns));
        row_writer_sum_up(&pass->writer);
    }
    pass->summed_ns = 0;
}

void row_take_mpi_event(struct row_pass *pass, const struct foreign_event *event)
{
    if (pass->call.kind)
        end_call(pass, pass->now_ns);
    /* The trace was cut during a collective, which later members are still to enter. */
    else if (UNLIKELY(!pass->has_entered && !event->value && event->type == TYPE_COLLECTIVE))
        int_map_get(&pass->ordinals, communicator_of(pass, &(struct call_details){0}))->first++;
    pass->has_entered = true;
    if (!event->value)
        return;
    const struct int_map_entry *known = know_call(pass, event);
    pass->call = (struct open_call){(uint32_t)known->first, 0, known->second % 2,
                                    (enum call_class)(known->second / 2), pass->now_ns};
}

static void finish_row(struct row_pass *pass, uint32_t index, int64_t begin_ns)
{
    struct merge *merge = pass->prv->merge;
    struct timeline_row *row = &pass->writer.row;
    int64_t end_ns = pass->prv->end_ns;
    row->ends_in_call = pass->call.kind != 0;
    pass->trust.calls_in_progress += row->ends_in_call;
    if (row->ends_in_call)
        end_call(pass, end_ns);
    fill_until(pass, FOREIGN_END_NS);
    take_receives(pass, MAX_PRV_TIME_NS);
    row_writer_finish(&pass->writer);
    row->end_ns = MAX(pass->filled_ns, pass->now_ns);
    row->begin_ns = MIN(row->call_count ? MIN(row->begin_ns, begin_ns) : begin_ns, row->end_ns);
    row->work_end_ns = MAX(end_ns, row->end_ns);
    /* Workers read its rank meanwhile, so that is left alone. */
    size_t start = offsetof(struct timeline_row, thread);
    memcpy((char *)&merge->rows[index] + start, (char *)row + start, sizeof *row - start);
    names_count_calls(&merge->names, &pass->writer.totals);
}

static void make_row(struct row_pass *pass, uint32_t rank, uint32_t thread)
{
    uint32_t index = pass->prv->first_rows.items[rank] + thread;
    for (enum foreign_stream stream = 0; stream < FOREIGN_STREAMS; stream++)
        foreign_log_start(&pass->logs[stream], pass->store, pass->prv->rows[index].logs[stream],
                          stream, 0);
    int64_t begin_ns =
        MIN(pass->logs[FOREIGN_STATES].record.time_ns, pass->logs[FOREIGN_EVENTS].record.time_ns);
    row_writer_start(&pass->writer, pass->prv->merge->out, rank, thread);
    pass->filled_ns = pass->now_ns = begin_ns == FOREIGN_END_NS ? 0 : begin_ns;
    pass->useful_until_ns = pass->mpi_ns = 0;
    pass->has_entered = false;
    row_take_events(pass);
    finish_row(pass, index, begin_ns);
    int_map_clear(&pass->posted_by_end);
}

static void make_rank(struct row_pass *pass, uint32_t rank)
{
    struct prv *prv = pass->prv;
    struct timeline_rank *record = &prv->merge->ranks[rank].record;
    while (pass->application + 1 < prv->applications.count &&
           prv->first_ranks.items[pass->application + 1] <= rank)
        pass->application++;
    pass->arrivals.source = rank;
    pass->has_samples = false;
    for (uint32_t thread = 0; thread < record->row_count; thread++)
        make_row(pass, rank, thread);
    outbox_flush(&pass->arrivals);
    int_map_clear(&pass->ordinals);
    record->message_tree = message_writer_finish(&pass->messages);
    uint32_t node = prv->tasks.items[rank].node;
    record->host = node ? prv->nodes.items[node - 1].name : 0;
    if (pass->has_samples) {
        CLEANUP(rank_facts_release) struct rank_facts facts = {0};
        rank_facts_put(&facts, FACT_OF_RANK, "sampler", "from the trace");
        rank_facts_write(&facts, prv->merge, rank);
    }
}

static void release_pass(struct row_pass *pass)
{
    struct int_map *maps[] = {&pass->ordinals,     &pass->posted_by_end, &pass->known_calls,
                              &pass->known_states, &pass->use_by_type,   &pass->region_names,
                              &pass->known_stacks};
    for (size_t index = 0; index < G_N_ELEMENTS(maps); index++)
        int_map_release(maps[index]);
    for (size_t stream = 0; stream < FOREIGN_STREAMS; stream++)
        g_free(pass->logs[stream].events.items);
    for (size_t index = 0; index < pass->uses.count; index++)
        g_free(pass->uses.items[index].regions.items);
    g_free(pass->uses.items);
    g_free(pass->used.items);
    g_free(pass->lone_sends.items);
    row_writer_release(&pass->writer);
    message_writer_release(&pass->messages);
    outbox_release(&pass->arrivals);
}

static void make_ranks(struct tasks *tasks, void *data)
{
    const struct making *making = data;
    struct merge *merge = making->prv->merge;
    CLEANUP(release_pass)
    struct row_pass pass = {making->prv, making->store, .messages.file = merge->out,
                            .arrivals.shuffle = merge->arrivals};
    for (size_t rank; tasks_next(tasks, &rank) && !append_file_has_failed(merge->out);
         progress_advance(&merge->progress, 1))
        make_rank(&pass, (uint32_t)rank);
    merge_add_trust(merge, &pass.trust);
}

bool prv_make_rows(struct prv *prv, GError **error)
{
    struct merge *merge = prv->merge;
    g_autoptr(Timeline) store = logs_open(merge->out, merge->out_fd, merge->path, error);
    if (!store)
        return false;
    progress_begin(&merge->progress, "finding calls", merge->rank_count);
    workers_run(merge->rank_count, make_ranks, &(struct making){prv, store});
    if (!prv->error)
        return timeline_check(store, error);
    g_propagate_error(error, g_steal_pointer(&prv->error));
    return false;
}
