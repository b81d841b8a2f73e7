#include "formats/collective_block.h"
#include "merger/folder.h"
#include "tests/support/random_run.h"
#include "tests/support/test.h"

#include <glib/gstdio.h>

#define SCRATCH_RUN(name, ranks)                                                                   \
    CLEANUP(scratch_run_release) struct scratch_run name = scratch_run_new(ranks, 0)
#define SEND(run, from, to, at_ns, ...)                                                            \
    TAPE_ADD((run).ranks[from], TAPE_SEND, at_ns, (at_ns) + 5, to, __VA_ARGS__)
#define RECV(run, to, from, done_ns, ...)                                                          \
    TAPE_ADD((run).ranks[to], TAPE_RECV, (done_ns)-5, done_ns, from, __VA_ARGS__)
#define IRECV(run, to, from, at_ns, ...)                                                           \
    TAPE_ADD((run).ranks[to], TAPE_IRECV, at_ns, (at_ns) + 5, from, __VA_ARGS__)
#define WAIT(run, rank, done_ns, ...)                                                              \
    TAPE_ADD((run).ranks[rank], TAPE_WAIT, (done_ns)-5, done_ns, .completion_count = 1,            \
             .completions = &(struct tape_completion){__VA_ARGS__})

static void check_message(const struct timeline *timeline, uint32_t receiver, guint index,
                          uint32_t sender_row, int64_t sent_ns, int64_t received_ns)
{
    g_autoptr(GArray) messages = messages_to(timeline, receiver);
    g_assert_cmpuint(index, <, messages->len);
    struct message message = g_array_index(messages, struct message, index);
    g_assert_cmpuint(message.sender_row, ==, sender_row);
    g_assert_cmpint(message.sent_ns, ==, sent_ns);
    g_assert_cmpint(message.received_ns, ==, received_ns);
}

static void check_counts(const struct timeline *timeline, uint64_t matched, uint64_t unmatched,
                         uint64_t uncertain)
{
    g_assert_cmpuint(timeline->header.trust.matched_messages, ==, matched);
    g_assert_cmpuint(timeline->header.trust.unmatched_messages, ==, unmatched);
    g_assert_cmpuint(timeline->header.trust.uncertain_messages, ==, uncertain);
}

static void test_tags_overtake_but_equal_tags_keep_their_order(void)
{
    SCRATCH_RUN(run, 2);
    SEND(run, 0, 1, 100, .tag = 7);
    SEND(run, 0, 1, 200, .tag = 7);
    SEND(run, 0, 1, 300, .tag = 8);
    RECV(run, 1, 0, 400, .tag = 8);
    RECV(run, 1, 0, 500, .tag = 7);
    RECV(run, 1, 0, 600, .tag = 7);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 1, 0, 0, 300, 400);
    check_message(timeline, 1, 1, 0, 100, 500);
    check_message(timeline, 1, 2, 0, 200, 600);
    check_counts(timeline, 3, 0, 0);
}

static void test_a_wildcard_posted_first_takes_the_first_message(void)
{
    SCRATCH_RUN(run, 2);
    SEND(run, 0, 1, 100, .tag = 7);
    SEND(run, 0, 1, 200, .tag = 7);
    uint64_t wildcard = IRECV(run, 1, PEER_ANY, 20, .tag = TAG_ANY);
    RECV(run, 1, 0, 300, .tag = 7);
    WAIT(run, 1, 400, wildcard, .has_result = true, .peer = 0, .tag = 7);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 1, 0, 0, 100, 400);
    check_message(timeline, 1, 1, 0, 200, 300);
}

static void test_cancelled_receives_take_nothing_and_freed_ones_take_theirs(void)
{
    SCRATCH_RUN(run, 2);
    SEND(run, 0, 1, 100, .tag = 1);
    SEND(run, 0, 1, 200, .tag = 1);
    SEND(run, 0, PEER_NONE, 250, .tag = 1);
    uint64_t cancelled = IRECV(run, 1, 0, 20, .tag = 1), freed = IRECV(run, 1, 0, 30, .tag = 1);
    WAIT(run, 1, 50, cancelled, .token = TOKEN_CANCELLED);
    WAIT(run, 1, 60, freed, .token = TOKEN_FREED);
    RECV(run, 1, PEER_NONE, 70, .tag = 1);
    RECV(run, 1, 0, 300, .tag = 1);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 1, 0, 0, 100, 100);
    check_message(timeline, 1, 1, 0, 200, 300);
    check_counts(timeline, 2, 0, 0);
}

