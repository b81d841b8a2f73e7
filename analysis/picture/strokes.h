/* Whatever a picture can show beside calls, as stretches of rows that have a name or an amount. */
#pragma once

#include "analysis/loops/profile.h"
#include "analysis/picture/layer.h"
#include "analysis/views/window.h"
#include "analysis/waits/wait_log.h"
#include "formats/call_block.h"

struct stroke {
    uint32_t row;
    int64_t begin_ns;
    int64_t end_ns;
    uint64_t code; /* several may have one name */
    double amount;
};

/* One thread's. It starts zeroed after `data`. */
struct stroke_reader {
    struct stroke_source *source;
    struct span span;
    uint32_t shift; /* within 2^shift ns, the order of strokes need not be true */
    const atomic_bool *cancel;
    void (*take)(struct stroke_reader *reader, const struct stroke *stroke);
    void *data;
    struct call_block block;
    struct window_worker worker;
};

/* Gives the reader the strokes of those rows that overlap its span, and maybe some others. */
void strokes_read(struct stroke_reader *reader, struct row_list rows);
void stroke_reader_release(struct stroke_reader *reader);

/* Cells of a view's table. Each range holds its low end, and not its high one. */
struct chosen_cells {
    double objects[2];
    double values[2];
    double planes[2];
};

struct stroke_source {
    const struct timeline *timeline;
    void (*read_row)(struct stroke_reader *reader, uint32_t row); /* NULL for waits */
    /* NULL for amounts. One thread at a time calls it, and frees the result. */
    char *(*name)(struct stroke_source *source, uint64_t code);
    enum family family;
    struct scale scale; /* for amounts, without its ends */

    /* What some of them need. */
    struct contexts contexts;
    const struct loop_profile *loops;
    const struct wait_log *waits;
    const char *counter;
    struct windows *windows;
    const struct view_window *window;
    const struct view_window *plane_window;
    struct chosen_cells cells;
};

struct stroke_source strokes_of_functions(const struct timeline *timeline);
struct stroke_source strokes_of_loops(const struct loop_profile *loops);
struct stroke_source strokes_of_regions(const struct timeline *timeline);
struct stroke_source strokes_of_teams(const struct timeline *timeline);
struct stroke_source strokes_of_flags(const struct timeline *timeline);
struct stroke_source strokes_of_waits(const struct timeline *timeline,
                                      const struct wait_log *waits);
struct stroke_source strokes_of_durations(const struct timeline *timeline, bool of_calls);
struct stroke_source strokes_of_counter(const struct timeline *timeline, const char *counter);

/* Above the level of ranks, its rows are the window's objects. */
struct stroke_source strokes_of_window(struct windows *windows, const struct view_window *window,
                                       bool gives_amounts);
struct stroke_source strokes_of_cells(struct windows *windows, const struct view_table *table,
                                      struct chosen_cells cells);

static inline bool window_has_own_rows(const struct view_window *window)
{
    return window->level > LEVEL_TASK;
}

static inline void stroke_source_release(struct stroke_source *source)
{
    contexts_release(&source->contexts);
}

/* The frame of the sample that stands for that time, or 0. */
uint32_t frame_sampled_at(const struct timeline *timeline, const struct timeline_row *row,
                          int64_t time_ns);

void layer_of_strokes(struct layer *layer, const struct layer_request *request,
                      struct stroke_source *source);
