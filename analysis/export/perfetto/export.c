/* A process for each rank and a track for each thread, with messages as flows. */
#include "analysis/export/perfetto/packets.h"
#include "analysis/export/row_walk.h"
#include "analysis/profile/sites.h"
#include "formats/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum category {
    CATEGORY_MPI = 1,
    CATEGORY_OPENMP,
    CATEGORY_TRACER,
    CATEGORY_REGION,
    CATEGORY_SAMPLE,
    CATEGORY_STATE,
    CATEGORY_TOTAL,
};

static const char *const category_names[] = {NULL,     "MPI",    "OpenMP", "tracer",
                                             "region", "sample", "state",  "total"};

/* Each of the first two is followed by its tag, its bytes and its count. */
enum argument {
    ARGUMENT_TO = 1,
    ARGUMENT_FROM = ARGUMENT_TO + 4,
    ARGUMENT_COMMUNICATOR = ARGUMENT_FROM + 4,
    ARGUMENT_ROOT,
    ARGUMENT_TARGET,
    ARGUMENT_GIVEN_BYTES,
    ARGUMENT_TAKEN_BYTES,
    ARGUMENT_CALLS,
    ARGUMENT_AMOUNT,
    ARGUMENT_VALUE,
};

static const char *const argument_names[] = {
    NULL,      "to",           "sent_tag",       "sent_bytes",        "sent_messages",
    "from",    "received_tag", "received_bytes", "received_messages", "communicator",
    "root",    "target",       "given_bytes",    "taken_bytes",       "calls",
    "time_ns", "value",
};

struct writer {
    const struct timeline *timeline;
    struct packets packets;
    struct int_map names;   /* by series type and subject; the ids of kinds come first */
    struct int_map sources; /* by frame */
    struct int_map tracks;  /* of the row, by series type and name */
    struct timeline_row row;
    uint32_t row_index;
    uint64_t process_track;
    uint64_t thread_track;
};

static bool begin_row(void *data, const struct timeline_row *row, const ReceiptVector *posted)
{
    (void)posted;
    struct writer *writer = data;
    ByteVector *out = &writer->packets.out;
    struct timeline_rank rank = timeline_rank(writer->timeline, row->rank);
    writer->row = *row;
    writer->row_index = rank.first_row + row->thread;
    int_map_clear(&writer->tracks);
    if (!row->thread) {
        g_autofree char *name = g_strdup_printf("Rank %" PRIu32, row->rank);
        writer->process_track = packets_open_track(&writer->packets);
        size_t process = protobuf_open(out, TRACK_PROCESS);
        protobuf_number(out, PROCESS_PID, rank.first_row + 1);
        protobuf_text(out, PROCESS_NAME, name);
        if (rank.host)
            protobuf_text(out, PROCESS_LABEL, timeline_text(writer->timeline, rank.host));
        protobuf_close(out, process);
        packets_close(&writer->packets);
    }
    g_autofree char *name = g_strdup_printf("Thread %" PRIu32, row->thread);
    writer->thread_track = packets_open_track(&writer->packets);
    size_t thread = protobuf_open(out, TRACK_THREAD);
    protobuf_number(out, THREAD_PID, rank.first_row + 1);
    protobuf_number(out, THREAD_TID, writer->row_index + 1);
    protobuf_text(out, THREAD_NAME, name);
    protobuf_close(out, thread);
    packets_close(&writer->packets);
    return true;
}

static bool end_row(void *data, int64_t time_ns)
{
    (void)time_ns;
    return !((struct writer *)data)->packets.failure;
}

/* 0 where the place is unknown. */
static uint64_t source_of(struct writer *writer, int64_t frame)
{
    if (!frame)
        return 0;
    struct int_map_entry *known = int_map_get(&writer->sources, (uint64_t)frame);
    if (!known->first) {
        struct timeline_place place = frame_own_place(writer->timeline, (uint32_t)frame);
        g_autofree char *function = place_title(writer->timeline, &place);
        known->first = (int64_t)packets_intern_source(
            &writer->packets, timeline_text(writer->timeline, place.file), function, place.line);
    }
    return (uint64_t)known->first;
}

