/* Follows a computed jump's value back to the table that it comes from. */
#include "analysis/code/graph.h"

enum {
    MAX_DEPTH = 8,
    MAX_STEPS = 1 << 14,
    NEAR_INSTRUCTIONS = 16,
    MAX_ENTRIES = 1 << 16,
};

/* constant + scale * (an entry of the table), and perhaps something unknown. */
struct origin {
    uint64_t constant;
    uint64_t scale;
    uint64_t table;
    const struct instruction *load;
    bool has_unknown;
};

struct search {
    const struct graph *graph;
    const struct binary *binary;
    uint32_t steps;
};

static struct origin origin_of_sum(struct search *search, const struct sum *sum, uint32_t at,
                                   int depth);

static struct origin origin_of_load(struct search *search, uint32_t at, int depth)
{
    const struct instruction *load = &search->graph->instructions.items[at];
    struct origin place = origin_of_sum(search, &load->place, at, depth);
    if (!place.has_unknown && !place.load)
        return (struct origin){.has_unknown = true};
    /* Position-independent 32-bit code keeps this address wherever there is room. */
    if (search->binary->machine == MACHINE_X86 && load->place.base &&
        (!binary_region(search->binary, place.constant) || load->place.index))
        place.constant = search->binary->offset_table + (uint64_t)load->place.constant;
    /* An object file's code starts at 0, where any small offset would point. */
    const struct region *region = binary_region(search->binary, place.constant);
    return region && !(region->is_code && search->binary->is_object)
               ? (struct origin){0, 1, place.constant, load}
               : (struct origin){.has_unknown = true};
}

/* By address, which is nearly always the order in which compilers set up a table's base too. */
static struct origin origin_of(struct search *search, uint8_t number, uint32_t at, int depth)
{
    const struct instruction *all = search->graph->instructions.items;
    if (!number)
        return (struct origin){0};
    if (number == LOADED)
        return origin_of_load(search, at, depth);
    for (uint32_t before = at; depth < MAX_DEPTH && before-- && search->steps++ < MAX_STEPS;) {
        const struct instruction *writer = &all[before];
        bool is_far = at - before > NEAR_INSTRUCTIONS;
        if (!WRITES(writer, number) || (writer->loads && (is_far || writer->step.base)))
            continue;
        if (writer->has_sum)
            return origin_of_sum(search, &writer->value, before, depth + 1);
        break;
    }
    return (struct origin){.has_unknown = true};
}

static struct origin origin_of_sum(struct search *search, const struct sum *sum, uint32_t at,
                                   int depth)
{
    struct origin base = origin_of(search, sum->base, at, depth);
    struct origin index = origin_of(search, sum->index, at, depth);
    bool is_address = sum == &search->graph->instructions.items[at].place;
    /* Whatever scales into a table is its index, even if it once was a constant. */
    if (is_address && sum->index && (sum->scale > 1 || !base.has_unknown))
        index = (struct origin){.has_unknown = true};
    index.scale *= (uint64_t)sum->scale;
    struct origin total = index.load ? index : base;
    total.constant =
        base.constant + index.constant * (uint64_t)sum->scale + (uint64_t)sum->constant;
    total.has_unknown = base.has_unknown || index.has_unknown;
    return total;
}

/* By the check that compilers put before the jump. 0 if there is none. */
static uint64_t entry_count(const struct graph *graph, uint32_t jump)
{
    const struct instruction *all = graph->instructions.items;
    bool is_guarded = false;
    for (uint32_t at = jump; at-- && jump - at <= NEAR_INSTRUCTIONS && all[at].flow < FLOW_JUMP;) {
        is_guarded |= all[at].flow == FLOW_BRANCH;
        if (is_guarded && WRITES(&all[at], FLAGS))
            return all[at].operation == OP_COMPARE && all[at].has_constant
                       ? (uint64_t)all[at].value.constant + 1
                       : 0;
    }
    return 0;
}

bool graph_read_jump_table(const struct graph *graph, const struct binary *binary, uint32_t jump,
                           IndexVector *targets)
{
    const struct instruction *instruction = &graph->instructions.items[jump];
    struct origin origin = origin_of(&(struct search){graph, binary},
                                     instruction->loads ? LOADED : instruction->reads[0], jump, 0);
    if (origin.has_unknown && binary->machine == MACHINE_X86)
        origin.constant = binary->offset_table;
    size_t entry_bytes = origin.load ? origin.load->access_bytes : 0, first = targets->count;
    uint64_t count = entry_count(graph, jump);
    bool is_bounded = count && count <= MAX_ENTRIES;
    for (uint64_t index = 0;
         entry_bytes && entry_bytes <= 8 && index < (is_bounded ? count : MAX_ENTRIES); index++) {
        const uint8_t *bytes =
            binary_bytes(binary, origin.table + index * entry_bytes, entry_bytes);
        uint64_t entry = 0, sign = UINT64_C(1) << (8 * entry_bytes - 1);
        if (!bytes)
            break;
        memcpy(&entry, bytes, entry_bytes);
        /* GCC extends Arm's entries in the addition, so both readings are tried. */
        uint32_t target = graph_instruction_at(graph, origin.constant + origin.scale * entry);
        uint32_t below =
            graph_instruction_at(graph, origin.constant + origin.scale * ((entry ^ sign) - sign));
        target = target == NOWHERE || origin.load->is_signed ? below : target;
        if (target != NOWHERE)
            *VECTOR_ADD(*targets) = target;
        else if (!is_bounded)
            break;
    }
    return targets->count > first;
}
