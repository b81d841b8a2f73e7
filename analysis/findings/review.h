/* What the finders of faults share. */
#pragma once

#include "analysis/profile/contexts.h"
#include "analysis/table/table.h"
#include "analysis/waits/digest.h"
#include "formats/totals.h"

struct finding {
    const char *name;
    int64_t saving_ns;
    char *evidence;
    struct timeline_place place;
    int64_t from_ns;
    int64_t to_ns;
    char *advice;
    const char *site; /* in place of `place`, if it is set */
    struct value rank;
};

struct row_facts {
    uint32_t row;
    uint32_t rank;
    uint32_t thread;
    int64_t useful_ns;
    int64_t poll_ns;
    int64_t file_ns;
    int64_t call_count;
    struct call unfinished; /* a call of MPI that never returned, or zeros */
};

struct review {
    const struct timeline *timeline;
    const struct selection *selection;
    struct digest digest; /* only the chosen rows' waits and delays */
    struct contexts contexts;
    int64_t from_ns; /* of the work in the chosen time */
    int64_t to_ns;
    int64_t measured_ns;
    int64_t ideal_ns; /* as measured, if that is not known */
    int64_t least_saving_ns;
    double mean_useful_ns;
    VECTOR(struct row_facts) rows; /* the chosen ones that work */
    TotalVector by_kind;           /* over all of them */
    VECTOR(struct finding) findings;
    GStringChunk *texts;
};

/* Starts zeroed but for the first two members. Release it either way. */
MUST_USE bool review_start(struct review *review, GError **error);
void review_release(struct review *review);

bool review_is_file_access(const struct timeline *timeline, uint32_t kind);

/* Takes over the two texts. A range of zeros stands for all the work. */
void review_add(struct review *review, struct finding finding);

/* Where and when one row makes the calls of the kinds that are marked. */
struct whereabouts {
    uint32_t rank;
    uint32_t site;
    int64_t from_ns;
    int64_t to_ns;
    double small_share; /* of its messages, in a sample of its calls */
};

enum {
    SMALL_MESSAGE_BYTES = 1024,
};

struct whereabouts review_locate(const struct review *review, uint32_t row, const bool *is_marked);

/* Lasts as long as the review. */
const char *review_duration(struct review *review, double duration_ns);

void find_delays(struct review *review);
void find_traffic(struct review *review);
void find_unfinished_calls(struct review *review);
void find_polling(struct review *review);
void find_slow_io(struct review *review);
void find_shared_cores(struct review *review);
void find_slow_node(struct review *review);
void find_slow_loops(struct review *review);
