#include "analysis/picture/details.h"

#include "analysis/picture/stretch.h"
#include "analysis/picture/strokes.h"
#include "analysis/profile/sites.h"
#include "analysis/units.h"
#include "formats/collective_block.h"
#include "formats/message_tree.h"

#include <inttypes.h>

enum {
    MAX_LISTED = 8,
    MAX_FRAMES = 64,
};

static const struct column columns[DETAIL_COLUMNS] = {{"label", VALUE_TEXT}, {"text", VALUE_TEXT},
                                                      {"row", VALUE_ID},     {"time", VALUE_TIME},
                                                      {"file", VALUE_TEXT},  {"line", VALUE_ID}};

struct description {
    const struct timeline *timeline;
    uint32_t row_index;
    struct timeline_row row;
    struct stretch stretch;
    struct call_block block;
    struct table lines;
    size_t arrival_count;
    const struct transfer *send;
};

PRINTF_LIKE(3, 4)
static struct value *add(struct description *about, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    TABLE_ADD_ROW(&about->lines, value_text(label), table_keep_text(&about->lines, text), {0}, {0},
                  {0}, {0});
    return about->lines.values.items + about->lines.values.count - DETAIL_COLUMNS;
}

static void lead_to(struct value *line, uint32_t row, int64_t time_ns)
{
    line[DETAIL_ROW] = value_number(VALUE_ID, row);
    line[DETAIL_TIME] = value_number(VALUE_TIME, time_ns);
}

static char *peer_text(int64_t peer)
{
    if (peer >= 0)
        return g_strdup_printf("rank %" PRId64, peer);
    return g_strdup(peer == PEER_ANY         ? "any rank"
                    : peer == PEER_NONE      ? "MPI_PROC_NULL"
                    : peer == PEER_THIS_ROOT ? "this rank"
                                             : "an unknown rank");
}

static char *size_text(int64_t size_bytes)
{
    return g_format_size_full((guint64)size_bytes, G_FORMAT_SIZE_IEC_UNITS);
}

static char *transfer_text(int64_t peer, int64_t tag, int64_t size_bytes)
{
    g_autofree char *who = peer_text(peer);
    g_autofree char *size = size_text(size_bytes);
    g_autofree char *which =
        tag == TAG_ANY ? g_strdup("any tag") : g_strdup_printf("tag %" PRId64, tag);
    return g_strdup_printf("%s, %s%s%s", who, which, size_bytes < 0 ? "" : ", ",
                           size_bytes < 0 ? "" : size);
}

static void add_place_and_time(struct description *about)
{
    const struct timeline *timeline = about->timeline;
    struct timeline_rank rank = timeline_rank(timeline, about->row.rank);
    g_autofree char *thread = g_strdup_printf(", thread %" PRIu32, about->row.thread);
    add(about, "Rank", "%" PRIu32 "%s%s", about->row.rank, rank.row_count > 1 ? thread : "",
        rank.is_missing ? " (its file is missing)" : "");
    if (timeline->header.trust.clock_count > 1 && !rank.is_missing)
        add(about, "Host", "%s", timeline_text(timeline, rank.host));

    int64_t length_ns = about->stretch.end_ns - about->stretch.begin_ns;
    g_autofree char *start =
        units_format_time(about->stretch.begin_ns, length_ns / 10, about->stretch.end_ns);
    g_autofree char *length = units_format_duration(length_ns);
    bool never_returned = about->stretch.is_call && about->row.ends_in_call &&
                          about->stretch.call_number + 1 == about->row.call_count;
    add(about, "Start", "%s", start);
    add(about, "Duration", never_returned ? "at least %s: it never returned" : "%s", length);
}

