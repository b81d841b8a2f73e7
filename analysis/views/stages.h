/* The streams that a window is built from. Each takes over those that it is given. */
#pragma once

#include "analysis/views/window.h"

/* What a thread function needs from the reader, and needs prepared. */
unsigned thread_function_streams(const struct view_call *call);
unsigned thread_function_all_streams(const struct view_call *call);

struct bursts *thread_bursts(struct window_worker *worker, const struct view_window *window,
                             uint32_t row, struct span span);

/* The same bursts, each with the CPU of the record that opens it. */
struct bursts *thread_cpu_bursts(struct window_worker *worker, const struct view_window *window,
                                 uint32_t row, struct span span);

/* In these, an input to a function with memory must span the whole run. */
struct bursts *compose_bursts(struct window_worker *worker, const struct view_window *window,
                              const struct view_call *call, uint32_t object, struct bursts *input);
struct bursts *derive_bursts(const struct view_window *window, struct bursts *left,
                             struct bursts *right, struct span span);
struct bursts *combine_bursts(const struct view_call *call, struct bursts **children, size_t count,
                              struct span span);

/* The value of `values` while `cpus` has this one, and else NaN: a child for a CPU function. */
struct bursts *bursts_on_cpu(struct bursts *values, struct bursts *cpus, uint32_t cpu,
                             struct span span);

/* These three move the edges or the values of bursts. Their input spans the whole run. */
struct bursts *join_bursts(struct bursts *input, int64_t duration_ns);
struct bursts *time_out_bursts(struct bursts *input, double limit_ns, int64_t duration_ns);
struct bursts *shift_bursts(struct bursts *input, int shift, int64_t duration_ns);

/* A scratch file. A stream that has been put aside in it needs next to no memory. */
struct spill *spill_new(struct windows *windows, size_t stream_count);
struct bursts *spill_bursts(struct spill *spill, struct bursts *input, struct span span);
void spill_unref(struct spill *spill);

/* A user's function, on one row. */
struct own_row {
    struct windows *windows;
    const struct own_function *function;
    struct own_call call;
    bool is_open;
};

void own_row_open(struct own_row *row, struct window_worker *worker,
                  const struct view_window *window, const struct view_call *call, uint32_t object);
double own_row_of_record(struct own_row *row, const struct foreign_record *record, double value);
double own_row_of_burst(struct own_row *row, int64_t begin_ns, int64_t end_ns, double value);
void own_row_close(struct own_row *row);
