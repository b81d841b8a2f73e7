/* Waits and replays of runs whose every time is known. */
#include "analysis/registry.h"
#include "analysis/waits/digest.h"
#include "analysis/waits/open_set.h"
#include "analysis/waits/prediction.h"
#include "analysis/waits/row_chunks.h"
#include "analysis/waits/time_queue.h"
#include "analysis/waits/wait_log.h"
#include "formats/file_io.h"
#include "formats/totals.h"
#include "merger/folder.h"
#include "tests/support/random_run.h"
#include "tests/support/test.h"

#include <glib/gstdio.h>
#include <sys/mman.h>

#define SCRATCH_RUN(name, ranks)                                                                   \
    CLEANUP(scratch_run_release) struct scratch_run name = scratch_run_new(ranks, 0)
#define CALL(run, rank, ...) TAPE_ADD((run).ranks[rank], __VA_ARGS__)

static const struct timeline *finish(struct scratch_run *run, int64_t end_ns)
{
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        CALL(*run, rank, TAPE_FINALIZE, end_ns, end_ns + 10);
    return scratch_run_merge(run);
}

static struct digest digest_of(const struct timeline *timeline, int64_t from_ns, int64_t to_ns)
{
    struct digest digest = {0};
    g_assert_true(digest_get(&digest, timeline, &(struct selection){from_ns, to_ns}, ~0U, NULL));
    return digest;
}

#define WHOLE_DIGEST(name, timeline)                                                               \
    CLEANUP(digest_release) struct digest name = digest_of(timeline, 0, INT64_MAX)

static struct wait_sum waits_of(const struct digest *digest, int64_t row, enum wait_kind kind)
{
    struct wait_sum sum = {0};
    for (size_t at = 0; at < digest->waits.count; at++) {
        const struct wait_sum *one = &digest->waits.items[at];
        if (one->row == row && one->kind == kind)
            sum = (struct wait_sum){.cause_rank = one->cause_rank,
                                    .time_ns = sum.time_ns + one->time_ns,
                                    .wrong_order_ns = sum.wrong_order_ns + one->wrong_order_ns};
    }
    return sum;
}

static int64_t path_ns(const struct digest *digest, int64_t row)
{
    int64_t sum_ns = 0;
    for (size_t at = 0; at < digest->path.count; at++)
        sum_ns += digest->path.items[at].row == row ? digest->path.items[at].time_ns : 0;
    return sum_ns;
}

static struct delay delays_of(const struct digest *digest, int64_t row)
{
    struct delay sum = {0};
    for (size_t at = 0; at < digest->delays.count; at++) {
        const struct delay *one = &digest->delays.items[at];
        sum.direct_ns += one->row == row ? one->direct_ns : 0;
        sum.indirect_ns += one->row == row ? one->indirect_ns : 0;
    }
    return sum;
}

static int64_t predicted_end_ns(const struct timeline *timeline, struct what_if_text text,
                                uint32_t row)
{
    struct what_if what_if;
    CLEANUP(selection_release) struct selection all = {0};
    g_autofree struct sweep_result *result = g_new0(struct sweep_result, 1);
    g_assert_true(selection_parse(&all, &(struct selection_text){0}, timeline, NULL) &&
                  what_if_parse(&what_if, &text, NULL) &&
                  what_if_run(&what_if, timeline, &all, (struct sweep_listener){0}, result, NULL));
    g_autofree int64_t *ends_ns = result->predicted_ends_ns;
    return ends_ns[row];
}

/* Rank 0 is 400 late. Rank 1 passes that on, with 100 of its own. */
static const struct timeline *make_chain(struct scratch_run *run)
{
    CALL(*run, 0, TAPE_SEND, 510, 520, 1, .size_bytes = 1000);
    CALL(*run, 1, TAPE_RECV, 110, 540, 0, .size_bytes = 1000);
    CALL(*run, 1, TAPE_SEND, 1510, 1520, 2, .size_bytes = 1000);
    CALL(*run, 2, TAPE_RECV, 1010, 1540, 1, .size_bytes = 1000);
    CALL(*run, 0, TAPE_FIRST_PLAIN, 599, 600);
    CALL(*run, 1, TAPE_FIRST_PLAIN, 1599, 1600);
    CALL(*run, 2, TAPE_FINALIZE, 2000, 2010);
    return scratch_run_merge(run);
}

