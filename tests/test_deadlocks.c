/* The wait graph, the replay without buffering and the search for hangs, against plain versions. */
#include "analysis/check/mpi/check_mpi.h"
#include "analysis/check/mpi/wait_graph.h"
#include "analysis/check/problem_list.h"
#include "tests/support/scratch_run.h"
#include "tests/support/test.h"

enum {
    MOST_NODES = 7,
    MOST_RANKS = 5,
    MOST_MESSAGES = 12,
    MOST_CALLS = 4 * MOST_MESSAGES,
    SECOND_NS = 1000000000,
};

#define BIT(index) (1U << (index))

/* As sets of bits. */
struct small_graph {
    uint32_t count;
    uint32_t needs_all;
    uint32_t targets[MOST_NODES];
};

/* The least set that takes in a node once all its targets are in it, or for `by_any` once one is.
 */
static uint32_t closure(const struct small_graph *graph, uint32_t by_any)
{
    uint32_t set = 0;
    for (uint32_t step = 0; step < graph->count * graph->count; step++) {
        uint32_t node = step % graph->count, targets = graph->targets[node];
        if (by_any & BIT(node) ? (targets & set) != 0 : (targets & ~set) == 0)
            set |= BIT(node);
    }
    return set;
}

static uint32_t reached_within(const struct small_graph *graph, uint32_t from, uint32_t set)
{
    uint32_t reached = graph->targets[from] & set;
    for (uint32_t step = 0; step < graph->count * graph->count; step++)
        reached |=
            reached & BIT(step % graph->count) ? graph->targets[step % graph->count] & set : 0;
    return reached;
}

/* Tries every set of nodes. */
static uint32_t nodes_in_cycles(const struct small_graph *graph)
{
    uint32_t doomed = closure(graph, graph->needs_all), found = 0;
    for (uint32_t set = 1; set < BIT(graph->count); set++) {
        bool holds = true;
        for (uint32_t node = 0; node < graph->count && holds; node++)
            holds = !(set & BIT(node)) ||
                    (reached_within(graph, node, set) == set &&
                     (graph->needs_all & BIT(node) || !(graph->targets[node] & ~set & ~doomed)));
        found |= holds ? set : 0;
    }
    return found;
}

static void test_the_graph_finds_the_sets_that_hold_themselves_up(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int cycle_count = 0;
    for (int round = 0; round < 3000; round++) {
        struct small_graph plain = {(uint32_t)g_rand_int_range(random, 1, MOST_NODES + 1),
                                    g_rand_int(random)};
        CLEANUP(wait_graph_release) struct wait_graph graph = {0};
        for (uint32_t node = 0; node < plain.count; node++) {
            wait_graph_add(&graph, plain.needs_all & BIT(node) ? NEEDS_ALL : NEEDS_ANY);
            for (int left = g_rand_int_range(random, 0, 4); left; left--) {
                uint32_t target = g_rand_int(random) % plain.count;
                plain.targets[node] |= BIT(target);
                wait_graph_link(&graph, node, target);
            }
        }
        uint32_t in_cycles = nodes_in_cycles(&plain), going = closure(&plain, ~plain.needs_all);
        g_assert_cmpint(wait_graph_solve(&graph), ==, in_cycles != 0);
        for (uint32_t node = 0; node < plain.count; node++) {
            const struct wait_node *solved = &graph.nodes.items[node];
            g_assert_cmpint(solved->is_stuck, ==, !(going & BIT(node)));
            g_assert_cmpint(solved->cycle != NO_NODE, ==, (in_cycles & BIT(node)) != 0);
            g_assert_true(solved->cycle == NO_NODE || plain.targets[node] & BIT(solved->next));
        }
        cycle_count += in_cycles != 0;
    }
    g_assert_cmpint(cycle_count, >, 1000);
}

/* The ranks with a problem of that kind. With `is_alone` there must be no other kind. */
static uint32_t ranks_with(struct scratch_run *run, const char *kind, bool is_alone)
{
    const struct timeline *timeline = scratch_run_merge(run);
    CLEANUP(selection_release) struct selection all = {0};
    g_autoptr(Problems) problems = problems_new();
    g_assert_true(selection_parse(&all, &(struct selection_text){0}, timeline, NULL));
    g_assert_true(check_mpi(problems, timeline, &all, NULL));
    uint32_t ranks = 0;
    EACH_PROBLEM (problem, problems) {
        if (is_alone)
            g_assert_cmpstr(problem->is.kind, ==, kind);
        for (size_t at = 0; g_str_equal(problem->is.kind, kind) && at < problem->added_ranks.count;
             at++)
            ranks |= BIT(problem->added_ranks.items[at]);
    }
    return ranks;
}