static void add_stack(struct description *about, uint32_t frame, const char *label)
{
    const struct timeline *timeline = about->timeline;
    struct timeline_frame record = timeline_frame(timeline, frame);
    for (uint32_t count = 0, next = record.place; next && count < MAX_FRAMES; count++) {
        struct timeline_place place = timeline_place(timeline, next);
        const char *function = timeline_text(timeline, place.function);
        const char *site = text_or(value_of_place(&about->lines, timeline, place), "unknown code");
        struct value *line = *function && site != function
                                 ? add(about, count ? "" : label, "%s, %s", site, function)
                                 : add(about, count ? "" : label, "%s", site);
        line[DETAIL_FILE] =
            value_text_if_any(place.line ? timeline_text(timeline, place.file) : "");
        line[DETAIL_LINE] = value_if(place.line, VALUE_ID, place.line);
        if (!place.inlined_into)
            record = timeline_frame(timeline, record.caller);
        next = place.inlined_into ? place.inlined_into : record.place;
    }
}

static uint32_t add_communicator(struct description *about, int64_t id)
{
    const struct timeline *timeline = about->timeline;
    struct timeline_communicator communicator = TIMELINE_RECORD(
        timeline, struct timeline_communicator, timeline->header.communicators, (uint64_t)id);
    if (communicator.is_world)
        add(about, "Communicator", "MPI_COMM_WORLD");
    else if (id)
        add(about, "Communicator", "number %" PRId64 ", of %" PRIu32 " rank%s", id,
            communicator.size, communicator.size == 1 ? "" : "s");
    return communicator.size;
}

static void add_move(struct description *about, const struct transfer *move)
{
    g_autofree char *size = size_text(move->size_bytes);
    g_autofree char *peer = peer_text(move->peer);
    if (move->peer == PEER_NONE)
        add(about, move->role == ROLE_GIVE ? "Writes" : "Reads", "%s", size);
    else if (move->size_bytes)
        add(about, move->role == ROLE_GIVE ? "Puts to" : "Gets from", "%s, %s", peer, size);
    else
        add(about, "Target", "%s", peer);
}

static void add_fold(struct description *about)
{
    for (size_t index = 0; index < about->block.folds.count; index++) {
        const struct fold *fold = &about->block.folds.items[index];
        if ((size_t)fold->call == about->stretch.index)
            add(about, "Failed polls", "%" PRId64 " around here; their time is estimated",
                fold->count);
    }
}

static void find_receipt(struct message_walk *walk, const struct message *message)
{
    struct description *about = walk->data;
    if (message->sender_row == about->row_index && message->sent_ns == about->stretch.begin_ns &&
        (message->tag == about->send->tag || about->timeline->header.origin != ORIGIN_RECORDING))
        lead_to(about->lines.values.items + about->lines.values.count - DETAIL_COLUMNS,
                message->receiver_row, message->received_ns - 1);
}

static void lead_to_receipt(struct description *about, const struct transfer *send)
{
    int64_t sent_ns = about->stretch.begin_ns;
    about->send = send;
    if ((uint64_t)send->peer < about->timeline->rank_count)
        message_tree_walk(
            &(struct message_walk){about->timeline, sent_ns, sent_ns, NULL, find_receipt, about},
            (uint32_t)send->peer);
}

static void add_transfers(struct description *about)
{
    static const char *const labels[] = {
        [ROLE_SEND] = "Sends to",
        [ROLE_RECEIVE] = "Expects from",
        [ROLE_PROBE] = "Looks for",
        [ROLE_FOUND] = "Found",
    };
    bool is_first = true;
    for (size_t index = 0; index < about->block.transfers.count; index++) {
        const struct transfer *transfer = &about->block.transfers.items[index];
        if ((size_t)transfer->call != about->stretch.index)
            continue;
        if (is_first)
            add_communicator(about, transfer->communicator);
        is_first = false;
        g_autofree char *text =
            transfer_text(transfer->peer, transfer->tag,
                          transfer->role == ROLE_PROBE ? -1 : transfer->size_bytes);
        if (transfer->role == ROLE_GIVE || transfer->role == ROLE_TAKE)
            add_move(about, transfer);
        else if ((uint64_t)transfer->role < G_N_ELEMENTS(labels))
            add(about, labels[transfer->role], "%s", text);
        else if (transfer->role == ROLE_FAILED)
            add(about, "Result", "an error");
        if (transfer->role == ROLE_SEND)
            lead_to_receipt(about, transfer);
    }
}