static void test_a_chain_is_followed_to_its_start(void)
{
    SCRATCH_RUN(run, 3);
    WHOLE_DIGEST(digest, make_chain(&run));
    g_assert_cmpint(waits_of(&digest, 1, WAIT_LATE_SENDER).time_ns, ==, 400);
    g_assert_cmpint(waits_of(&digest, 2, WAIT_LATE_SENDER).time_ns, ==, 500);
    g_assert_cmpint(waits_of(&digest, 2, WAIT_LATE_SENDER).cause_rank, ==, 1);
    g_assert_cmpint(delays_of(&digest, 0).direct_ns, ==, 400);
    g_assert_cmpint(delays_of(&digest, 0).indirect_ns, ==, 400);
    g_assert_cmpint(delays_of(&digest, 1).direct_ns, ==, 100);
    g_assert_cmpint(path_ns(&digest, 0), ==, 500);
    g_assert_cmpint(path_ns(&digest, 1), ==, 1000);
    g_assert_cmpint(path_ns(&digest, 2), ==, 490);

    CLEANUP(digest_release) struct digest part = digest_of(run.timeline, 300, 1200);
    g_assert_cmpint(waits_of(&part, 1, WAIT_LATE_SENDER).time_ns, ==, 210);
    g_assert_cmpint(waits_of(&part, 2, WAIT_LATE_SENDER).time_ns, ==, 190);
    g_assert_cmpint(path_ns(&part, 0), ==, 210);
    g_assert_cmpint(path_ns(&part, 1), ==, 690);
}

static void test_a_chain_is_replayed_as_by_hand(void)
{
    SCRATCH_RUN(run, 3);
    const struct timeline *timeline = make_chain(&run);
    g_assert_cmpint(predicted_end_ns(timeline, (struct what_if_text){"ideal"}, 2), ==,
                    510 + 970 + 460);
    g_assert_cmpint(predicted_end_ns(timeline, (struct what_if_text){"1us,0.5GB/s"}, 2), ==,
                    510 + 3000 + 970 + 3000 + 460);
    g_assert_cmpint(predicted_end_ns(timeline, (struct what_if_text){.faster = "2"}, 2), ==,
                    10 + 250 + 30 + 485 + 30 + 230);
}

static void test_only_a_large_message_waits_on_an_ideal_network(void)
{
    for (uint64_t size_bytes = 32768; size_bytes <= 32769; size_bytes++) {
        SCRATCH_RUN(run, 2);
        CALL(run, 0, TAPE_SEND, 100, 950, 1, .size_bytes = size_bytes);
        CALL(run, 1, TAPE_RECV, 900, 960, 0, .size_bytes = size_bytes);
        WHOLE_DIGEST(digest, finish(&run, 1000));
        g_assert_cmpint(waits_of(&digest, 0, WAIT_LATE_RECEIVER).time_ns, ==, 800);
        g_assert_cmpint(predicted_end_ns(run.timeline, (struct what_if_text){0}, 0), ==,
                        (size_bytes == 32768 ? 100 : 900) + 50);
    }
}

static void test_a_wait_counts_from_the_range_on_however_long_ago_its_send_began(void)
{
    SCRATCH_RUN(run, 2);
    CALL(run, 0, TAPE_SEND, 100, 950, 1);
    CALL(run, 1, TAPE_RECV, 900, 960, 0);
    CLEANUP(digest_release) struct digest digest = digest_of(finish(&run, 1000), 300, 1000);
    g_assert_cmpint(waits_of(&digest, 0, WAIT_LATE_RECEIVER).time_ns, ==, 600);
}

