#include "tests/support/random_run.h"

enum {
    MOST_OPEN_RECEIVES = 24,
};

struct open_receive {
    struct tape_completion completion;
    guint message;
};

struct generator {
    struct random_run *run;
    GRand *random;
    int64_t now_ns[MAX_SCRATCH_RANKS];
    struct open_receive open[MAX_SCRATCH_RANKS][MOST_OPEN_RECEIVES];
    uint32_t open_counts[MAX_SCRATCH_RANKS];
};

static uint32_t below(struct generator *generator, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(generator->random, 0, (gint32)limit);
}

/* Gives the call its times, of which the end is at least `least_end_ns`. */
static uint64_t add(struct generator *generator, uint32_t rank, struct tape_call *call,
                    int64_t least_end_ns)
{
    uint32_t pause_ns = below(generator, 3000) ? 300 : 30000000;
    call->begin_ns = generator->now_ns[rank] + below(generator, pause_ns);
    call->end_ns = call->begin_ns + 1 + below(generator, below(generator, 500) ? 200 : 400000);
    generator->now_ns[rank] = call->end_ns = MAX(call->end_ns, least_end_ns);
    g_array_append_vals(generator->run->calls[rank],
                        &(struct true_call){call->id, call->begin_ns, call->end_ns}, 1);
    return tape_add(generator->run->scratch.ranks[rank], *call);
}

static void complete_one(struct generator *generator, uint32_t rank)
{
    struct open_receive *open = generator->open[rank];
    struct open_receive *chosen = &open[below(generator, generator->open_counts[rank])];
    struct message *message =
        &g_array_index(generator->run->messages, struct message, chosen->message);
    struct tape_call wait = {TAPE_WAIT, .completions = &chosen->completion, .completion_count = 1};
    add(generator, rank, &wait, message->sent_ns + 1);
    message->received_ns = wait.end_ns;
    *chosen = open[--generator->open_counts[rank]];
}

static void add_message(struct generator *generator, uint32_t sender, uint32_t receiver)
{
    struct tape_call send = {TAPE_SEND, .peer = (int)receiver, .tag = (int)below(generator, 3),
                             .size_bytes = below(generator, 100000)};
    add(generator, sender, &send, 0);
    if (generator->open_counts[receiver] == MOST_OPEN_RECEIVES)
        complete_one(generator, receiver);

    bool is_blocking = below(generator, 2), is_wildcard = !is_blocking && below(generator, 2);
    struct tape_call receive = {is_blocking ? TAPE_RECV : TAPE_IRECV,
                                .peer = is_wildcard ? PEER_ANY : (int)sender,
                                .tag = is_wildcard ? TAG_ANY : send.tag,
                                .size_bytes = is_wildcard ? 100000 : send.size_bytes};
    uint64_t request = add(generator, receiver, &receive, is_blocking ? send.begin_ns + 1 : 0);
    if (!is_blocking)
        generator->open[receiver][generator->open_counts[receiver]++] = (struct open_receive){
            {request, 0, 0, is_wildcard, (int)sender, send.tag, send.size_bytes},
            generator->run->messages->len};
    struct message message = {sender,           receiver,          send.begin_ns,
                              receive.begin_ns, receive.end_ns,    (int64_t)send.size_bytes,
                              send.tag,         WORLD_COMMUNICATOR};
    g_array_append_val(generator->run->messages, message);
}

static void add_step(struct generator *generator, uint32_t plain_kind_count)
{
    uint32_t rank_count = generator->run->scratch.rank_count, rank = below(generator, rank_count);
    uint32_t choice = below(generator, 1000);
    if (choice < 2) {
        for (rank = 0; rank < rank_count; rank++)
            add(generator, rank, &(struct tape_call){TAPE_BARRIER}, 0);
        generator->run->collective_count++;
    } else if (choice < 400) {
        add_message(generator, rank, below(generator, rank_count));
    } else if (choice < 600 && generator->open_counts[rank]) {
        complete_one(generator, rank);
    } else {
        uint32_t plain = below(generator, 1 + below(generator, plain_kind_count));
        add(generator, rank, &(struct tape_call){TAPE_FIRST_PLAIN + plain}, 0);
    }
}

struct random_run random_run_new(uint32_t seed, uint32_t rank_count, uint32_t step_count,
                                 uint32_t plain_kind_count)
{
    struct random_run run = {
        .scratch = scratch_run_new(rank_count, 2000),
        .messages = g_array_new(false, false, sizeof(struct message)),
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree struct generator *generator = g_new0(struct generator, 1);
    generator->run = &run;
    generator->random = random;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        run.calls[rank] = g_array_new(false, false, sizeof(struct true_call));
        g_array_append_vals(run.calls[rank], &(struct true_call){TAPE_INIT, 0, 10}, 1);
        generator->now_ns[rank] = 10;
    }
    for (uint32_t step = 0; step < step_count; step++)
        add_step(generator, plain_kind_count);
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        while (generator->open_counts[rank])
            complete_one(generator, rank);
        add(generator, rank, &(struct tape_call){TAPE_FINALIZE}, 0);
    }
    scratch_run_merge(&run.scratch);
    return run;
}

void random_run_release(struct random_run *run)
{
    for (uint32_t rank = 0; rank < run->scratch.rank_count; rank++)
        g_array_unref(run->calls[rank]);
    g_array_unref(run->messages);
    scratch_run_release(&run->scratch);
}

uint32_t kind_of_call(const struct timeline *timeline, enum tape_call_id id)
{
    g_autofree char *name = tape_call_name(id);
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        if (g_str_equal(timeline_kind_name(timeline, kind), name))
            return kind;
    }
    return 0;
}
