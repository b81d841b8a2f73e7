/* What one core of a run's machine can do at best, as kept beside the recording. */
#pragma once

#include "formats/error.h"
#include "formats/timeline.h"

enum peak {
    PEAK_DOUBLE,
    PEAK_SINGLE,
    PEAK_FIRST_CACHE,
    PEAK_MEMORY = PEAK_FIRST_CACHE + 3,
    PEAKS,
};

extern const char *const peak_names[PEAKS];

/* In flops or bytes for each ns, and 0 where there is none. */
struct peaks {
    double rates[PEAKS];
};

/* A run without peaks leaves them as they are. */
MUST_USE bool peaks_read(struct peaks *peaks, const struct timeline *timeline, GError **error);
MUST_USE bool peaks_write(const struct peaks *peaks, const struct timeline *timeline,
                          GError **error);

struct roof {
    enum peak peak;
    double gflops; /* 0 without peaks */
};

/* The lowest that a loop with this intensity and rate has not broken through, or the highest. */
struct roof peaks_roof(const struct peaks *peaks, bool is_single, double intensity, double gflops);