static void test_the_others_wait_for_the_last_to_finish_and_not_for_the_missing(void)
{
    SCRATCH_RUN(run, 3);
    for (int64_t rank = 0; rank < 2; rank++) {
        CALL(run, rank, TAPE_BARRIER, 100 + 50 * rank, 200);
        CALL(run, rank, TAPE_FINALIZE, 300 + 400 * rank, 900);
    }
    g_clear_pointer(&run.ranks[2], tape_close);
    g_autofree char *path = rank_file_path(run.folder, 2);
    g_remove(path);
    WHOLE_DIGEST(digest, scratch_run_merge(&run));
    g_assert_cmpint(waits_of(&digest, 0, WAIT_COLLECTIVE).time_ns, ==, 50 + 400);

    /* The wait in MPI_Finalize is part of that column, and of no other. */
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release) struct table ranks = {0};
    g_assert_true(selection_parse(&selection, &(struct selection_text){0}, run.timeline, NULL));
    g_assert_true(
        analysis_run(analysis_find("ranks", NULL), run.timeline, &selection, &ranks, NULL));
    g_assert_cmpint(table_cell(&ranks, 0, "waiting_s").number, ==, 50);
    g_assert_cmpint(table_cell(&ranks, 0, "transfer_s").number, ==, 50);
    g_assert_cmpint(table_cell(&ranks, 0, "startup_s").number, ==, 10 + 600);
}

/* Between two barriers the ranks work in turn, for 1,000 and 3,000; then for 4,000 and 2,000. */
static void test_work_is_evened_out_between_collectives(void)
{
    SCRATCH_RUN(run, 2);
    CALL(run, 0, TAPE_SEND, 1010, 1011, 1);
    CALL(run, 0, TAPE_BARRIER, 1011, 4012);
    CALL(run, 1, TAPE_RECV, 10, 1011, 0);
    CALL(run, 1, TAPE_BARRIER, 4011, 4012);
    CALL(run, 0, TAPE_BARRIER, 8012, 8013);
    CALL(run, 1, TAPE_BARRIER, 6012, 8013);
    g_assert_cmpint(
        predicted_end_ns(finish(&run, 8013), (struct what_if_text){"ideal", .balanced = true}, 0),
        ==, 10 + 2000 + 2000 + 3000);
}

static void test_a_thread_that_only_joins_the_others_does_not_hold_up_the_replay(void)
{
    SCRATCH_RUN(run, 2);
    for (int rank = 0; rank < 2; rank++)
        CALL(run, rank, TAPE_BARRIER, 100, 900, .thread = 1);
    g_assert_cmpint(predicted_end_ns(finish(&run, 1000), (struct what_if_text){"ideal"}, 0), ==,
                    200);
}

static void test_messages_taken_in_the_wrong_order_are_told_apart(void)
{
    SCRATCH_RUN(run, 3);
    CALL(run, 1, TAPE_SEND, 500, 510, 0);
    CALL(run, 2, TAPE_SEND, 50, 60, 0);
    CALL(run, 0, TAPE_RECV, 100, 520, 1);
    CALL(run, 0, TAPE_RECV, 530, 540, 2);
    CALL(run, 1, TAPE_SEND, 700, 710, 0);
    CALL(run, 2, TAPE_SEND, 800, 810, 0);
    CALL(run, 0, TAPE_RECV, 600, 720, 1);
    CALL(run, 0, TAPE_RECV, 820, 830, 2);
    WHOLE_DIGEST(digest, finish(&run, 1000));
    g_assert_cmpint(waits_of(&digest, 0, WAIT_LATE_SENDER).time_ns, ==, 500);
    g_assert_cmpint(waits_of(&digest, 0, WAIT_LATE_SENDER).wrong_order_ns, ==, 400);
}

static void test_ranks_that_take_turns_share_the_blame(void)
{
    SCRATCH_RUN(run, 4);
    for (int64_t turn = 0; turn < 400; turn++) {
        int64_t sent_ns = 1000 * (turn + 1);
        CALL(run, turn % 4, TAPE_SEND, sent_ns, sent_ns + 5, (int)(turn + 1) % 4);
        CALL(run, (turn + 1) % 4, TAPE_RECV, MAX(sent_ns - 2990, 20), sent_ns + 5, (int)turn % 4);
    }
    WHOLE_DIGEST(digest, finish(&run, 401000));
    for (int64_t row = 0; row < 4; row++) {
        struct delay delay = delays_of(&digest, row);
        g_assert_cmpint(ABS(delay.direct_ns + delay.indirect_ns - 300000), <, 100000);
    }
}

