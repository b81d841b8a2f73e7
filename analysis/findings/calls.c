/* Time inside calls that is no wait: moving data, polling, and files. */
#include "analysis/findings/review.h"
#include "analysis/profile/sites.h"
#include "analysis/waits/blamed_code.h"

#include <inttypes.h>

enum {
    MANY_CALLS = 1000, /* on each row */
};

static const struct row_facts *row_with_most(const struct review *review, size_t member_offset)
{
    const struct row_facts *most = review->rows.items;
    for (const struct row_facts *row = most; row < review->rows.items + review->rows.count; row++) {
        if (G_STRUCT_MEMBER(int64_t, row, member_offset) >
            G_STRUCT_MEMBER(int64_t, most, member_offset))
            most = row;
    }
    return most;
}

#define ROW_WITH_MOST(review, member) row_with_most(review, offsetof(struct row_facts, member))

static void add_located(struct review *review, struct finding finding, struct whereabouts where)
{
    finding.place = place_of_site(review->timeline, where.site);
    finding.rank = value_number(VALUE_ID, where.rank);
    finding.from_ns = where.from_ns;
    finding.to_ns = where.to_ns;
    review_add(review, finding);
}

static bool is_point_to_point(unsigned call_class)
{
    return call_class == CLASS_SEND || call_class == CLASS_RECEIVE || call_class == CLASS_WAIT;
}

struct traffic {
    bool *is_marked;
    int64_t busy_ns; /* without the waits */
    int64_t count;
    int64_t send_count;
    uint32_t heaviest_kind;
};

static void add_traffic(struct review *review, const struct traffic *traffic, int64_t saving_ns)
{
    const struct timeline *timeline = review->timeline;
    const char *name = timeline_kind_name(timeline, traffic->heaviest_kind);
    struct whereabouts where =
        review_locate(review, ROW_WITH_MOST(review, call_count)->row, traffic->is_marked);
    double row_count = (double)review->rows.count,
           small_count = where.small_share * (double)traffic->send_count;
    const char *each = review_duration(review, (double)traffic->busy_ns / row_count);
    struct finding finding = {"transfer", saving_ns};
    if (where.small_share >= 0.75 && small_count >= MANY_CALLS * row_count / 2) {
        finding.name = "tiny_messages";
        finding.evidence = g_strdup_printf(
            "About %.0f messages of up to 1 KiB take %s on each rank, without the waits",
            small_count, each);
        finding.advice = g_strdup("Pack what goes to the same rank into one message.");
    } else {
        finding.evidence =
            g_strdup_printf("%s and its like take %s on each rank, without the waits, in "
                            "%" PRId64 " calls in all",
                            name, each, traffic->count);
        finding.advice = g_strdup(
            traffic->send_count
                ? "Send less, or overlap it with work, and check that MPI uses the fast network."
                : "Join calls that follow each other, make them less often, or overlap them with "
                  "work.");
    }
    add_located(review, finding, where);
}

/* What an ideal network would save is split between messages and all else. */
void find_traffic(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    g_autofree int64_t *busy_ns = g_new0(int64_t, timeline->kind_count);
    g_autofree bool *marks = g_new0(bool, 2 * (size_t)timeline->kind_count);
    for (size_t at = 0; at < review->digest.waits.count; at++)
        busy_ns[timeline->sites[review->digest.waits.items[at].site].kind] -=
            review->digest.waits.items[at].time_ns;
    struct traffic both[2] = {{marks}, {marks + timeline->kind_count}};
    int64_t all_ns = 1;
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        unsigned call_class = timeline->kinds[kind].call_class;
        if (!class_is_mpi(call_class) || call_class == CLASS_FILE || call_class == CLASS_STARTUP ||
            call_class == CLASS_SHUTDOWN)
            continue;
        busy_ns[kind] = MAX(busy_ns[kind] + review->by_kind.items[kind].sum, 0);
        all_ns += busy_ns[kind];
        if (call_class == CLASS_POLL)
            continue;
        struct traffic *own = &both[is_point_to_point(call_class)];
        own->is_marked[kind] = true;
        own->busy_ns += busy_ns[kind];
        own->count += review->by_kind.items[kind].count;
        if (call_class == CLASS_SEND || strstr(timeline_kind_name(timeline, kind), "endrecv"))
            own->send_count += review->by_kind.items[kind].count;
        if (!own->heaviest_kind || busy_ns[kind] > busy_ns[own->heaviest_kind])
            own->heaviest_kind = kind;
    }
    for (int index = 0; index < 2; index++) {
        int64_t saving_ns =
            share_of(review->measured_ns - review->ideal_ns, both[index].busy_ns, all_ns);
        if (saving_ns >= review->least_saving_ns)
            add_traffic(review, &both[index], saving_ns);
    }
}

