/* Each rank's clock is wrong in a way that the test knows. Ranks with equal offsets share one. */
#include "formats/call_block.h"
#include "tests/support/scratch_run.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    LATENCY_NS = 1500,
    STEP_NS = 5000000,
    STEP_COUNT = 200,
    CALL_NS = 100,
};

struct machine {
    double offset_s;
    double drift_ppm;
    double wobble_ns;
    double wobble_period_ns;
};

struct cluster {
    struct scratch_run run;
    struct machine machines[MAX_SCRATCH_RANKS];
};

static struct cluster cluster_new(uint32_t count, const struct machine *machines)
{
    struct cluster cluster = {scratch_run_new(count, 0)};
    scratch_run_close_tapes(&cluster.run);
    for (uint32_t rank = 0; rank < count; rank++) {
        cluster.machines[rank] = machines[rank];
        cluster.run.ranks[rank] =
            tape_open(cluster.run.folder,
                      (struct tape_settings){
                          rank, count, .clock_id = (uint64_t)llround(machines[rank].offset_s * 1e9),
                          .start_unix_ns = llround((1e3 + machines[rank].offset_s) * 1e9)});
        TAPE_ADD(cluster.run.ranks[rank], TAPE_INIT, 0, 10);
    }
    return cluster;
}

static void cluster_release(struct cluster *cluster)
{
    scratch_run_release(&cluster->run);
}

static int64_t reading_ns(const struct machine *machine, int64_t true_ns)
{
    return true_ns + llround((double)true_ns * machine->drift_ppm / 1e6 +
                             machine->wobble_ns * sin(2 * G_PI * (double)true_ns /
                                                      MAX(machine->wobble_period_ns, 1)));
}

static void add(struct cluster *cluster, uint32_t rank, struct tape_call call)
{
    call.begin_ns = reading_ns(&cluster->machines[rank], call.begin_ns);
    call.end_ns = reading_ns(&cluster->machines[rank], call.end_ns);
    tape_add(cluster->run.ranks[rank], call);
}

/* A message's size is the time that it truly took. */
static void add_message(struct cluster *cluster, uint32_t from, uint32_t to, int64_t sent_ns,
                        int64_t flight_ns)
{
    add(cluster, from,
        (struct tape_call){TAPE_SEND, sent_ns, sent_ns + CALL_NS, (int)to, 0, (uint64_t)flight_ns});
    add(cluster, to,
        (struct tape_call){TAPE_RECV, sent_ns + flight_ns - CALL_NS, sent_ns + flight_ns, (int)from,
                           0, (uint64_t)flight_ns});
}

/* Also checks that no message goes backwards. */
static int64_t worst_flight_error_ns(const struct timeline *timeline)
{
    int64_t worst_ns = 0;
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        g_autoptr(GArray) messages = messages_to(timeline, rank);
        for (guint index = 0; index < messages->len; index++) {
            const struct message *message = &g_array_index(messages, struct message, index);
            g_assert_cmpint(message->received_ns, >=, message->sent_ns);
            worst_ns =
                MAX(worst_ns, ABS(message->received_ns - message->sent_ns - message->size_bytes));
        }
    }
    g_assert_cmpuint(timeline->header.trust.unmatched_messages, ==, 0);
    g_assert_cmpuint(timeline->header.trust.backward_messages, ==, 0);
    return worst_ns;
}

/* None of these runs fills a block. */
static struct call_block calls_of(const struct timeline *timeline, uint32_t rank)
{
    struct call_block block = {0};
    struct timeline_row row = timeline_row(timeline, rank);
    struct call_block_entry entry = row_block_entry(timeline, &row, 0);
    call_block_read(&block, timeline, &entry, PART_CALLS);
    return block;
}

/* All ranks truly start at one instant. */
static int64_t start_spread_ns(const struct timeline *timeline)
{
    int64_t latest_ns = 0;
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        latest_ns = MAX(latest_ns, timeline_row(timeline, rank).begin_ns);
    return latest_ns;
}

static struct cluster random_cluster(GRand *random, uint32_t count)
{
    struct machine machines[MAX_SCRATCH_RANKS];
    for (uint32_t rank = 0; rank < count; rank++)
        machines[rank] = (struct machine){g_rand_double_range(random, -30, 30),
                                          g_rand_double_range(random, -100, 100)};
    return cluster_new(count, machines);
}

static void check_linked(const struct timeline *timeline)
{
    g_assert_cmpuint(timeline->header.trust.clock_count, ==, timeline->rank_count);
    g_assert_cmpuint(timeline->header.unlinked_clocks, ==, 0);
    g_assert_cmpuint(timeline->header.trust.moved_calls, ==, 0);
    g_assert_cmpint(start_spread_ns(timeline), <=, timeline->header.clock_error_ns);
}