static void test_the_one_cause_of_many_that_matters_is_kept_apart(void)
{
    SCRATCH_RUN(run, MAX_SCRATCH_RANKS);
    for (int64_t step = 1; step <= 2 * MAX_SCRATCH_RANKS; step++) {
        int64_t late = step % MAX_SCRATCH_RANKS;
        for (int64_t rank = 0; rank < MAX_SCRATCH_RANKS; rank++)
            CALL(run, rank, TAPE_BARRIER,
                 1000 * step + (rank != late ? 0
                                : late == 90 ? 800
                                             : 10),
                 1000 * step + 900);
    }
    WHOLE_DIGEST(digest, finish(&run, 1000000));
    g_assert_cmpint(waits_of(&digest, 0, WAIT_COLLECTIVE).time_ns, ==, 2 * (800 + 94 * 10));
    int64_t blamed_ns = 0;
    for (size_t at = 0; digest.waits.items[at].row == 0; at++)
        blamed_ns += digest.waits.items[at].cause_rank == 90 ? digest.waits.items[at].time_ns : 0;
    g_assert_cmpint(blamed_ns, ==, 1600);
}

/* For each call, the latest send that it completes. */
static int64_t plain_late_sender_ns(const struct random_run *run, uint32_t rank)
{
    int64_t sum_ns = 0;
    for (guint at = 0; at < run->calls[rank]->len; at++) {
        const struct true_call *call = &g_array_index(run->calls[rank], struct true_call, at);
        int64_t latest_ns = call->begin_ns;
        for (guint index = 0; index < run->messages->len; index++) {
            const struct message *message = &g_array_index(run->messages, struct message, index);
            if (message->receiver_row == rank && message->received_ns == call->end_ns)
                latest_ns = MAX(latest_ns, message->sent_ns);
        }
        sum_ns += latest_ns - call->begin_ns;
    }
    return sum_ns;
}

static int64_t all_waits_ns(const struct digest *digest)
{
    int64_t sum_ns = 0;
    for (size_t at = 0; at < digest->waits.count; at++)
        sum_ns += digest->waits.items[at].time_ns;
    return sum_ns;
}

static void check_sums(const struct random_run *run, const struct digest *digest)
{
    const struct timeline *timeline = run->scratch.timeline;
    int64_t blamed_ns = 0, on_path_ns = 0, end_ns = 0, late_ns = 0;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        g_assert_cmpint(waits_of(digest, row, WAIT_LATE_SENDER).time_ns, ==,
                        plain_late_sender_ns(run, row));
        late_ns += waits_of(digest, row, WAIT_LATE_SENDER).time_ns;
        blamed_ns += delays_of(digest, row).direct_ns + delays_of(digest, row).indirect_ns;
        on_path_ns += path_ns(digest, row);
        end_ns = MAX(end_ns, timeline_row(timeline, row).work_end_ns);
    }
    g_assert_cmpint(late_ns, >, 0);
    g_assert_cmpint(blamed_ns, ==, all_waits_ns(digest));
    g_assert_cmpint(on_path_ns, ==, end_ns - 10);
}

static void test_random_runs_keep_every_sum(void)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        CLEANUP(random_run_release)
        struct random_run run = random_run_new(seed, 2 + 2 * seed, 3000, 3);
        const struct timeline *timeline = run.scratch.timeline;
        WHOLE_DIGEST(digest, timeline);
        check_sums(&run, &digest);
        int64_t cut_ns = timeline->header.duration_ns * (seed + 1) / 8;
        CLEANUP(digest_release) struct digest before = digest_of(timeline, 0, cut_ns);
        CLEANUP(digest_release) struct digest after = digest_of(timeline, cut_ns, INT64_MAX);
        g_assert_cmpint(all_waits_ns(&before) + all_waits_ns(&after), ==, all_waits_ns(&digest));

        for (uint32_t row = 0; row < timeline->row_count; row += 3) {
            int64_t end_ns = timeline_row(timeline, row).work_end_ns;
            g_assert_cmpint(predicted_end_ns(timeline, (struct what_if_text){"measured"}, row), ==,
                            end_ns);
            g_assert_cmpint(predicted_end_ns(timeline, (struct what_if_text){"ideal"}, row), <,
                            end_ns);
        }
    }
}

