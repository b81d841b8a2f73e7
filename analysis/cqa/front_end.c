#include "analysis/cqa/front_end.h"

#include <math.h>

enum {
    LINE_BYTES = 64,
};

bool step_fuses_with_next(const struct pass *pass, const struct step *step)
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

double front_end_cycles(const struct pass *pass, double slots, double branch_share, bool has_layout)
{
    const struct core *core = pass->model->core;
    double fetches = 0;
    uint64_t line = NO_ADDRESS;
    EACH_STEP (step, pass) {
        const struct instruction *instruction = step->instruction;
        uint64_t own = (instruction->address + instruction->size_bytes - 1) / LINE_BYTES;
        fetches += has_layout && core->maker == MAKER_AMD ? own != line : step->is_taken;
        line = step->is_taken ? NO_ADDRESS : own;
    }
    return fmax(slots / core->width, fetches * branch_share);
}

double window_cycles(const struct pass *pass)
{
    (void)pass;
    return 0;
}
