#include "analysis/check/mpi/leftovers.h"

#include "analysis/check/mpi/complaint.h"
#include "analysis/table/table.h"
#include "formats/loose_ends.h"

#include <inttypes.h>

/* Whether all that it did before MPI_Finalize is known. */
static bool has_settled(const struct checker *checker, uint32_t rank)
{
    return checker_rank_has(checker, rank, RANK_SHUT_DOWN) &&
           !checker_rank_has(checker, rank, RANK_HID_CALLS);
}

static bool use_withdrawal(struct pending *pending, int64_t sender, uint32_t receiver)
{
    struct int_map_entry *count = int_map_find(&pending->withdrawn, pair_key(sender, receiver));
    return count && count->first-- > 0;
}

static void report_overflow(struct checker *checker, const struct overflow *overflow)
{
    const struct message *message = &overflow->message;
    struct spot receive = overflow->receive;
    struct spot send = checker_call_at(checker, message->sender_row, message->sent_ns).spot;
    checker->ranks[receive.rank].is_truncated = true;
    complaint_add(checker,
                  &(struct complaint){"truncated_message",
                                      SEVERITY_ERROR,
                                      {{"received here", receive}, {"sent here", send}}},
                  "%s on rank %u has room for %" PRId64 " bytes, but the message from rank %u with "
                  "tag %d has %" PRId64,
                  checker_call_name(checker, receive.site), receive.rank, overflow->offered_bytes,
                  send.rank, message->tag, message->size_bytes);
}

static bool keeps_order(const struct checker *checker, uint32_t rank)
{
    return !checker_rank_has(checker, rank, RANK_HID_CALLS) &&
           (checker->ranks[rank].record.row_count == 1 ||
            !checker_calls_may_overlap(checker, rank));
}

/* Racing threads, and sends or receives that the merger could not count, shift the pairs. */
static bool is_surely_paired(const struct checker *checker, const struct pending *pending,
                             const struct overflow *overflow)
{
    uint32_t sender = checker->rank_of_row[overflow->message.sender_row];
    uint32_t receiver = overflow->receive.rank;
    return keeps_order(checker, sender) && keeps_order(checker, receiver) &&
           !int_map_find(&pending->withdrawn, pair_key(sender, receiver)) &&
           !int_map_find(&pending->withdrawn, pair_key(PEER_ANY, receiver));
}

/* Unless it has ended the job, a wildcard may yet be found to have taken another message. */
static void check_fit(struct checker *checker, const struct message *message,
                      const struct open_part *receive)
{
    const struct checked_rank *rank = &checker->ranks[receive->spot.rank];
    if (message->size_bytes > receive->size_bytes && !rank->is_refused &&
        (receive->peer != PEER_ANY || rank->fate >= FATE_ABORTED))
        report_overflow(checker, &(struct overflow){*message, receive->spot, receive->size_bytes});
}

static int compare_by_sender(const void *left, const void *right)
{
    const struct message *one = *(void *const *)left, *other = *(void *const *)right;
    return compare_keys(
        (int64_t[][2]){{one->sender_row, other->sender_row}, {one->sent_ns, other->sent_ns}}, 2);
}

/* Sorted, so that each block of calls is read once. A send that never returned is a hang. */
static void report_unreceived(struct checker *checker, GPtrArray *unreceived)
{
    g_ptr_array_sort(unreceived, compare_by_sender);
    for (guint at = 0; at < unreceived->len; at++) {
        const struct lone_message *lone = unreceived->pdata[at];
        const struct message *message = &lone->message;
        struct found_call send = checker_call_at(checker, message->sender_row, message->sent_ns);
        if (!send.never_returned)
            complaint_add(checker,
                          &(struct complaint){
                              "unreceived_message", SEVERITY_ERROR, {{"sent here", send.spot}}},
                          "rank %u never receives the %" PRId64
                          " bytes that rank %u sends with tag %d",
                          lone->receiver, message->size_bytes, send.spot.rank, message->tag);
    }
}

