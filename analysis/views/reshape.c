/* Stages that join bursts, cut them short, or give them their neighbours' values. */
#include "analysis/views/stages.h"

struct reshaping {
    struct burst_maker maker;
    struct bursts *input;
    int64_t limit_ns;
    int64_t run_ns; /* for which the value has not been 0 */
    bool is_cut;
    int shift;
    size_t oldest;
    struct burst ring[];
};

static void release(struct bursts *bursts)
{
    bursts_close(((struct reshaping *)bursts)->input);
}

static struct reshaping *reshaping_new(struct bursts *input, size_t ring_size)
{
    struct reshaping *self = g_malloc0(sizeof *self + ring_size * sizeof *self->ring);
    self->input = input;
    return self;
}

HOT_INLINE struct burst take(struct bursts *input)
{
    struct burst burst = *input->at;
    bursts_advance(input);
    return burst;
}

HOT_INLINE struct burst make_joined(void *data, G_GNUC_UNUSED int64_t begin_ns)
{
    struct reshaping *self = data;
    struct burst burst = take(self->input);
    while (burst.end_ns < self->maker.to_ns && self->input->at->value == burst.value)
        burst = take(self->input);
    return burst;
}

static void refill_joined(struct bursts *bursts)
{
    bursts_make(bursts, make_joined);
}

struct bursts *join_bursts(struct bursts *input, int64_t duration_ns)
{
    return bursts_start(&reshaping_new(input, 0)->maker, (struct span){0, duration_ns},
                        refill_joined, release);
}

HOT_INLINE struct burst make_timed(void *data, int64_t begin_ns)
{
    struct reshaping *self = data;
    struct burst burst = *self->input->at;
    if (self->is_cut) {
        self->is_cut = false;
        return (struct burst){take(self->input).end_ns, 0};
    }
    int64_t left_ns = self->limit_ns - self->run_ns, length_ns = burst.end_ns - begin_ns;
    self->run_ns = burst.value != 0 && length_ns < left_ns ? self->run_ns + length_ns : 0;
    self->is_cut = burst.value != 0 && length_ns > left_ns;
    return self->is_cut ? (struct burst){begin_ns + left_ns, burst.value} : take(self->input);
}

static void refill_timed(struct bursts *bursts)
{
    bursts_make(bursts, make_timed);
}

struct bursts *time_out_bursts(struct bursts *input, double limit_ns, int64_t duration_ns)
{
    struct reshaping *self = reshaping_new(input, 0);
    self->limit_ns = limit_ns < (double)duration_ns ? (int64_t)MAX(limit_ns, 0) : duration_ns;
    return bursts_start(&self->maker, (struct span){0, duration_ns}, refill_timed, release);
}

HOT_INLINE struct burst make_shifted(void *data, G_GNUC_UNUSED int64_t begin_ns)
{
    struct reshaping *self = data;
    struct burst early = self->ring[self->oldest], late = take(self->input);
    self->ring[self->oldest] = late;
    self->oldest = (self->oldest + 1) % (size_t)abs(self->shift);
    return self->shift > 0 ? (struct burst){early.end_ns, late.value}
                           : (struct burst){late.end_ns, early.value};
}

static void refill_shifted(struct bursts *bursts)
{
    bursts_make(bursts, make_shifted);
}

struct bursts *shift_bursts(struct bursts *input, int shift, int64_t duration_ns)
{
    struct reshaping *self = reshaping_new(input, (size_t)abs(shift));
    self->shift = shift;
    for (int index = 0; index < shift; index++)
        self->ring[index] = take(input);
    return bursts_start(&self->maker, (struct span){0, duration_ns}, refill_shifted, release);
}