static void test_messages_both_ways_find_offsets_and_drifts(void)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        uint32_t count = seed % 4 ? 2 + seed / 2 : 4 * seed + 3;
        CLEANUP(cluster_release) struct cluster cluster = random_cluster(random, count);
        /* A chain, a ring, or any pairs at all beside a chain. */
        for (int64_t step = 1; step < STEP_COUNT; step++) {
            int64_t now_ns = step * STEP_NS;
            for (uint32_t one = seed % 3 != 1; one < count; one++) {
                uint32_t distance = seed % 3 == 2 && step % 2
                                        ? (uint32_t)g_rand_int_range(random, 1, (int)count)
                                        : 1;
                uint32_t other = (one + count - distance) % count;
                for (int way = 0; way < 2; way++, now_ns += 10 * LATENCY_NS)
                    add_message(&cluster, way ? one : other, way ? other : one, now_ns,
                                LATENCY_NS + g_rand_int_range(random, 0, (1 + way) * LATENCY_NS));
            }
        }
        const struct timeline *timeline = scratch_run_merge(&cluster.run);
        check_linked(timeline);
        g_assert_cmpint(worst_flight_error_ns(timeline), <, LATENCY_NS);
        g_assert_cmpint(worst_flight_error_ns(timeline), <=, timeline->header.clock_error_ns);
        g_assert_cmpint(start_spread_ns(timeline), <, LATENCY_NS);
    }
}

static void test_a_machine_that_always_waits_is_placed_as_well(void)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        CLEANUP(cluster_release) struct cluster cluster = random_cluster(random, 2);
        for (int64_t step = 1; step < STEP_COUNT; step++) {
            add_message(&cluster, seed % 2, 1 - seed % 2, step * STEP_NS,
                        LATENCY_NS + g_rand_int_range(random, 0, LATENCY_NS));
            add_message(&cluster, 1 - seed % 2, seed % 2, step * STEP_NS + 10 * LATENCY_NS,
                        g_rand_int_range(random, STEP_NS / 2, STEP_NS * 3 / 4));
        }
        const struct timeline *timeline = scratch_run_merge(&cluster.run);
        check_linked(timeline);
        g_assert_cmpint(worst_flight_error_ns(timeline), <, LATENCY_NS);
    }
}

static void test_wall_clocks_that_the_traffic_allows_stay(void)
{
    CLEANUP(cluster_release)
    struct cluster cluster = cluster_new(2, (struct machine[]){{0}, {1e-9}});
    for (int64_t step = 1; step < STEP_COUNT; step++)
        add_message(&cluster, step % 2, 1 - step % 2, step * STEP_NS,
                    step % 2 ? 10000 : STEP_NS / 2);
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    check_linked(timeline);
    g_assert_cmpint(worst_flight_error_ns(timeline), <=, 1);
}

static void test_collectives_alone_are_enough(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    CLEANUP(cluster_release) struct cluster cluster = random_cluster(random, 6);
    for (int64_t step = 1; step < STEP_COUNT; step++) {
        for (uint32_t rank = 0; rank < 6; rank++)
            add(&cluster, rank,
                (struct tape_call){step % 2 ? TAPE_BARRIER : TAPE_ALLREDUCE,
                                   step * STEP_NS - g_rand_int_range(random, 0, 5000),
                                   step * STEP_NS + LATENCY_NS + g_rand_int_range(random, 0, 500),
                                   .size_bytes = step % 2 ? 0 : 8});
    }
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    check_linked(timeline);
    g_assert_cmpint(start_spread_ns(timeline), <, LATENCY_NS);
}

static void test_a_reduction_of_nothing_binds_nobody(void)
{
    CLEANUP(cluster_release)
    struct cluster cluster = cluster_new(2, (struct machine[]){{0}, {0.25}});
    for (uint32_t rank = 0; rank < 2; rank++)
        add(&cluster, rank, (struct tape_call){TAPE_ALLREDUCE, 1000, 2000});
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    g_assert_cmpuint(timeline->header.unlinked_clocks, ==, 1);
    g_assert_cmpint(start_spread_ns(timeline), ==, 250000000);
}

static void test_one_way_traffic_keeps_the_wall_clock_unless_it_cannot(void)
{
    for (int offset_s = -5; offset_s <= 5; offset_s += 10) {
        CLEANUP(cluster_release)
        struct cluster cluster = cluster_new(2, (struct machine[]){{0}, {offset_s}});
        add_message(&cluster, 0, 1, 1000, LATENCY_NS);
        const struct timeline *timeline = scratch_run_merge(&cluster.run);
        g_assert_cmpuint(timeline->header.unlinked_clocks, ==, 1);
        g_assert_cmpuint(timeline->header.trust.moved_calls, ==, 0);
        if (offset_s > 0)
            g_assert_cmpint(worst_flight_error_ns(timeline), ==, 5000000000);
        else
            g_assert_cmpint(worst_flight_error_ns(timeline), <=, LATENCY_NS);
    }
}

static void test_a_ring_of_one_way_traffic_ends_up_in_order(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    CLEANUP(cluster_release) struct cluster cluster = random_cluster(random, 5);
    for (int64_t step = 1; step < STEP_COUNT; step++)
        add_message(&cluster, step % 5, (step + 1) % 5, step * STEP_NS, LATENCY_NS);
    /* Nothing tells the drifts, which part two clocks by up to 200 ppm of the run. */
    g_assert_cmpint(worst_flight_error_ns(scratch_run_merge(&cluster.run)), <,
                    5 * (STEP_COUNT * STEP_NS / 5000));
}

