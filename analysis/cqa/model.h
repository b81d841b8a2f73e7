/* One core's costs for one machine's code: LLVM's tables, corrected by mechanism and by figures. */
#pragma once

#include "analysis/code/binary.h"
#include "analysis/code/llvm.h"
#include "analysis/cqa/costs.h"
#include "analysis/cqa/figures.h"
#include "analysis/cqa/probes.h"
#include "formats/int_map.h"
#include "formats/vector.h"

enum {
    LOAD_CLASSES = 4, /* integers, and vectors of up to 64, 128 and more bits */
};

struct model {
    const struct core *core;
    enum machine machine;
    struct llvm_printer *printer;
    struct llvm_tool *first_tool; /* until it is asked; it loads LLVM while we do */
    FigureTable *figures;
    char *trust; /* in words: what the model rests on */
    struct units units;
    float forward_latency[2]; /* from a store to a load, of integers and of vectors */
    float failed_forward_latency;
    float scaled_load_latency; /* what a scaled index adds to a load */
    float accumulate_latency;  /* of a fused operation's addend; negative if it is no shorter */
    float listed_load_latency[LOAD_CLASSES];

    struct int_map cost_by_form;
    VECTOR(struct cost) costs;
    VECTOR(struct instruction) asked; /* the forms whose costs are still to come */
    GPtrArray *asked_texts;
};

/* `model` starts zeroed, and needs model_release() either way. */
MUST_USE bool model_start(struct model *model, struct core_choice choice, enum machine machine,
                          GError **error);
void model_release(struct model *model);

/* Sets the instruction's index among the costs, which is good after the next model_answer(). */
void model_ask(struct model *model, struct instruction *instruction, const struct binary *binary);
MUST_USE bool model_answer(struct model *model, GError **error);

/* At the core's full width. */
static inline const struct cost *model_typical(const struct model *model, enum typical which,
                                               unsigned element_bits)
{
    return &model->costs.items[2 * which + (element_bits > 32)];
}

/* For model_answer(): from LLVM's cost to ours. */
void model_correct(const struct model *model, const struct instruction *instruction,
                   struct cost *cost);