static void test_a_receive_open_for_the_whole_run_keeps_its_place(void)
{
    enum {
        LATER = 100000
    };
    SCRATCH_RUN(run, 2);
    uint64_t first = IRECV(run, 1, 0, 20, .tag = 1);
    IRECV(run, 1, 0, 30, .tag = 99);
    SEND(run, 0, 1, 50, .tag = 1);
    for (int64_t index = 1; index <= LATER; index++) {
        SEND(run, 0, 1, 100 * index, .tag = 1);
        RECV(run, 1, 0, 100 * index + 50, .tag = 1);
    }
    WAIT(run, 1, 100 * LATER + 500, first);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 1, 0, 0, 50, 100 * LATER + 500);
    check_message(timeline, 1, LATER, 0, 100 * LATER, 100 * LATER + 50);
    check_counts(timeline, LATER + 1, 0, 0);
}

static void test_another_thread_may_complete_a_request(void)
{
    SCRATCH_RUN(run, 2);
    SEND(run, 1, 0, 200, .tag = 1);
    SEND(run, 1, 0, 100, .tag = 1, .thread = 1);
    uint64_t request = IRECV(run, 0, 1, 20, .tag = 1, .thread = 1);
    WAIT(run, 0, 300, request, .thread = 1);
    RECV(run, 0, 1, 400, .tag = 1);
    const struct timeline *timeline = scratch_run_merge(&run);
    g_assert_cmpuint(timeline->row_count, ==, 4);
    check_message(timeline, 0, 0, 3, 100, 300);
    check_message(timeline, 0, 1, 2, 200, 400);
}

static void test_peers_are_translated_and_communicators_kept_apart(void)
{
    SCRATCH_RUN(run, 3);
    /* Number 2 holds ranks 2 and 0, in that order. Number 3 joins {0, 1} with {2}. */
    tape_define_communicator(run.ranks[2], (struct communicator_definition){2, 77, 2, 0});
    tape_define_communicator(run.ranks[0], (struct communicator_definition){2, 77, 2, 1});
    tape_define_communicator(run.ranks[0], (struct communicator_definition){3, 88, 2, 0, 1});
    tape_define_communicator(run.ranks[1], (struct communicator_definition){2, 88, 2, 1, 1});
    tape_define_communicator(run.ranks[2], (struct communicator_definition){3, 88, 1, 0, 2, true});
    SEND(run, 0, 2, 100, .communicator = 0);
    SEND(run, 0, 0, 200, .communicator = 2);
    SEND(run, 1, 0, 300, .communicator = 2);
    RECV(run, 2, 1, 400, .communicator = 3);
    RECV(run, 2, 1, 500, .communicator = 2);
    RECV(run, 2, 0, 600, .communicator = 0);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 2, 0, 1, 300, 400);
    check_message(timeline, 2, 1, 0, 200, 500);
    check_message(timeline, 2, 2, 0, 100, 600);
}

static void test_a_missing_rank_leaves_its_messages_unmatched(void)
{
    SCRATCH_RUN(run, 3);
    SEND(run, 0, 1, 100, .tag = 1);
    SEND(run, 0, 2, 200, .tag = 1);
    RECV(run, 2, 1, 300, .tag = 1);
    RECV(run, 2, 0, 400, .tag = 1);
    scratch_run_close_tapes(&run);
    g_autofree char *path = rank_file_path(run.folder, 1);
    g_remove(path);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 2, 1, 0, 200, 400);
    check_counts(timeline, 1, 2, 0);
    g_assert_cmpuint(timeline->header.trust.missing_ranks, ==, 1);
    g_assert_false(timeline->header.source.is_complete);
}

