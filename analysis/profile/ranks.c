#include "analysis/profile/full_file.h"
#include "analysis/profile/rank_totals.h"
#include "analysis/registry.h"
#include "analysis/waits/digest.h"
#include "formats/message_tree.h"
#include "merger/workers.h"

struct rank_sums {
    bool is_chosen;
    bool is_summed;
    bool has_unseen_receives;
    int64_t waiting_ns;
    int64_t received_count;
    uint64_t received_bytes;
};

struct inboxes {
    const struct timeline *timeline;
    const struct selection *selection;
    struct rank_sums *ranks;
};

static void add_leaf(const struct inboxes *all, const struct message_node *leaf,
                     struct rank_sums *sums)
{
    int64_t from_ns = all->selection->from_ns, to_ns = all->selection->to_ns;
    if (leaf->matched_count == MESSAGES_PER_BLOCK &&
        (leaf->end_ns < from_ns || leaf->begin_ns > to_ns))
        return;
    struct message messages[MESSAGES_PER_BLOCK];
    for (size_t index = message_leaf_read(all->timeline, leaf, messages); index-- > 0;) {
        const struct message *message = &messages[index];
        if ((from_ns && message->received_ns <= from_ns) || message->received_ns > to_ns)
            continue;
        if (message->receiver_row == NO_ROW) {
            /* Another tool may have left the receive out. We record every one. */
            sums->has_unseen_receives |= all->timeline->header.origin != ORIGIN_RECORDING;
            continue;
        }
        sums->received_count++;
        sums->received_bytes += (uint64_t)message->size_bytes;
    }
}

static void add_inboxes(struct tasks *tasks, void *data)
{
    const struct inboxes *all = data;
    for (size_t rank; tasks_next(tasks, &rank);) {
        struct rank_sums sums = all->ranks[rank];
        if (!sums.is_chosen)
            continue;
        struct record_list tree = timeline_rank(all->timeline, (uint32_t)rank).message_tree;
        struct message_node leaf;
        for (uint64_t index = 0; message_leaf_at(all->timeline, tree, index, &leaf); index++)
            add_leaf(all, &leaf, &sums);
        all->ranks[rank] = sums;
    }
}

/* Returns whether all ranks kept their calls, without which a wait may lack its cause. */
static bool mark_ranks(const struct inboxes *all)
{
    bool has_all_calls = true;
    for (uint32_t index = 0, next = 0; index < all->timeline->row_count; index++) {
        struct timeline_row row = timeline_row(all->timeline, index);
        struct rank_sums *sums = &all->ranks[row.rank];
        if (next < all->selection->rows->len &&
            g_array_index(all->selection->rows, uint32_t, next) == index) {
            sums->is_chosen = true;
            next++;
        }
        sums->is_summed |= lacks_marks(&row, all->selection);
        has_all_calls &= !sums->is_summed;
    }
    return has_all_calls;
}

static bool is_startup(enum call_class call_class)
{
    return call_class == CLASS_STARTUP || call_class == CLASS_SHUTDOWN;
}

static bool add_waits(const struct inboxes *all, GError **error)
{
    CLEANUP(digest_release) struct digest digest = {0};
    if (!digest_get(&digest, all->timeline, all->selection, DIGEST_WAITS, error))
        return false;
    for (size_t index = 0; index < digest.waits.count; index++) {
        const struct wait_sum *wait = &digest.waits.items[index];
        const struct timeline *timeline = all->timeline;
        uint32_t kind =
            (uint64_t)wait->site < timeline->site_count ? timeline->sites[wait->site].kind : 0;
        enum call_class call_class = timeline->kinds[kind].call_class;
        if (wait->kind < WAIT_OPENMP_BARRIER && !is_startup(call_class) && call_class != CLASS_FILE)
            all->ranks[timeline_row(all->timeline, (uint32_t)wait->row).rank].waiting_ns +=
                wait->time_ns;
    }
    return true;
}