/* Each message has its own tag, and two ends: 2 * tag sends it, and the next receives it. */
struct plain_call {
    int started_end; /* these two may be -1 */
    int awaited_end;
    bool is_barrier;
};

struct program {
    uint32_t rank_count;
    struct plain_call calls[MOST_RANKS][MOST_CALLS];
    int call_counts[MOST_RANKS];
};

enum end_state {
    END_UNUSED,
    END_STARTED,
    END_DONE,
};

/* Takes random steps that a run with endless buffers could take, until all messages are through. */
static void make_program(GRand *random, struct program *program, struct scratch_run *run)
{
    int end_count = 2 * g_rand_int_range(random, 1, MOST_MESSAGES + 1), ranks[2 * MOST_MESSAGES];
    enum end_state states[2 * MOST_MESSAGES] = {0};
    uint64_t requests[2 * MOST_MESSAGES];
    int barriers_left = g_rand_int_range(random, 0, 3), open_count = end_count;
    for (int end = 0; end < end_count; end++)
        ranks[end] = end % 2
                         ? (ranks[end - 1] + g_rand_int_range(random, 1, (int)run->rank_count)) %
                               (int)run->rank_count
                         : g_rand_int_range(random, 0, (int)run->rank_count);
    int64_t now_ns = 100;
    for (int first_open = 0; open_count; now_ns += 100) {
        while (states[first_open] == END_DONE)
            first_open++;
        int end = g_rand_int_range(random, first_open, MIN(first_open + 5, end_count));
        bool may_finish = end % 2 == 0 || states[end - 1] != END_UNUSED;
        struct tape *tape = run->ranks[ranks[end]];
        struct plain_call call = {-1, end};
        if (barriers_left && g_rand_int_range(random, 0, 20) == 0) {
            for (uint32_t rank = 0; rank < run->rank_count; rank++) {
                TAPE_ADD(run->ranks[rank], TAPE_BARRIER, now_ns, now_ns + 50);
                program->calls[rank][program->call_counts[rank]++] =
                    (struct plain_call){-1, -1, true};
            }
            barriers_left--;
            continue;
        }
        if (states[end] == END_UNUSED) {
            bool blocks = may_finish && g_rand_boolean(random);
            requests[end] = TAPE_ADD(tape, (blocks ? TAPE_SEND : TAPE_ISEND) + end % 2, now_ns,
                                     now_ns + 50, ranks[end ^ 1], end / 2, 8);
            call = (struct plain_call){end, blocks ? end : -1};
        } else if (states[end] == END_STARTED && may_finish) {
            TAPE_ADD(tape, TAPE_WAIT, now_ns, now_ns + 50, .completion_count = 1,
                     .completions = &(struct tape_completion){requests[end]});
        } else {
            continue;
        }
        states[end] = call.awaited_end < 0 ? END_STARTED : END_DONE;
        open_count -= states[end] == END_DONE;
        program->calls[ranks[end]][program->call_counts[ranks[end]]++] = call;
    }
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        TAPE_ADD(run->ranks[rank], TAPE_FINALIZE, now_ns, now_ns + 50);
}

static bool finishes_without_buffers(const struct program *program)
{
    int places[MOST_RANKS] = {0};
    bool is_started[2 * MOST_MESSAGES] = {0};
    uint32_t all = BIT(program->rank_count) - 1, finished = 0;
    for (int round = 0; round < 2 * MOST_RANKS * MOST_CALLS; round++) {
        uint32_t at_barrier = 0;
        for (uint32_t rank = 0; rank < program->rank_count; rank++) {
            const struct plain_call *call = &program->calls[rank][places[rank]];
            if (places[rank] == program->call_counts[rank]) {
                finished |= BIT(rank);
            } else if (call->is_barrier) {
                at_barrier |= BIT(rank);
            } else {
                if (call->started_end >= 0)
                    is_started[call->started_end] = true;
                places[rank] += call->awaited_end < 0 || is_started[call->awaited_end ^ 1];
            }
        }
        for (uint32_t rank = 0; rank < program->rank_count; rank++)
            places[rank] += at_barrier == all;
    }
    return finished == all;
}