static void check_matching_resumes_after_a_loss_on(uint32_t rank)
{
    SCRATCH_RUN(run, 2);
    uint64_t lost_at = 0;
    for (int64_t index = 1; index <= 9; index++) {
        SEND(run, 0, 1, 100 * index, .tag = 1);
        RECV(run, 1, 0, 100 * index + 5, .tag = 1);
        if (index == 3)
            lost_at = tape_flush(run.ranks[rank], 0);
        if (index == 6)
            tape_flush(run.ranks[rank], 0);
    }
    scratch_run_close_tapes(&run);
    scratch_run_spoil(&run, rank ? "rank-1.tape" : "rank-0.tape", lost_at + 100);
    const struct timeline *timeline = scratch_run_merge(&run);
    check_message(timeline, 1, 2, 0, 300, 305);
    check_message(timeline, 1, 6, 0, 700, 705);
    check_message(timeline, 1, 8, 0, 900, 905);
    g_assert_cmpuint(timeline->header.trust.unmatched_messages, ==, 3);
    g_assert_cmpuint(timeline->header.trust.uncertain_messages, >=, 3);
    g_assert_cmpuint(timeline->header.trust.damaged_blocks, ==, 1);
}

static void test_matching_resumes_after_lost_sends(void)
{
    check_matching_resumes_after_a_loss_on(0);
}

static void test_matching_resumes_after_lost_receives(void)
{
    check_matching_resumes_after_a_loss_on(1);
}

static void test_collectives_match_by_their_order(void)
{
    SCRATCH_RUN(run, 3);
    for (int64_t rank = 0; rank < 3; rank++) {
        TAPE_ADD(run.ranks[rank], TAPE_BARRIER, rank == 1 ? 170 : 100 + rank, 200);
        TAPE_ADD(run.ranks[rank], rank ? TAPE_ALLREDUCE : TAPE_BARRIER, 300, 400);
    }
    TAPE_ADD(run.ranks[0], TAPE_BARRIER, 500, 600);
    const struct timeline *timeline = scratch_run_merge(&run);
    struct collective found;
    g_assert_true(collective_find(timeline, WORLD_COMMUNICATOR, 0, &found));
    g_assert_cmpint(found.first_begin_ns, ==, 100);
    g_assert_cmpint(found.arrival_spread_ns, ==, 70);
    g_assert_cmpint(found.last_row, ==, 1);
    g_assert_false(collective_find(timeline, WORLD_COMMUNICATOR, 3, &found));
    g_assert_cmpuint(timeline->header.trust.matched_collectives, ==, 1);
    g_assert_cmpuint(timeline->header.trust.unmatched_collectives, ==, 2);
}

static void test_random_runs_match_as_they_were_made(void)
{
    static const uint32_t rank_counts[] = {1, 2, 7, 70};
    for (uint32_t seed = 0; seed < G_N_ELEMENTS(rank_counts); seed++) {
        CLEANUP(random_run_release)
        struct random_run run = random_run_new(seed, rank_counts[seed], 80000, 3);
        const struct timeline *timeline = run.scratch.timeline;
        for (uint32_t rank = 0; rank < rank_counts[seed]; rank++) {
            g_autoptr(GArray) found = messages_to(timeline, rank);
            g_autoptr(GArray) made = g_array_new(false, false, sizeof(struct message));
            for (guint index = 0; index < run.messages->len; index++) {
                if (g_array_index(run.messages, struct message, index).receiver_row == rank)
                    g_array_append_val(made, g_array_index(run.messages, struct message, index));
            }
            g_assert_cmpmem(found->data, found->len * sizeof(struct message), made->data,
                            made->len * sizeof(struct message));
        }
        check_counts(timeline, run.messages->len, 0, 0);
        g_assert_cmpuint(timeline->header.trust.matched_collectives, ==, run.collective_count);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(tags_overtake_but_equal_tags_keep_their_order);
    ADD_TEST(a_wildcard_posted_first_takes_the_first_message);
    ADD_TEST(cancelled_receives_take_nothing_and_freed_ones_take_theirs);
    ADD_TEST(a_receive_open_for_the_whole_run_keeps_its_place);
    ADD_TEST(another_thread_may_complete_a_request);
    ADD_TEST(peers_are_translated_and_communicators_kept_apart);
    ADD_TEST(a_missing_rank_leaves_its_messages_unmatched);
    ADD_TEST(matching_resumes_after_lost_sends);
    ADD_TEST(matching_resumes_after_lost_receives);
    ADD_TEST(collectives_match_by_their_order);
    ADD_TEST(random_runs_match_as_they_were_made);
    return g_test_run();
}
