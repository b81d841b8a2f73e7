/* All that the model says of one machine loop, over its paths. */
#pragma once

#include "analysis/code/sources.h"
#include "analysis/cqa/estimate.h"

/* Means over the paths, for one pass. */
enum amount {
    AMOUNT_INSTRUCTIONS,
    AMOUNT_FLOPS,
    AMOUNT_LOADED_BYTES,
    AMOUNT_STORED_BYTES,
    AMOUNT_COMPUTING,
    AMOUNT_PACKED,
    AMOUNT_WIDTH,   /* the sum of the computing steps' shares of a full vector */
    AMOUNT_WALKING, /* these three are the same for accesses that walk through memory */
    AMOUNT_PACKED_WALKING,
    AMOUNT_WALKING_WIDTH,
    AMOUNT_STRIDED,
    AMOUNT_INDIRECT,
    AMOUNT_GATHERS,
    AMOUNT_SPILLS,
    AMOUNT_CONVERSIONS,
    AMOUNT_DIVISIONS,
    AMOUNT_CALLS,
    AMOUNTS,
};

enum scenario {
    AS_BUILT,
    IF_VECTORISED,
    IF_UNCHAINED,
    IF_ARITHMETIC_ONLY,
    IF_MEMORY_ONLY,
    IF_CONTIGUOUS,
    IF_OPTIMISED,
    IF_OPTIMISED_TO_VECTORS,
    IF_HOISTED,
    SCENARIOS,
};

/* Instructions that advice can point at. */
enum sign {
    SIGN_CALL,
    SIGN_RECURRENCE,
    SIGN_REDUCTION,
    SIGN_BRANCH,
    SIGN_STRIDE,
    SIGN_INDIRECT,
    SIGN_RELOAD, /* of what a store may have changed, as far as the compiler knew */
    SIGN_STORE,
    SIGN_RARE_CALL,
    SIGN_LONG_DOUBLE,
    SIGN_HOISTABLE,
    SIGN_COUNTER_ON_STACK,
    SIGN_KEPT_IN_REGISTER, /* from one pass to the next */
    SIGN_OLD,
    SIGNS,
};

enum version {
    VERSION_ONLY,
    VERSION_MAIN,
    VERSION_PEELED,
    VERSION_REMAINDER,
    VERSION_ALTERNATIVE,
};

enum {
    LISTED_STRIDES = 6,
};

struct path_estimate {
    struct estimate estimate;
    uint32_t instruction_count;
};

struct loop_survey {
    struct loop_source source;
    double amounts[AMOUNTS];
    double cycles[SCENARIOS];
    double least_cycles;
    double most_cycles;
    double path_count;
    double elements;            /* of the arrays that one pass moves on by; 0 if it is not known */
    struct estimate usual;      /* of the path that takes the most time */
    uint32_t chain_instruction; /* the slowest link of that path's slowest chain, or NOWHERE */
    uint32_t signs[SIGNS];      /* an instruction, or NOWHERE */
    const char *callee;         /* of SIGN_CALL, or NULL */
    int64_t strides_bytes[LISTED_STRIDES]; /* the different ones, until a 0 */
    int64_t odd_stride_bytes;              /* of SIGN_STRIDE */
    uint32_t most_walking_count;           /* the accesses of the path that SIGN_STRIDE is from */
    uint32_t exit_count;
    enum version version;
    char *unmodelled; /* the names of such instructions, or NULL */
};

/* What the loops of one function share. It starts zeroed but for the first five members. */
struct surveyor {
    const struct model *model;
    const struct graph *graph;
    struct code_reader *reader;
    struct sources *sources;
    bool is_for_run;                        /* so the loops that are wanted are known to run */
    struct paths paths;                     /* the latest loop's */
    VECTOR(struct path_estimate) estimates; /* for each of those paths */
    struct pass pass;
    VECTOR(bool) is_on_chain; /* by instruction, in its innermost loop */
    VECTOR(struct loop_survey) loops;
    size_t keeping_count; /* of the loops, those with SIGN_KEPT_IN_REGISTER */
};

/* `on_paths` may be NULL. It is called after each loop's paths have been estimated. */
void survey_function(struct surveyor *surveyor, void (*on_paths)(uint32_t loop, void *data),
                     void *data);
void surveyor_release(struct surveyor *surveyor);

/* The last step of survey_function(). */
void survey_versions(struct surveyor *surveyor);

/* Each is negative if the loop neither computes nor walks through memory. */
double survey_vector_ratio(const struct loop_survey *survey);
double survey_width_share(const struct loop_survey *survey);

static inline double survey_gain(const struct loop_survey *survey, enum scenario scenario)
{
    return MAX(survey->cycles[AS_BUILT] / MAX(survey->cycles[scenario], 0.01), 1);
}