static void test_the_replay_stalls_where_a_run_without_buffers_would(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int counts[2] = {0};
    for (int round = 0; round < 120; round++) {
        struct program program = {(uint32_t)g_rand_int_range(random, 2, MOST_RANKS + 1)};
        CLEANUP(scratch_run_release)
        struct scratch_run run = scratch_run_new(program.rank_count, 0);
        make_program(random, &program, &run);
        bool finishes = finishes_without_buffers(&program);
        g_assert_cmpint(!ranks_with(&run, "hidden_deadlock", true), ==, finishes);
        counts[finishes]++;
    }
    g_assert_cmpint(MIN(counts[false], counts[true]), >, 20);
}

static void test_a_wildcard_that_could_have_chosen_otherwise_hides_no_deadlock(void)
{
    CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(3, 0);
    TAPE_ADD(run.ranks[1], TAPE_SEND, 100, 110, 0);
    TAPE_ADD(run.ranks[1], TAPE_SEND, 200, 210, 2);
    TAPE_ADD(run.ranks[2], TAPE_RECV, 300, 310, 1);
    TAPE_ADD(run.ranks[2], TAPE_SEND, 400, 410, 0);
    for (int sender = 2; sender; sender--) {
        int64_t now_ns = 700 - 100 * sender;
        uint64_t request = TAPE_ADD(run.ranks[0], TAPE_IRECV, now_ns, now_ns + 10, PEER_ANY);
        TAPE_ADD(run.ranks[0], TAPE_WAIT, now_ns + 20, now_ns + 30, .completion_count = 1,
                 .completions = &(struct tape_completion){request, .has_result = true, sender});
    }
    for (int rank = 0; rank < 3; rank++)
        TAPE_ADD(run.ranks[rank], TAPE_FINALIZE, 800, 900);
    g_assert_cmpuint(ranks_with(&run, "hidden_deadlock", true), ==, 0);
}

/* Each rank is killed in a call, or while it computes. No two of the calls fit each other. */
static void test_the_ranks_of_a_deadlock_are_those_that_wait_for_themselves(void)
{
    static const enum tape_call_id ids[] = {TAPE_RECV,    TAPE_RECV,     TAPE_SEND,
                                            TAPE_BARRIER, TAPE_FINALIZE, TAPE_FIRST_PLAIN};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int counts[2] = {0};
    for (int round = 0; round < 120; round++) {
        struct small_graph waits = {(uint32_t)g_rand_int_range(random, 2, MOST_NODES + 1)};
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(waits.count, 0);
        enum tape_call_id chosen[MOST_NODES];
        uint32_t callers[TAPE_CALL_COUNT] = {0}, all = BIT(waits.count) - 1, expected = 0;
        for (uint32_t rank = 0; rank < waits.count; rank++) {
            enum tape_call_id id = chosen[rank] = ids[g_rand_int(random) % G_N_ELEMENTS(ids)];
            uint32_t peer = g_rand_int(random) % waits.count;
            callers[id] |= BIT(rank);
            waits.targets[rank] = id == TAPE_FIRST_PLAIN ? 0 : BIT(peer);
            TAPE_ADD(run.ranks[rank], id, 100, id == TAPE_FIRST_PLAIN ? 200 : TAPE_NEVER, (int)peer,
                     id == TAPE_SEND);
            tape_kill(run.ranks[rank], SECOND_NS);
        }
        for (uint32_t rank = 0; rank < waits.count; rank++) {
            if (chosen[rank] == TAPE_BARRIER || chosen[rank] == TAPE_FINALIZE)
                waits.targets[rank] = all & ~callers[chosen[rank]];
        }
        for (uint32_t rank = 0; rank < waits.count; rank++)
            expected |= reached_within(&waits, rank, all) & BIT(rank);
        g_assert_cmpuint(ranks_with(&run, "deadlock", false), ==, expected);
        counts[expected != 0]++;
    }
    g_assert_cmpint(MIN(counts[false], counts[true]), >, 15);
}

static void test_calls_that_were_only_caught_passing_are_no_deadlock(void)
{
    CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(2, 0);
    for (int rank = 0; rank < 2; rank++) {
        TAPE_ADD(run.ranks[rank], TAPE_SEND, SECOND_NS - 1000, TAPE_NEVER, !rank);
        tape_kill(run.ranks[rank], SECOND_NS);
    }
    g_assert_cmpuint(ranks_with(&run, "unfinished", true), ==, BIT(0));
}