static void report_lone_messages(struct checker *checker, struct pending *pending)
{
    g_autoptr(GPtrArray) unreceived = g_ptr_array_new();
    for (size_t at = 0; at < pending->lone.count; at++) {
        struct lone_message *lone = &pending->lone.items[at];
        uint32_t sender = checker->rank_of_row[lone->message.sender_row];
        if (!checker->is_whole[sender])
            continue;
        if (lone->taker != NO_TAKER)
            check_fit(checker, &lone->message, &pending->parts.items[lone->taker]);
        else if (has_settled(checker, lone->receiver) &&
                 !use_withdrawal(pending, sender, lone->receiver) &&
                 !use_withdrawal(pending, PEER_ANY, lone->receiver))
            g_ptr_array_add(unreceived, lone);
    }
    report_unreceived(checker, unreceived);
}

/* No rank is named as the sender, so all must be known to their ends. */
static void report_unsent(struct checker *checker, const struct pending *pending)
{
    for (uint32_t rank = 0; rank < checker->timeline->rank_count; rank++) {
        if (!checker->is_whole[rank] || !has_settled(checker, rank))
            return;
    }
    for (size_t at = 0; at < pending->unsent.count; at++) {
        const struct message *message = &pending->unsent.items[at];
        struct spot spot =
            checker_call_at(checker, message->receiver_row, message->received_ns - 1).spot;
        complaint_add(
            checker,
            &(struct complaint){"unmatched_message", SEVERITY_WARNING, {{"received here", spot}}},
            "rank %u receives a message with tag %d that no recorded call sends", spot.rank,
            message->tag);
    }
}

static void report_request(struct checker *checker, const struct open_part *part)
{
    g_autoptr(GString) what = g_string_new(checker_call_name(checker, part->spot.site));
    if (part->type == OPEN_SEND || part->type == OPEN_RECEIVE) {
        g_string_append_c(what, ' ');
        complaint_append_ends(what, part->type == OPEN_SEND, part->peer, part->tag);
    }
    bool is_unmatched =
        part->type == OPEN_RECEIVE && !part->is_met && checker->is_whole[part->spot.rank] &&
        checker_is_whole(checker, part->peer) && has_settled(checker, (uint32_t)part->peer);
    complaint_add(
        checker,
        &(struct complaint){"leaked_request", SEVERITY_ERROR, {{"started here", part->spot}}},
        "rank %u reaches MPI_Finalize without completing its %s%s", part->spot.rank, what->str,
        is_unmatched ? ", which no message matches" : "");
}

static void report_object(struct checker *checker, struct spot spot)
{
    static const char *const nouns[] = {
        [CLASS_OTHER] = "datatype",
        [CLASS_COMMUNICATOR] = "communicator",
        [CLASS_ONE_SIDED] = "window",
        [CLASS_FILE] = "file",
    };
    enum call_class call_class = checker_call_class(checker, spot.site);
    const char *noun = !spot.site                                              ? "handle"
                       : call_class < G_N_ELEMENTS(nouns) && nouns[call_class] ? nouns[call_class]
                                                                               : "request";
    g_autofree char *kind = g_strconcat("leaked_", noun, NULL);
    complaint_add(checker, &(struct complaint){kind, SEVERITY_WARNING, {{"created here", spot}}},
                  "rank %u never %s the %s that %s creates", spot.rank,
                  call_class == CLASS_FILE ? "closes" : "frees", noun,
                  checker_call_name(checker, spot.site));
}

void leftovers_report(struct checker *checker, struct pending *pending)
{
    for (size_t at = 0; at < pending->overflows.count; at++) {
        if (is_surely_paired(checker, pending, &pending->overflows.items[at]))
            report_overflow(checker, &pending->overflows.items[at]);
    }
    report_lone_messages(checker, pending);
    report_unsent(checker, pending);
    CLEANUP(loose_ends_release) struct loose_ends loose = {0};
    for (uint32_t rank = 0; rank < checker->timeline->rank_count; rank++) {
        if (!has_settled(checker, rank))
            continue;
        for (size_t at = pending->first_part[rank]; at < pending->first_part[rank + 1]; at++) {
            if (pending->parts.items[at].is_request)
                report_request(checker, &pending->parts.items[at]);
        }
        loose_ends_read(&loose, checker->timeline, &checker->ranks[rank].record);
        for (size_t at = 0; at < loose.objects.count; at++) {
            const struct loose_object *object = &loose.objects.items[at];
            report_object(checker,
                          checker_call_of_thread(checker, rank, object->thread, object->call).spot);
        }
    }
}