static uint64_t name_of(struct writer *writer, const struct mark *mark)
{
    struct int_map_entry *known =
        int_map_get(&writer->names, (uint64_t)mark->type << 32 | (uint32_t)mark->event.subject);
    if (!known->first) {
        g_autofree char *title = mark_title(writer->timeline, mark);
        known->first = (int64_t)(writer->timeline->kind_count + writer->names.count);
        packets_intern(&writer->packets, INTERNED_NAME, (uint64_t)known->first, title);
    }
    return (uint64_t)known->first;
}

static void open_named(struct writer *writer, int64_t time_ns, uint64_t track, enum event_type type,
                       enum category category, uint64_t name, int64_t frame)
{
    uint64_t source = source_of(writer, frame);
    packets_open_event(&writer->packets, time_ns, track, type);
    protobuf_number(&writer->packets.out, EVENT_CATEGORY, category);
    protobuf_number(&writer->packets.out, EVENT_NAME, name);
    if (source)
        protobuf_number(&writer->packets.out, EVENT_SOURCE, source);
}

/* Both ends know these, so neither has to look the other up. */
static uint64_t flow_of(int64_t sender_row, int64_t sent_ns, int64_t receiver, int64_t tag)
{
    const int64_t parts[] = {sender_row, sent_ns, receiver, tag};
    return hash_bytes(parts, sizeof parts, 0);
}

/* Of several messages, it gives their number and their sum. */
struct traffic {
    int64_t peer;
    int64_t tag;
    uint64_t size_bytes;
    int64_t count;
};

static void add_to_traffic(struct traffic *traffic, int64_t peer, int64_t tag, int64_t size_bytes)
{
    *traffic =
        (struct traffic){peer, tag, traffic->size_bytes + (uint64_t)size_bytes, traffic->count + 1};
}

static void put_traffic(struct packets *packets, enum argument first, struct traffic traffic)
{
    if (traffic.count == 1) {
        packets_add_argument(packets, first, traffic.peer);
        packets_add_argument(packets, first + 1, traffic.tag);
    }
    if (traffic.count)
        packets_add_argument(packets, first + 2, (int64_t)traffic.size_bytes);
    if (traffic.count > 1)
        packets_add_argument(packets, first + 3, traffic.count);
}

static void put_arguments(struct writer *writer, const struct walked_call *call)
{
    struct packets *packets = &writer->packets;
    struct traffic sent = {0}, given = {PEER_NONE}, taken = {PEER_NONE};
    int64_t communicator = 0;
    for (size_t at = 0; at < call->transfers.count; at++) {
        const struct transfer *transfer = &call->transfers.items[at];
        communicator = transfer->communicator;
        if (transfer->role == ROLE_SEND && transfer->peer >= 0) {
            add_to_traffic(&sent, transfer->peer, transfer->tag, transfer->size_bytes);
            protobuf_fixed64(
                &packets->out, EVENT_FLOW,
                flow_of(writer->row_index, call->begin_ns, transfer->peer, transfer->tag));
        } else if (transfer->role == ROLE_GIVE || transfer->role == ROLE_TAKE) {
            add_to_traffic(transfer->role == ROLE_GIVE ? &given : &taken, transfer->peer, 0,
                           transfer->size_bytes);
        }
    }
    for (size_t at = 0; call->summed && at < call->summed->listed.count; at++) {
        const struct total *total = &call->summed->listed.items[at];
        sent = (struct traffic){total->key, TAG_ANY, sent.size_bytes + (uint64_t)total->sum,
                                sent.count + total->count};
    }
    put_traffic(packets, ARGUMENT_TO, sent);
    if (MAX(given.peer, taken.peer) >= 0)
        packets_add_argument(packets, ARGUMENT_TARGET, MAX(given.peer, taken.peer));
    const struct collective_part *part = call->collectives.items;
    if (call->collectives.count) {
        communicator = part->communicator;
        given.size_bytes += (uint64_t)part->sent_bytes;
        taken.size_bytes += (uint64_t)part->received_bytes;
        if (part->root >= 0)
            packets_add_argument(packets, ARGUMENT_ROOT, part->root);
    }
    if (given.size_bytes)
        packets_add_argument(packets, ARGUMENT_GIVEN_BYTES, (int64_t)given.size_bytes);
    if (taken.size_bytes)
        packets_add_argument(packets, ARGUMENT_TAKEN_BYTES, (int64_t)taken.size_bytes);
    if (communicator)
        packets_add_argument(packets, ARGUMENT_COMMUNICATOR, communicator);
    if (call->count != 1)
        packets_add_argument(packets, ARGUMENT_CALLS, call->count);
}