static void test_a_rank_that_fell_silent_or_finished_is_the_cause(void)
{
    for (int finishes = 0; finishes < 2; finishes++) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(2, 0);
        TAPE_ADD(run.ranks[0], TAPE_RECV, 100, TAPE_NEVER, 1);
        tape_kill(run.ranks[0], SECOND_NS);
        TAPE_ADD(run.ranks[1], finishes ? TAPE_FINALIZE : TAPE_FIRST_PLAIN, 100, 200);
        if (!finishes)
            tape_kill(run.ranks[1], 1000);
        g_assert_cmpuint(ranks_with(&run, finishes ? "finished_rank" : "dead_rank", true), ==,
                         BIT(1));
    }
}

static void hang_in(struct scratch_run *run, uint32_t rank, struct tape_call call)
{
    call.begin_ns = 1000;
    call.end_ns = call.id == TAPE_FIRST_PLAIN ? 2000 : TAPE_NEVER;
    tape_add(run->ranks[rank], call);
    tape_kill(run->ranks[rank], 2 * (int64_t)SECOND_NS);
}

#define HANG_IN(run, rank, ...) hang_in(&(run), rank, (struct tape_call){__VA_ARGS__})

/* Rank 0 shares a communicator with each other rank, and probes on both in turn. */
static void test_a_loop_of_probes_needs_any_of_its_communicators(void)
{
    for (int computes = 0; computes < 2; computes++) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(3, 0);
        for (uint32_t peer = 1; peer < 3; peer++) {
            tape_define_communicator(run.ranks[0],
                                     (struct communicator_definition){1 + peer, 70 + peer, 2, 0});
            tape_define_communicator(run.ranks[peer],
                                     (struct communicator_definition){2, 70 + peer, 2, 1});
        }
        for (int64_t turn = 0; turn < 20; turn++)
            TAPE_ADD(run.ranks[0], TAPE_IPROBE, turn * SECOND_NS / 10 + 100,
                     (turn + 1) * SECOND_NS / 10, PEER_ANY, .communicator = 2 + turn % 2);
        tape_kill(run.ranks[0], 2 * (int64_t)SECOND_NS);
        HANG_IN(run, 1, computes ? TAPE_FIRST_PLAIN : TAPE_RECV);
        HANG_IN(run, 2, TAPE_RECV);
        g_assert_cmpuint(ranks_with(&run, computes ? "computing_rank" : "possible_deadlock", true),
                         ==, computes ? BIT(1) : BIT(3) - 1);
    }
}

/* Rank 2 computes, and the message to it is no reason to wait unless it was buffered too. */
static void test_a_detach_waits_for_the_buffered_messages(void)
{
    for (int buffers = 0; buffers < 2; buffers++) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(3, 0);
        TAPE_ADD(run.ranks[0], TAPE_BSEND, 100, 200, 1, .size_bytes = 100000);
        TAPE_ADD(run.ranks[0], buffers ? TAPE_BSEND : TAPE_SEND, 300, 400, 2, .size_bytes = 8);
        HANG_IN(run, 0, TAPE_DETACH);
        HANG_IN(run, 1, TAPE_RECV, .tag = 1);
        HANG_IN(run, 2, TAPE_FIRST_PLAIN);
        g_assert_cmpuint(ranks_with(&run, buffers ? "computing_rank" : "deadlock", true), ==,
                         buffers ? BIT(2) : BIT(0) | BIT(1));
    }
}