static void add_partners(struct description *about, const struct collective_part *part,
                         uint32_t size)
{
    struct collective whole;
    if (!collective_find(about->timeline, (uint32_t)part->communicator, (uint64_t)part->ordinal,
                         &whole))
        return;
    g_autofree char *spread = units_format_duration(whole.arrival_spread_ns);
    if (whole.kind == KIND_UNRECORDED)
        add(about, "Unmatched", "the ranks made different calls");
    else if (whole.arrived_count != size)
        add(about, "Unmatched", "%" PRId64 " of %" PRIu32 " ranks arrived", whole.arrived_count,
            size);
    else
        lead_to(add(about, "Last to arrive", "rank %" PRIu32 ", %s after the first",
                    timeline_row(about->timeline, (uint32_t)whole.last_row).rank, spread),
                (uint32_t)whole.last_row, whole.first_begin_ns + whole.arrival_spread_ns);
}

static void add_collective(struct description *about)
{
    static const char *const operations[OPERATION_COUNT] = {
        NULL,         "the program's own", "MPI_MAX",     "MPI_MIN",   "MPI_SUM",  "MPI_PROD",
        "MPI_LAND",   "MPI_BAND",          "MPI_LOR",     "MPI_BOR",   "MPI_LXOR", "MPI_BXOR",
        "MPI_MAXLOC", "MPI_MINLOC",        "MPI_REPLACE", "MPI_NO_OP",
    };
    for (size_t index = 0; index < about->block.collectives.count; index++) {
        const struct collective_part *part = &about->block.collectives.items[index];
        if ((size_t)part->call != about->stretch.index)
            continue;
        uint32_t size = add_communicator(about, part->communicator);
        g_autofree char *root = peer_text(part->root);
        g_autofree char *sent = size_text(part->sent_bytes);
        g_autofree char *received = size_text(part->received_bytes);
        if (part->root != PEER_NONE)
            add(about, "Root", "%s", root);
        if (part->operation > OPERATION_NONE && part->operation < OPERATION_COUNT)
            add(about, "Operation", "%s", operations[part->operation]);
        if (part->sent_bytes || part->received_bytes)
            add(about, "Data", "gives %s, gets %s", sent, received);
        add_partners(about, part, size);
    }
}

static void add_completion(struct description *about, const struct completion *completion)
{
    static const char *const labels[] = {"Completes", "Cancelled", "Frees", "Waits for"};
    const struct timeline *timeline = about->timeline;
    struct timeline_row row =
        timeline_row(timeline, about->row_index - about->row.thread + (uint32_t)completion->thread);
    struct call_block_entry entry =
        row_block_entry(timeline, &row, (uint64_t)completion->opening_call / CALLS_PER_BLOCK);
    CLEANUP(call_block_release) struct call_block block = {0};
    call_block_read(&block, timeline, &entry, PART_CALLS | PART_TRANSFERS);
    size_t opening = (size_t)completion->opening_call % CALLS_PER_BLOCK;
    if (opening >= block.calls.count)
        return;

    size_t listed_count = 0;
    g_autoptr(GString) text = g_string_new(
        timeline_kind_name(timeline, timeline->sites[block.calls.items[opening].site].kind));
    for (size_t index = 0; index < block.transfers.count; index++) {
        const struct transfer *transfer = &block.transfers.items[index];
        if ((size_t)transfer->call != opening || transfer->role > ROLE_RECEIVE || listed_count++)
            continue;
        g_autofree char *partner = transfer_text(transfer->peer, transfer->tag, -1);
        g_string_append_printf(text, " %s %s", transfer->role == ROLE_SEND ? "to" : "from",
                               partner);
    }
    lead_to(add(about, labels[completion->outcome & 3], "%s", text->str),
            about->row_index - about->row.thread + (uint32_t)completion->thread,
            block.calls.items[opening].begin_ns);
}