static void put_totals(struct writer *writer, const struct walked_call *call)
{
    struct packets *packets = &writer->packets;
    const struct totals *totals = call->summed;
    for (uint32_t kind = KIND_FIRST_CALL; kind < totals->by_kind.count; kind++) {
        const struct total *total = &totals->by_kind.items[kind];
        if (!total->count && !total->sum)
            continue;
        open_named(writer, call->begin_ns, writer->thread_track, TYPE_INSTANT, CATEGORY_TOTAL,
                   kind + 1, 0);
        packets_add_argument(packets, ARGUMENT_CALLS, total->count);
        packets_add_argument(packets, ARGUMENT_AMOUNT, total->sum);
        packets_close(packets);
    }
}

static void enter_call(void *data, const struct walked_call *call)
{
    struct writer *writer = data;
    uint32_t kind = call->site.kind;
    enum call_class call_class = writer->timeline->kinds[kind].call_class;
    enum category category = timeline_kind_is_mpi(writer->timeline, kind) ? CATEGORY_MPI
                             : call_class == CLASS_OPENMP                 ? CATEGORY_OPENMP
                             : call_class == CLASS_STATE                  ? CATEGORY_STATE
                                                                          : CATEGORY_TRACER;
    open_named(writer, call->begin_ns, writer->thread_track, TYPE_SLICE_BEGIN, category, kind + 1,
               call->site.frame);
    put_arguments(writer, call);
    packets_close(&writer->packets);
    if (call->summed)
        put_totals(writer, call);
}

/* Flows end here, since a wait may begin before the send does. */
static void leave_call(void *data, const struct walked_call *call)
{
    struct writer *writer = data;
    struct traffic received = {0};
    packets_open_event(&writer->packets, call->end_ns, writer->thread_track, TYPE_SLICE_END);
    for (size_t at = 0; at < call->received->count; at++) {
        const struct receipt *receipt = &call->received->items[at];
        const struct message *message = &receipt->message;
        add_to_traffic(&received, receipt->sender_rank, message->tag, message->size_bytes);
        protobuf_fixed64(
            &writer->packets.out, EVENT_ENDING_FLOW,
            flow_of(message->sender_row, message->sent_ns, writer->row.rank, message->tag));
    }
    put_traffic(&writer->packets, ARGUMENT_FROM, received);
    packets_close(&writer->packets);
}

static void enter_span(void *data, const struct mark *span)
{
    struct writer *writer = data;
    bool is_team = span->type == SERIES_TEAMS;
    open_named(writer, span->time_ns, writer->thread_track, TYPE_SLICE_BEGIN,
               is_team ? CATEGORY_OPENMP : CATEGORY_REGION, name_of(writer, span),
               is_team ? span->event.subject : 0);
    packets_close(&writer->packets);
}

static void leave_span(void *data, const struct mark *span)
{
    struct writer *writer = data;
    packets_open_event(&writer->packets, span->end_ns, writer->thread_track, TYPE_SLICE_END);
    packets_close(&writer->packets);
}