void find_unfinished_calls(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    const struct row_facts *first = NULL;
    size_t count = 0;
    for (const struct row_facts *row = review->rows.items;
         row < review->rows.items + review->rows.count; row++) {
        count += row->unfinished.site != 0;
        if (row->unfinished.site &&
            (!first || row->unfinished.begin_ns < first->unfinished.begin_ns))
            first = row;
    }
    struct call call = first ? first->unfinished : (struct call){0};
    if (!first || call.end_ns - call.begin_ns < review->least_saving_ns)
        return;
    review_add(
        review,
        (struct finding){
            "unfinished_call", call.end_ns - call.begin_ns,
            g_strdup_printf(
                "Rank %" PRIu32 " never came back from %s; %zu of %zu threads ended in a call",
                first->rank, timeline_kind_name(timeline, timeline->sites[call.site].kind), count,
                review->rows.count),
            place_of_site(timeline, (uint32_t)call.site), call.begin_ns, call.end_ns,
            g_strdup(
                "Look for a deadlock, or for a rank that died or never made the matching call."),
            .rank = value_number(VALUE_ID, first->rank)});
}

void find_polling(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    g_autofree bool *is_marked = g_new0(bool, timeline->kind_count);
    int64_t count = 0, time_ns = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        is_marked[kind] = timeline->kinds[kind].call_class == CLASS_POLL;
        count += is_marked[kind] ? review->by_kind.items[kind].count : 0;
        time_ns += is_marked[kind] ? review->by_kind.items[kind].sum : 0;
    }
    int64_t saving_ns = time_ns / (int64_t)review->rows.count;
    if (saving_ns < review->least_saving_ns || count < MANY_CALLS)
        return;
    const struct row_facts *worst = ROW_WITH_MOST(review, poll_ns);
    add_located(
        review,
        (struct finding){
            "polling", saving_ns,
            g_strdup_printf("%" PRId64
                            " tests and probes take %s in all, %s of it on rank %" PRIu32,
                            count, review_duration(review, (double)time_ns),
                            review_duration(review, (double)worst->poll_ns), worst->rank),
            .advice = g_strdup("Do more work between polls. With no work to do, use MPI_Wait, "
                               "and see `causes` for who is late.")},
        review_locate(review, worst->row, is_marked));
}

/* The C library has many spellings of each, such as __GI___libc_pwrite64. */
static bool is_file_function(struct code_function function)
{
    return function.is_system && !function.is_waiting &&
           g_regex_match_simple("(^|_)(p?(read|write)v?|f(data)?sync|sync|open(at)?|close|unlink|"
                                "rename|ftruncate|fallocate)(64)?(_nocancel)?$",
                                function.name, 0, 0);
}

struct plain_io {
    int64_t time_ns;
    int64_t heaviest_ns;
    uint32_t frame;
};

static struct plain_io plain_io_of(struct review *review, uint32_t row, struct int_map *verdicts)
{
    CLEANUP(int_map_release) struct int_map by_frame = {0};
    struct plain_io io = {0};
    samples_add_scaled(review->timeline, row, review->from_ns, review->to_ns, 1, &by_frame);
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_frame, sum));) {
        uint32_t frame = (uint32_t)int_map_key(sum),
                 node = context_of_frame(&review->contexts, frame);
        struct int_map_entry *verdict =
            int_map_get(verdicts, review->contexts.nodes.items[node].function);
        if (!verdict->first++)
            verdict->second = is_file_function(context_function(&review->contexts, node));
        if (verdict->second)
            io = (struct plain_io){io.time_ns + sum->second, MAX(io.heaviest_ns, sum->second),
                                   sum->second > io.heaviest_ns ? frame : io.frame};
    }
    return io;
}

void find_slow_io(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    CLEANUP(int_map_release) struct int_map verdicts = {0};
    const struct row_facts *worst = review->rows.items;
    struct plain_io plain = {0};
    for (const struct row_facts *row = worst; row < review->rows.items + review->rows.count;
         row++) {
        struct plain_io own = plain_io_of(review, row->row, &verdicts);
        if (own.time_ns + row->file_ns >= plain.time_ns + worst->file_ns) {
            plain = own;
            worst = row;
        }
    }
    if (plain.time_ns + worst->file_ns < review->least_saving_ns)
        return;
    bool is_plain = plain.time_ns > worst->file_ns;
    struct finding finding = {
        "slow_io", plain.time_ns + worst->file_ns,
        g_strdup_printf("Rank %" PRIu32 " spends %s on files", worst->rank,
                        review_duration(review, (double)(plain.time_ns + worst->file_ns))),
        .advice =
            g_strdup("Read and write less often, in larger pieces, and from more ranks at once."),
        .rank = value_number(VALUE_ID, worst->rank)};
    if (is_plain) {
        uint32_t node = context_of_frame(&review->contexts, plain.frame);
        finding.place = frame_caller_place(timeline, plain.frame,
                                           context_depth_of_own_code(&review->contexts, node));
        review_add(review, finding);
        return;
    }
    g_autofree bool *is_marked = g_new0(bool, timeline->kind_count);
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++)
        is_marked[kind] = review_is_file_access(timeline, kind);
    add_located(review, finding, review_locate(review, worst->row, is_marked));
}