static void add_rank(struct table *table, const struct rank_totals *each,
                     const struct rank_sums *sums, bool has_waits)
{
    const struct timeline *timeline = each->timeline;
    int64_t mpi_ns = 0, startup_ns = 0, file_ns = 0, sent_count = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < each->totals.by_kind.count; kind++) {
        int64_t time_ns = each->totals.by_kind.items[kind].sum;
        enum call_class call_class = timeline->kinds[kind].call_class;
        mpi_ns += class_is_mpi(call_class) ? time_ns : 0;
        startup_ns += is_startup(call_class) ? time_ns : 0;
        file_ns += call_class == CLASS_FILE ? time_ns : 0;
    }
    uint64_t sent_bytes = 0;
    const struct int_map *sent = &each->totals.by_receiver;
    for (const struct int_map_entry *to = NULL; (to = int_map_next(sent, to));) {
        sent_count += to->first;
        sent_bytes += (uint64_t)to->second;
    }
    struct timeline_rank rank = timeline_rank(timeline, each->rank);
    bool is_there = !rank.is_missing;
    bool has_receives = is_there && !sums->is_summed && !sums->has_unseen_receives;
    has_waits &= has_receives;
    int64_t traffic_ns = mpi_ns - startup_ns - file_ns;
    table_add(table, value_number(VALUE_ID, each->rank));
    table_add(table, value_if(is_there, VALUE_TIME, mpi_ns));
    table_add(table, value_if(has_waits, VALUE_TIME, sums->waiting_ns));
    table_add(table, value_if(has_waits, VALUE_TIME, traffic_ns - sums->waiting_ns));
    table_add(table, value_if(is_there, VALUE_TIME, file_ns));
    table_add(table, value_if(is_there, VALUE_TIME, startup_ns));
    table_add(table, value_if(is_there, VALUE_COUNT, sent_count));
    table_add(table, value_if(is_there, VALUE_BYTES, (int64_t)sent_bytes));
    table_add(table, value_if(has_receives, VALUE_COUNT, sums->received_count));
    table_add(table, value_if(has_receives, VALUE_BYTES, (int64_t)sums->received_bytes));
    table_add(table, value_text_if_any(timeline_text(timeline, rank.host)));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    g_autofree struct rank_sums *ranks = g_new0(struct rank_sums, timeline->rank_count);
    struct inboxes all = {timeline, selection, ranks};
    bool has_waits = mark_ranks(&all);
    if (has_waits && !add_waits(&all, &table->failure))
        return;
    workers_run(timeline->rank_count, add_inboxes, &all);
    struct rank_totals each = {timeline, selection, TOTALS_CALLS | TOTALS_SENDS};
    while (rank_totals_next(&each))
        add_rank(table, &each, &ranks[each.rank], has_waits);
}

static const struct column columns[] = {
    RANK_COLUMN,
    {"mpi_s", VALUE_TIME, "its threads' time in MPI, which the next four columns share out"},
    {"waiting_s", VALUE_TIME, "until a partner arrived; `waits` says which"},
    {"transfer_s", VALUE_TIME, "moving data and MPI's own work, with nobody to wait for"},
    {"file_s", VALUE_TIME, "in MPI-IO, with its waits"},
    {"startup_s", VALUE_TIME, "in MPI_Init and MPI_Finalize, with their waits"},
    {"sent", VALUE_COUNT, "point-to-point messages whose send starts in the chosen time"},
    {"sent_bytes", VALUE_BYTES, "their size"},
    {"received", VALUE_COUNT, "those whose receive ends in the chosen time"},
    {"received_bytes", VALUE_BYTES, "their size"},
    {"host", VALUE_TEXT, "where it ran", COLUMN_FACT},
};

const struct analysis ranks_analysis = {
    "ranks", "Each rank's traffic, and its time in MPI by waiting and transfer",
    columns, G_N_ELEMENTS(columns),
    fill,
};