static uint64_t track_of(struct writer *writer, const struct mark *instant)
{
    bool is_sample = mark_is_sample(instant);
    struct int_map_entry *known =
        int_map_get(&writer->tracks, is_sample ? instant->type : mark_measure(instant));
    if (known->first)
        return (uint64_t)known->first;
    ByteVector *out = &writer->packets.out;
    g_autofree char *title =
        is_sample ? g_strdup(instant->type == SERIES_ON_CPU ? "Samples" : "Samples off the CPU")
                  : mark_title(writer->timeline, instant);
    g_autofree char *name = writer->row.thread
                                ? g_strdup_printf("%s, thread %" PRIu32, title, writer->row.thread)
                                : g_strdup(title);
    known->first = (int64_t)packets_open_track(&writer->packets);
    protobuf_text(out, TRACK_NAME, name);
    protobuf_number(out, TRACK_PARENT, writer->process_track);
    if (!is_sample)
        protobuf_close(out, protobuf_open(out, TRACK_COUNTER));
    packets_close(&writer->packets);
    return (uint64_t)known->first;
}

static void take_instant(void *data, const struct mark *instant)
{
    struct writer *writer = data;
    struct packets *packets = &writer->packets;
    const struct event *event = &instant->event;
    if (instant->type == SERIES_VALUES && event->amount && isnan(event_value(event))) {
        open_named(writer, instant->time_ns, writer->thread_track, TYPE_INSTANT, CATEGORY_REGION,
                   name_of(writer, instant), 0);
        packets_add_text(packets, ARGUMENT_VALUE,
                         timeline_text(writer->timeline, (uint32_t)event->amount));
        packets_close(packets);
        return;
    }
    uint64_t track = track_of(writer, instant);
    if (mark_is_sample(instant)) {
        open_named(writer, instant->time_ns, track, TYPE_INSTANT, CATEGORY_SAMPLE,
                   name_of(writer, instant), instant->event.subject);
        packets_add_argument(packets, ARGUMENT_AMOUNT, instant->event.amount);
    } else {
        packets_open_event(packets, instant->time_ns, track, TYPE_COUNTER);
        if (instant->type == SERIES_VALUES)
            protobuf_fixed64(&packets->out, EVENT_DOUBLE_VALUE, (uint64_t)instant->event.detail);
        else
            protobuf_number(&packets->out, EVENT_COUNTER_VALUE, (uint64_t)instant->event.amount);
    }
    packets_close(packets);
}

static bool write_trace(const struct export_job *job, GError **error)
{
    static const struct row_visitor visitor = {begin_row,  end_row,    enter_call,  leave_call,
                                               enter_span, leave_span, take_instant};
    struct writer writer = {job->timeline,
                            {open(job->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)}};
    struct packets *packets = &writer.packets;
    if (packets->fd < 0)
        return fail_with_errno(error, job->path);
    packets_start(packets);
    for (size_t id = 1; id < G_N_ELEMENTS(category_names); id++)
        packets_intern(packets, INTERNED_CATEGORY, id, category_names[id]);
    for (size_t id = 1; id < G_N_ELEMENTS(argument_names); id++)
        packets_intern(packets, INTERNED_ARGUMENT, id, argument_names[id]);
    for (uint32_t kind = 0; kind < job->timeline->kind_count; kind++)
        packets_intern(packets, INTERNED_NAME, kind + 1, timeline_kind_name(job->timeline, kind));
    rows_walk(job, &visitor, &writer);
    packets_flush(packets);

    bytes_release(&packets->out);
    int_map_release(&writer.names);
    int_map_release(&writer.sources);
    int_map_release(&writer.tracks);
    if (close(packets->fd) != 0 && !packets->failure)
        packets->failure = errno;
    errno = packets->failure;
    return !errno || fail_with_errno(error, job->path);
}

static GStrv list_parts(const char *path)
{
    return g_strdupv((char *[]){(char *)path, NULL});
}

const struct exporter perfetto_exporter = {(const char *const[]){".pftrace", NULL}, list_parts,
                                           NULL, write_trace};