static void play_ping_pong(struct cluster *cluster, int64_t turn_count, int64_t turn_ns)
{
    for (int64_t turn = 1; turn < turn_count; turn++) {
        uint32_t one = (uint32_t)(turn / 2 % (cluster->run.rank_count - 1));
        add_message(cluster, one + turn % 2, one + 1 - turn % 2, turn * turn_ns, LATENCY_NS);
    }
}

static void test_drifts_that_change_are_followed(void)
{
    CLEANUP(cluster_release)
    struct cluster cluster = cluster_new(
        3, (struct machine[]){{0, 0, 30000, 2e9}, {2, 50, 100000, 7e8}, {-1, -80, 50000, 5e8}});
    play_ping_pong(&cluster, 20000, 50000);
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    g_assert_cmpuint(timeline->header.trust.moved_calls, ==, 0);
    g_assert_cmpint(worst_flight_error_ns(timeline), <, LATENCY_NS);
    g_assert_cmpint(worst_flight_error_ns(timeline), <=, timeline->header.clock_error_ns);
}

static void test_a_shaking_clock_moves_receives_and_nothing_else(void)
{
    CLEANUP(cluster_release)
    struct cluster cluster = cluster_new(2, (struct machine[]){{0}, {2, 50, 5000, 170000}});
    play_ping_pong(&cluster, STEP_COUNT, 50000);
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    g_assert_cmpint(worst_flight_error_ns(timeline), <, 4 * 5000);
    g_assert_cmpint(timeline->header.clock_error_ns, ==, -1);

    uint64_t longer_count = 0;
    for (uint32_t rank = 0; rank < 2; rank++) {
        CLEANUP(call_block_release) struct call_block block = calls_of(timeline, rank);
        for (size_t index = 1; index < block.calls.count; index++) {
            const struct call *call = &block.calls.items[index];
            if (ABS(call->end_ns - call->begin_ns - CALL_NS) <= CALL_NS / 4)
                continue;
            longer_count++;
            g_assert_cmpstr(timeline_kind_name(timeline, timeline->sites[call->site].kind), ==,
                            "MPI_Recv");
        }
    }
    g_assert_cmpuint(longer_count, >, STEP_COUNT / 4);
    g_assert_cmpuint(longer_count, <=, timeline->header.trust.moved_calls);
    g_assert_cmpuint(timeline->header.trust.moved_calls, <, STEP_COUNT / 2);
}

/* Ranks 1 and up share a clock, and pass each message on at once. */
static void test_a_moved_call_moves_the_chain_that_follows_it(void)
{
    enum {
        RANKS = 40
    };
    struct machine machines[RANKS] = {{2, 50, 5000, 170000}};
    CLEANUP(cluster_release) struct cluster cluster = cluster_new(RANKS, machines);
    for (int64_t step = 1; step < STEP_COUNT; step++) {
        int64_t now_ns = step * 50000;
        add_message(&cluster, 1, 0, now_ns - 20000, LATENCY_NS);
        add_message(&cluster, 0, 1, now_ns, LATENCY_NS);
        for (uint32_t rank = 1; rank + 1 < RANKS; rank++)
            add_message(&cluster, rank, rank + 1, now_ns + LATENCY_NS + (rank - 1) * CALL_NS,
                        CALL_NS);
    }
    const struct timeline *timeline = scratch_run_merge(&cluster.run);
    g_assert_cmpint(worst_flight_error_ns(timeline), <, 4 * 5000);
    g_assert_cmpuint(timeline->header.trust.moved_calls, >, 20 * RANKS);
}

static void test_a_shaking_clock_under_ceaseless_traffic_ends_up_in_order(void)
{
    CLEANUP(cluster_release)
    struct cluster cluster = cluster_new(2, (struct machine[]){{0}, {2, 50, 5000, 170000}});
    play_ping_pong(&cluster, 20000, LATENCY_NS + CALL_NS);
    g_assert_cmpint(worst_flight_error_ns(scratch_run_merge(&cluster.run)), <, 4 * 5000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(messages_both_ways_find_offsets_and_drifts);
    ADD_TEST(a_machine_that_always_waits_is_placed_as_well);
    ADD_TEST(wall_clocks_that_the_traffic_allows_stay);
    ADD_TEST(collectives_alone_are_enough);
    ADD_TEST(a_reduction_of_nothing_binds_nobody);
    ADD_TEST(one_way_traffic_keeps_the_wall_clock_unless_it_cannot);
    ADD_TEST(a_ring_of_one_way_traffic_ends_up_in_order);
    ADD_TEST(drifts_that_change_are_followed);
    ADD_TEST(a_shaking_clock_moves_receives_and_nothing_else);
    ADD_TEST(a_moved_call_moves_the_chain_that_follows_it);
    ADD_TEST(a_shaking_clock_under_ceaseless_traffic_ends_up_in_order);
    return g_test_run();
}