/* Ranks 0 and 1 each have a communicator of their own. Two such calls may just be slow. */
static void test_a_call_that_seeks_partners_needs_any_rank(void)
{
    static const struct {
        enum tape_call_id ids[2];
        const char *kind;
        uint32_t ranks;
    } cases[] = {
        {{TAPE_CREATE_GROUP, TAPE_RECV}, "deadlock", 3},
        {{TAPE_CREATE_INTER, TAPE_RECV}, "deadlock", 3},
        {{TAPE_CREATE_GROUP, TAPE_CREATE_GROUP}, "possible_deadlock", 3},
        {{TAPE_CREATE_INTER, TAPE_CREATE_INTER}, "possible_deadlock", 3},
        {{TAPE_CREATE_GROUP, TAPE_FIRST_PLAIN}, "computing_rank", 2},
        {{TAPE_CREATE_INTER, TAPE_FIRST_PLAIN}, "computing_rank", 2},
    };
    for (size_t at = 0; at < G_N_ELEMENTS(cases); at++) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(2, 0);
        for (uint32_t rank = 0; rank < 2; rank++) {
            enum tape_call_id id = cases[at].ids[rank];
            tape_define_communicator(run.ranks[rank],
                                     (struct communicator_definition){2, 70 + rank, 1, 0});
            HANG_IN(run, rank, id,
                    .communicator = id == TAPE_CREATE_INTER ? 2 : id == TAPE_CREATE_GROUP);
        }
        g_assert_cmpuint(ranks_with(&run, cases[at].kind, true), ==, cases[at].ranks);
    }
}

/* Ranks 1 and 2 would wait for each other, while rank 0 sends on without ever waiting. */
static void test_the_replay_gives_up_a_wait_to_bound_its_memory(void)
{
    for (int64_t count = 60000; count <= 70000; count += 10000) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(3, 0);
        for (int rank = 1; rank < 3; rank++) {
            TAPE_ADD(run.ranks[rank], TAPE_SEND, 10, 20, 3 - rank);
            TAPE_ADD(run.ranks[rank], TAPE_RECV, 30, 40, 3 - rank);
        }
        for (int64_t now_ns = 100; now_ns <= 100 * count; now_ns += 100) {
            TAPE_ADD(run.ranks[0], TAPE_BSEND, now_ns, now_ns + 10, 1);
            TAPE_ADD(run.ranks[1], TAPE_RECV, now_ns + 20, now_ns + 30, 0);
        }
        for (int rank = 0; rank < 3; rank++)
            TAPE_ADD(run.ranks[rank], TAPE_FINALIZE, SECOND_NS, SECOND_NS + 10);
        g_assert_cmpuint(ranks_with(&run, "hidden_deadlock", true), ==,
                         count < 65536 ? BIT(1) | BIT(2) : 0);
    }
}

/* The first receive's status has a stale size, as MPICH's has. With two threads, that is also what
 * a correct run looks like if the later send overtook. */
static void test_a_message_is_too_long_only_if_its_send_is_certain(void)
{
    for (uint32_t thread = 0; thread < 2; thread++) {
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(2, 0);
        TAPE_ADD(run.ranks[0], TAPE_SEND, 100, 110, 1, .size_bytes = 60);
        TAPE_ADD(run.ranks[0], TAPE_SEND, 110, 120, 1, .size_bytes = 4, .thread = thread);
        uint64_t request = TAPE_ADD(run.ranks[1], TAPE_IRECV, 200, 210, 0, .size_bytes = 6);
        TAPE_ADD(run.ranks[1], TAPE_WAIT, 300, 310, .completion_count = 1,
                 .completions = &(struct tape_completion){request, .has_result = true, 0, 0, 4});
        TAPE_ADD(run.ranks[1], TAPE_RECV, 400, 410, 0, .size_bytes = 60);
        for (int rank = 0; rank < 2; rank++)
            TAPE_ADD(run.ranks[rank], TAPE_FINALIZE, 800, 900);
        g_assert_cmpuint(ranks_with(&run, "truncated_message", true), ==, thread ? 0 : BIT(1));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(the_graph_finds_the_sets_that_hold_themselves_up);
    ADD_TEST(the_replay_stalls_where_a_run_without_buffers_would);
    ADD_TEST(a_wildcard_that_could_have_chosen_otherwise_hides_no_deadlock);
    ADD_TEST(the_ranks_of_a_deadlock_are_those_that_wait_for_themselves);
    ADD_TEST(calls_that_were_only_caught_passing_are_no_deadlock);
    ADD_TEST(a_rank_that_fell_silent_or_finished_is_the_cause);
    ADD_TEST(a_loop_of_probes_needs_any_of_its_communicators);
    ADD_TEST(a_detach_waits_for_the_buffered_messages);
    ADD_TEST(a_call_that_seeks_partners_needs_any_rank);
    ADD_TEST(the_replay_gives_up_a_wait_to_bound_its_memory);
    ADD_TEST(a_message_is_too_long_only_if_its_send_is_certain);
    return g_test_run();
}
