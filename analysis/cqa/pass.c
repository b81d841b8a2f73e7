#include "analysis/cqa/pass.h"

#include "analysis/code/callees.h"
#include "analysis/cqa/front_end.h"

void x87_begin(uint64_t *by_register, const struct instruction *instruction)
{
    uint64_t *top = by_register + FIRST_X87;
    if (instruction->x87_growth > 0)
        memmove(top + 1, top, (X87_DEPTH - 1) * sizeof *top);
}

void x87_end(uint64_t *by_register, const struct instruction *instruction)
{
    uint64_t *top = by_register + FIRST_X87;
    for (int count = -instruction->x87_growth; count > 0; count--)
        memmove(top, top + 1, (X87_DEPTH - 1) * sizeof *top);
    if (instruction->operation == OP_SWAP) {
        uint64_t *other = by_register + MAX(instruction->reads[0], instruction->reads[1]),
                 kept = *top;
        *top = *other;
        *other = kept;
    }
}

static void find_control(struct pass *pass)
{
    enum {
        UNUSED,
        FOR_CONTROL,
        FOR_DATA
    };
    g_autofree uint8_t *uses = g_new0(uint8_t, 2 * pass->steps.count);
    EACH_STEP (step, pass)
        step->is_control = step->is_counter || step->instruction->operation == OP_BRANCH;
    /* A later pass's uses first, since the rest are then known by the time that they are needed. */
    for (int is_same_pass = 0; is_same_pass < 2; is_same_pass++) {
        for (size_t index = pass->dependences.count; index--;) {
            const struct dependence *link = &pass->dependences.items[index];
            const struct step *user = pass_step_of(pass, link->to);
            bool serves_control =
                user->is_control || (is_same_pass && uses[link->to] == FOR_CONTROL);
            if ((link->distance == 0) == is_same_pass)
                uses[link->from] |=
                    link->link == LINK_ADDRESS || serves_control ? FOR_CONTROL : FOR_DATA;
        }
    }
    EACH_STEP (step, pass) {
        const struct instruction *instruction = step->instruction;
        uint8_t result = instruction->writes[0];
        step->is_control |= uses[step - pass->steps.items] == FOR_CONTROL;
        step->computes =
            instruction->operation <= LAST_COMPUTING_OP &&
            (instruction->in_vectors ||
             (!step->is_control && (instruction->stores || (result && result < FIRST_VECTOR))));
    }
}

static void find_followers(struct pass *pass)
{
    EACH_STEP (step, pass)
        step->follows_arrays = step->instruction->loads && step_walks_memory(step);
    for (size_t index = 0; index < pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index];
        if (!link->distance && link->from < pass->steps.count)
            pass_step_of(pass, link->to)->follows_arrays |=
                pass->steps.items[link->from].follows_arrays;
    }
}

/* Scalar code uses whole registers to copy, to change a sign and to choose. */
static bool is_packed_by_input(const struct instruction *instruction)
{
    return instruction->operation == OP_LOGIC || instruction->operation == OP_SELECT ||
           instruction->operation > LAST_COMPUTING_OP;
}

static void find_packed(struct pass *pass)
{
    EACH_STEP (step, pass)
        step->is_packed = step->instruction->lanes > 1 && !step->instruction->is_ordered &&
                          (!is_packed_by_input(step->instruction) ||
                           (step_walks_memory(step) && step->instruction->access_bytes * 8U >
                                                           step->instruction->element_bits));
    for (size_t index = 0; index < 2 * pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index % pass->dependences.count];
        struct step *user = pass_step_of(pass, link->to);
        if (link->link != LINK_ADDRESS && user->instruction->lanes > 1 &&
            is_packed_by_input(user->instruction))
            user->is_packed |= pass_step_of(pass, link->from)->is_packed;
    }
}

static double step_width_share(const struct pass *pass, const struct step *step)
{
    const struct instruction *instruction = step->instruction;
    unsigned bits = step->is_packed ? instruction_bits(instruction) : instruction->element_bits;
    if (!step->computes && instruction_accesses(instruction))
        bits = 8U * instruction->access_bytes;
    return CLAMP((double)bits / pass->model->core->vector_bits, 1.0 / 64, 1);
}

static bool step_fuses_with_next(const struct pass *pass, const struct step *step)
{
    const struct instruction *instruction = step->instruction;
    enum instruction_op operation = instruction->operation;
    if (step + 1 == pass->steps.items + pass->steps.count ||
        step[1].instruction->flow != FLOW_BRANCH || instruction->in_vectors ||
        instruction->stores || !WRITES(instruction, FLAGS) ||
        (instruction->loads && instruction->has_constant))
        return false;
    bool fuses_arithmetic =
        pass->model->core->maker != MAKER_ARM && !g_str_equal(pass->model->core->name, "znver2");
    return operation == OP_COMPARE ||
           (fuses_arithmetic && (operation == OP_ADD || operation == OP_LOGIC));
}

void pass_build(struct pass *pass, const struct model *model, const struct graph *graph,
                struct code_reader *reader, const uint32_t *blocks, uint32_t block_count)
{
    pass->model = model;
    pass->steps.count = 0;
    for (uint32_t index = 0; index < block_count; index++) {
        const struct block *block = &graph->blocks.items[blocks[index]];
        for (uint32_t at = block->first; at < block->end; at++) {
            const struct instruction *instruction = &graph->instructions.items[at];
            *VECTOR_ADD(pass->steps) = (struct step){
                instruction, &model->costs.items[instruction->cost],
                instruction->flow == FLOW_CALL ? callee_symbol(reader, instruction) : NULL,
                .is_taken =
                    at + 1 == block->end && blocks[(index + 1) % block_count] != blocks[index] + 1};
        }
    }
    pass_follow_values(pass, graph, blocks[0]);
    pass_find_dependences(pass);
    pass_find_chains(pass);
    find_control(pass);
    find_followers(pass);
    find_packed(pass);
    EACH_STEP (step, pass) {
        step->width_share = (float)step_width_share(pass, step);
        step->is_fused = step_fuses_with_next(pass, step);
    }
    pass->window_cycles = window_cycles(pass);
    pass_find_carried(pass);
}

void pass_release(struct pass *pass)
{
    g_free(pass->steps.items);
    g_free(pass->dependences.items);
    for (int which = 0; which < CHAINS; which++)
        g_free(pass->chains[which].dependences.items);
    int_map_release(&pass->memory);
    int_map_release(&pass->streams);
}