static void add_late_sender(const struct logged_wait *wait, void *sum_ns)
{
    *(int64_t *)sum_ns += wait->kind == WAIT_LATE_SENDER ? wait->length_ns : 0;
}

static void follow_path(const struct logged_wait *piece, void *time_ns)
{
    g_assert_cmpint(piece->begin_ns + piece->length_ns, <=, *(int64_t *)time_ns);
    *(int64_t *)time_ns = piece->begin_ns;
}

static void test_the_log_has_each_wait_and_the_whole_path(void)
{
    CLEANUP(random_run_release) struct random_run run = random_run_new(3, 7, 20000, 3);
    const struct timeline *timeline = run.scratch.timeline;
    g_assert_null(wait_log_find(timeline));
    wait_log_close(wait_log_open(timeline, NULL, NULL));
    struct wait_log *log = wait_log_find(timeline);
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        int64_t sum_ns = 0;
        wait_log_visit(log, (struct wait_range){row, 1, 0, timeline->header.duration_ns},
                       add_late_sender, &sum_ns);
        g_assert_cmpint(sum_ns, ==, plain_late_sender_ns(&run, row));
    }
    int64_t time_ns = timeline->header.duration_ns;
    g_assert_true(wait_log_visit_path(log, 0, time_ns, 1 << 20, follow_path, &time_ns));
    g_assert_cmpint(time_ns, ==, 10);
    wait_log_close(log);
}

static void test_a_saved_replay_of_no_change_is_the_run_itself(void)
{
    CLEANUP(random_run_release) struct random_run run = random_run_new(9, 5, 6000, 3);
    const struct timeline *timeline = run.scratch.timeline;
    g_autofree char *path = g_build_filename(run.scratch.folder, "same.rtl", NULL);
    g_autofree struct sweep_result *result = g_new0(struct sweep_result, 1);
    g_assert_true(prediction_save(&(struct what_if){.speedup = 1, .save_path = path}, timeline,
                                  &(struct selection){0}, result, NULL));
    g_free(result->predicted_ends_ns);
    g_autoptr(Timeline) saved = timeline_open(path, NULL);
    g_assert_cmpmem(&saved->header.trust, sizeof saved->header.trust, &timeline->header.trust,
                    sizeof timeline->header.trust);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        g_autoptr(GArray) old = messages_to(timeline, rank);
        g_autoptr(GArray) new = messages_to(saved, rank);
        g_assert_cmpmem(new->data, new->len * sizeof(struct message), old->data,
                        old->len * sizeof(struct message));
    }
    WHOLE_DIGEST(digest, saved);
    check_sums(&run, &digest);
}

/* Steps of every size, with many of none, against a search through all items. */
static void test_the_queue_always_gives_the_earliest(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 1; count < 600; count = 3 * count + 1) {
        g_autofree int64_t *times_ns = g_new0(int64_t, count);
        CLEANUP(time_queue_release) struct time_queue queue;
        time_queue_init(&queue, count);
        for (size_t row = 0; row < count; row++)
            time_queue_add(&queue, (struct timed){0, row});
        size_t left = count;
        struct timed first;
        for (size_t turn = 0; time_queue_take(&queue, &first); turn++) {
            int64_t least_ns = INT64_MAX;
            for (size_t row = 0; row < count; row++)
                least_ns = MIN(least_ns, times_ns[row]);
            g_assert_cmpint(first.time_ns, ==, least_ns);
            g_assert_cmpint(times_ns[first.what], ==, least_ns);
            int bits = g_rand_int_range(random, 0, 4 + (int)turn / 100);
            first.time_ns += (int64_t)(g_rand_double(random) * (double)(INT64_C(1) << bits));
            times_ns[first.what] = turn < 5000 ? first.time_ns : INT64_MAX;
            if (turn < 5000)
                time_queue_put_back(&queue, first);
            else
                left--;
        }
        g_assert_cmpuint(left, ==, 0);
    }
}

