/* When one row was in a function or a region, read a little at a time. */
#pragma once

#include "formats/series.h"

enum frame_use {
    FRAME_WAITS,
    FRAME_WORKS,
    FRAME_IS_CHOSEN,
};

struct work_span {
    int64_t begin_ns;
    int64_t end_ns;
    bool is_chosen;
};

/* Starts zeroed but for the first three members, and keeps its memory from one row to the next. */
struct work_spans {
    const struct timeline *timeline;
    const uint8_t *frame_uses; /* enum frame_use by frame; NULL to look for a region */
    const char *region;
    struct record_list series[2];
    int64_t loaded_ns;
    size_t next;
    VECTOR(struct work_span) spans;
};

struct work_seen {
    int64_t chosen_ns;
    int64_t all_ns; /* of the samples outside MPI */
};

void work_spans_start(struct work_spans *spans, const struct timeline_row *row);

/* Since it was last asked: the region's time, or the samples that were taken by `until_ns`. */
struct work_seen work_spans_take(struct work_spans *spans, int64_t until_ns);