static void add_completions(struct description *about)
{
    size_t count = 0;
    for (size_t index = 0; index < about->block.completions.count; index++) {
        const struct completion *completion = &about->block.completions.items[index];
        if ((size_t)completion->call == about->stretch.index && count++ < MAX_LISTED)
            add_completion(about, completion);
    }
    if (count > MAX_LISTED)
        add(about, "Requests", "%zu in all", count);
}

static void add_arrival(struct message_walk *walk, const struct message *message)
{
    struct description *about = walk->data;
    if (message->receiver_row != about->row_index ||
        message->received_ns != about->stretch.end_ns || about->arrival_count++ >= MAX_LISTED)
        return;
    g_autofree char *text = transfer_text(timeline_row(about->timeline, message->sender_row).rank,
                                          message->tag, message->size_bytes);
    lead_to(add(about, "Received from", "%s", text), message->sender_row, message->sent_ns);
}

static void add_arrivals(struct description *about)
{
    int64_t end_ns = about->stretch.end_ns;
    message_tree_walk(
        &(struct message_walk){about->timeline, end_ns, end_ns, NULL, add_arrival, about},
        about->row.rank);
    if (about->arrival_count > MAX_LISTED)
        add(about, "Messages", "%zu in all", about->arrival_count);
}

static struct description description_of(const struct timeline *timeline, uint32_t row)
{
    return (struct description){timeline, row, timeline_row(timeline, row),
                                .lines = TABLE_OF(columns)};
}

struct details details_query(const struct timeline *timeline, uint32_t row, int64_t time_ns)
{
    struct description about = description_of(timeline, row);
    time_ns = CLAMP(time_ns, 0, timeline->header.duration_ns - 1);
    about.stretch = stretch_at(timeline, &about.row, time_ns, &about.block, PART_ALL_DETAILS);
    add_place_and_time(&about);
    if (about.stretch.is_call) {
        add_fold(&about);
        add_transfers(&about);
        add_collective(&about);
        add_arrivals(&about);
        add_completions(&about);
        add_stack(&about, timeline->sites[about.block.calls.items[about.stretch.index].site].frame,
                  "Called at");
    } else {
        add_stack(&about, frame_sampled_at(timeline, &about.row, time_ns), "Sampled at");
    }
    call_block_release(&about.block);
    return (struct details){about.stretch.kind, about.stretch.begin_ns, about.stretch.end_ns,
                            about.lines};
}

static void add_wait(const struct logged_wait *wait, void *data)
{
    struct description *about = data;
    g_autofree char *length = units_format_duration(wait->length_ns);
    if (wait->cause_row < 0 || wait->cause_row >= about->timeline->row_count) {
        add(about, wait_kind_title(wait->kind), "%s", length);
        return;
    }
    g_autofree char *who = row_label(about->timeline, (uint32_t)wait->cause_row);
    lead_to(add(about, wait_kind_title(wait->kind), "waits %s for rank %s", length, who),
            (uint32_t)wait->cause_row, wait->begin_ns + wait->length_ns - 1);
}

struct details details_of_wait(const struct timeline *timeline, const struct wait_log *log,
                               uint32_t row, int64_t begin_ns, int64_t end_ns)
{
    struct description about = description_of(timeline, row);
    wait_log_visit(log, (struct wait_range){row, 1, begin_ns, end_ns}, add_wait, &about);
    return (struct details){.lines = about.lines};
}

void details_release(struct details *details)
{
    table_release(&details->lines);
}
