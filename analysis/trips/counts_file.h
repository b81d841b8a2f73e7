/* The trip counts that are kept beside a profile's recording: see docs/recording-format.md. */
#pragma once

#include "analysis/loops/profile.h"
#include "formats/json_file.h"
#include "formats/trips_layout.h"

enum {
    /* A larger run keeps only the sums of all its ranks. */
    MOST_COUNTED_RANKS = 1024,
};

/* From the best to the worst. */
enum coverage {
    COUNTED_EXACTLY,
    COUNTED_TOTALS, /* only the entries and the sum of their trips */
    COUNTED_PARTLY,
    COUNTED_NOT,
    COVERAGES,
};

extern const char *const coverage_names[COVERAGES];

struct trip_sums {
    int64_t entries;
    int64_t trips;
    int64_t least;
    int64_t most;
    int64_t amounts[PASS_AMOUNTS];
    int64_t bins[TRIP_BINS];
};

void trip_sums_add(struct trip_sums *sums, const struct trip_sums *more);

struct loop_counts {
    uint32_t loop; /* of the profile */
    enum coverage coverage;
    char *note;      /* why it is not exact; may be NULL */
    bool is_tangled; /* so its least, most and bins mean nothing */
    double cycles_per_ns;
    bool has_exact_amounts;
    VECTOR(struct trip_sums) by_rank;
};

typedef VECTOR(struct loop_counts) LoopCountsVector;

void loop_counts_release(LoopCountsVector *all);

/* What tells the loop of that row from all others of its run. */
uint64_t counted_key_hash(const struct value *row);

bool counts_file_exists(const struct timeline *timeline);

/* Appends the loops in the order of their own time. */
MUST_USE bool counts_file_read(LoopCountsVector *all, const struct loop_profile *profile,
                               GError **error);
MUST_USE bool counts_file_write(const LoopCountsVector *all, const struct loop_profile *profile,
                                GError **error);
