/* What the program's own traffic says of its clocks. Each message is a point: when it was sent, by
 * the sender's clock, and how long it seems to have taken. Since none really took less than no
 * time, only the lower hull of the points from one clock to another counts. */
#pragma once

#include "formats/int_map.h"
#include "merger/clocks.h"
#include "merger/mergers.h"

struct flight {
    int64_t sent_ns;
    int64_t length_ns;
};

struct hull {
    uint32_t from; /* indices of clocks */
    uint32_t to;
    uint64_t waited_us; /* how long the receiving calls took in all */
    size_t tidy_count;  /* how many points it had when it was last a true hull */
    VECTOR(struct flight) points;
};

/* A zeroed one is empty. */
struct clock_bounds {
    struct int_map hull_by_clocks;
};

void clock_bounds_release(struct clock_bounds *bounds);

/* Where the run is cut into stretches, each clock has an index in each. */
void clock_bounds_add(struct clock_bounds *bounds, const struct clocks *clocks,
                      const struct run_clock *from, const struct run_clock *to, int64_t sent_ns,
                      int64_t received_ns, int64_t waited_ns);

/* NULL if there has been no such traffic. */
const struct hull *clock_bounds_find(const struct clock_bounds *bounds, uint32_t from, uint32_t to);

/* Where each clock talks to many, a sample of the pairs is enough, and is not quadratic. */
bool clock_pair_is_sampled(const struct run_clock *one, const struct run_clock *other,
                           uint32_t clock_count);

void clock_bounds_add_all(struct clock_bounds *to, const struct clock_bounds *from);

/* Gives the first merger those of all, each a true hull. */
void clock_bounds_gather(struct clock_bounds *bounds, struct mergers *mergers);
