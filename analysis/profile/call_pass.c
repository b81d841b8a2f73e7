/* Rows are cut into pieces, so that a few long ones keep every core busy too. A wave of pieces is
 * tallied at once, and then summed in order. */
#include "analysis/profile/call_pass.h"

#include "merger/workers.h"

enum {
    BLOCKS_PER_PIECE = 128,
    PIECES_PER_WAVE = 1024,
};

struct piece {
    struct timeline_row row;
    uint64_t first_block;
    uint64_t end_block;
    bool ends_rank;
    struct tallies tallies;
};

struct walk {
    const struct call_pass *pass;
    const struct timeline *timeline;
    const struct selection *selection;
    struct tallies of_rank;
    size_t piece_count;
    struct piece pieces[PIECES_PER_WAVE];
};

static void tally_piece(const struct walk *walk, struct piece *piece, struct call_block *block)
{
    struct chosen_calls calls = {walk->timeline, block, .from_ns = walk->selection->from_ns,
                                 walk->selection->to_ns, &piece->tallies};
    for (uint64_t index = piece->first_block; index < piece->end_block; index++) {
        struct call_block_entry entry = row_block_entry(walk->timeline, &piece->row, index);
        call_block_read(block, walk->timeline, &entry, PART_CALLS | walk->pass->parts);
        const struct call *times = block->calls.items;
        calls.first = call_block_find(block, calls.from_ns);
        calls.end = call_block_find(block, calls.to_ns);
        calls.end += calls.end < block->calls.count && times[calls.end].begin_ns < calls.to_ns;
        if (calls.first >= calls.end)
            continue;
        calls.first_starting = calls.first + (times[calls.first].begin_ns < calls.from_ns);
        walk->pass->add_block(&calls, walk->pass->data);
    }
}

static void tally_pieces(struct tasks *tasks, void *data)
{
    struct walk *walk = data;
    CLEANUP(call_block_release) struct call_block block = {0};
    for (size_t index; tasks_next(tasks, &index);)
        tally_piece(walk, &walk->pieces[index], &block);
}

static void finish_rank(struct walk *walk, uint32_t rank)
{
    const struct call_pass *pass = walk->pass;
    for (size_t index = 0; pass->sums && index < walk->of_rank.list.count; index++)
        tallies_add_member(pass->sums, &walk->of_rank.list.items[index], rank);
    if (pass->take_rank)
        pass->take_rank(rank, &walk->of_rank, pass->data);
    tallies_clear(&walk->of_rank);
}

static void run_wave(struct walk *walk)
{
    workers_run(walk->piece_count, tally_pieces, walk);
    for (struct piece *piece = walk->pieces; piece < walk->pieces + walk->piece_count; piece++) {
        for (size_t index = 0; index < piece->tallies.list.count; index++)
            tallies_add(&walk->of_rank, &piece->tallies.list.items[index]);
        tallies_clear(&piece->tallies);
        if (piece->ends_rank)
            finish_rank(walk, piece->row.rank);
    }
    walk->piece_count = 0;
}

/* A row without calls has a piece too. */
static void add_row(struct walk *walk, const struct timeline_row *row, bool ends_rank)
{
    const struct selection *selection = walk->selection;
    uint64_t block =
        selection->from_ns ? row_find_block(walk->timeline, row, selection->from_ns) : 0;
    uint64_t end = row->blocks.count;
    if (selection->to_ns < row->end_ns)
        end = MIN(end, row_find_block(walk->timeline, row, selection->to_ns) + 1);
    do {
        struct piece *piece = &walk->pieces[walk->piece_count++];
        piece->row = *row;
        piece->first_block = block;
        piece->end_block = block = MIN(block + BLOCKS_PER_PIECE, end);
        piece->ends_rank = ends_rank && block == end;
        if (walk->piece_count == PIECES_PER_WAVE)
            run_wave(walk);
    } while (block < end && timeline_check(walk->timeline, NULL));
}

void call_pass_run(const struct call_pass *pass, const struct timeline *timeline,
                   const struct selection *selection)
{
    g_autofree struct walk *walk = g_new0(struct walk, 1);
    walk->pass = pass;
    walk->timeline = timeline;
    walk->selection = selection;
    struct timeline_row next = selection_row(selection, timeline, 0);
    for (guint index = 1; index <= selection->rows->len; index++) {
        struct timeline_row row = next;
        bool is_last = index == selection->rows->len;
        next = is_last ? next : selection_row(selection, timeline, index);
        add_row(walk, &row, is_last || next.rank != row.rank);
    }
    run_wave(walk);
    tallies_release(&walk->of_rank);
    for (size_t index = 0; index < PIECES_PER_WAVE; index++)
        tallies_release(&walk->pieces[index].tallies);
}