/* Most hashes share the last slot as their home, so they wrap round and outgrow their tags. */
static void test_an_open_set_finds_what_it_holds(void)
{
    enum {
        KEYS = 900
    };
    int64_t values[KEYS] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    CLEANUP(open_set_release) struct open_set set;
    open_set_init(&set, sizeof(struct open_item), 1 << 20);
    for (int turn = 1; turn < 6000; turn++) {
        uint64_t key = (uint64_t)g_rand_int_range(random, 0, KEYS);
        struct open_item *item =
            open_set_get(&set, sizeof *item, key % 4 ? ~key : open_set_hash(key, 0));
        g_assert_cmpint(item->time_ns, ==, values[key]);
        item->time_ns = values[key] = turn % 3 ? turn : 0;
        if (!values[key])
            open_set_remove(&set, sizeof *item, item);
    }
}

/* A step is its length, so many times. A row ends anywhere in a chunk and in a run of them. */
static void test_chunks_give_back_each_rows_whole_steps(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    CLEANUP(close_fd) int fd = memfd_create("chunks", 0);
    struct append_file *file = append_file_new(fd, "chunks", 0);
    struct chunk_writer writer = chunk_writer_for(file, 1000000);
    for (int step_count = 0; step_count < 3000; step_count += 1 + step_count / 9) {
        struct row_chunks row = {0};
        writer.row = &row;
        g_autoptr(GRand) again = g_rand_copy(random);
        for (int step = 0; step < step_count; step++) {
            int length = g_rand_int_range(random, 1, 256);
            uint8_t *to = chunk_writer_begin_step(&writer, (size_t)length);
            chunk_writer_end_step(&writer, (uint8_t *)memset(to, length, (size_t)length) + length);
        }
        chunk_writer_end_chunk(&writer, true);
        g_assert_true(append_file_flush(file, NULL, NULL));
        g_assert_cmpuint(row.most_bytes, <, 1000);
        g_autofree uint8_t *buffer = g_malloc0(row.most_bytes + 1);
        int read_count = 0;
        while (row_chunks_has_more(&row)) {
            const uint8_t *end = row_chunks_read(&row, fd, buffer), *at = buffer;
            for (; at < end; at += *at, read_count++) {
                g_assert_cmpint(*at, ==, g_rand_int_range(again, 1, 256));
                g_assert_cmpint(at[*at - 1], ==, *at);
            }
            g_assert_true(at == end);
        }
        g_assert_cmpint(read_count, ==, step_count);
        g_free(row.runs.items);
    }
    g_free(writer.bytes.items);
    append_file_free(file);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_chain_is_followed_to_its_start);
    ADD_TEST(a_chain_is_replayed_as_by_hand);
    ADD_TEST(only_a_large_message_waits_on_an_ideal_network);
    ADD_TEST(a_wait_counts_from_the_range_on_however_long_ago_its_send_began);
    ADD_TEST(the_others_wait_for_the_last_to_finish_and_not_for_the_missing);
    ADD_TEST(work_is_evened_out_between_collectives);
    ADD_TEST(a_thread_that_only_joins_the_others_does_not_hold_up_the_replay);
    ADD_TEST(messages_taken_in_the_wrong_order_are_told_apart);
    ADD_TEST(ranks_that_take_turns_share_the_blame);
    ADD_TEST(the_one_cause_of_many_that_matters_is_kept_apart);
    ADD_TEST(the_queue_always_gives_the_earliest);
    ADD_TEST(an_open_set_finds_what_it_holds);
    ADD_TEST(chunks_give_back_each_rows_whole_steps);
    ADD_TEST(random_runs_keep_every_sum);
    ADD_TEST(the_log_has_each_wait_and_the_whole_path);
    ADD_TEST(a_saved_replay_of_no_change_is_the_run_itself);
    return g_test_run();
}
