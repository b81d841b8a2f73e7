/* What a row holds beside its calls: samples, counts, regions and values. Each series is a tree
 * whose leaves are blocks of events. Every other node holds the sums by subject of all below it, so
 * the sums of any stretch cost a few blocks however long it is. */
#pragma once

#include "formats/append_file.h"
#include "formats/int_map.h"
#include "formats/timeline.h"

struct event {
    int64_t begin_ns;
    int64_t length_ns;
    int64_t subject;
    int64_t amount;
    int64_t detail; /* never summed */
};

/* A value that a double cannot hold has an amount. Beside a NaN, that is a text. Beside the nearest
 * double it is a 64-bit integer, which is signed only if the double is negative. */
static inline double event_value(const struct event *event)
{
    double value;
    memcpy(&value, &event->detail, sizeof value);
    return value;
}

enum {
    SERIES_LEVELS = 10,
};

struct series_level {
    VECTOR(struct series_node) nodes;
    size_t adopted_count; /* how many of them have a parent */
    struct int_map sums;  /* of the others */
};

/* A zeroed one is empty, and so is a finished one. */
struct series_writer {
    bool has_frames;
    VECTOR(struct event) events;
    struct series_level levels[SERIES_LEVELS];
    ByteVector scratch;
};

/* Events come in any order, but those that are close in time should come together. */
void series_add(struct series_writer *writer, struct append_file *file, struct event event);

/* Returns the nodes, which are none for a series without events. */
struct record_list series_finish(struct series_writer *writer, struct append_file *file);
void series_writer_release(struct series_writer *writer);

/* The nodes of one of the row's series. `index` is 0 for a type that has only one. */
struct record_list series_find(const struct timeline *timeline, const struct timeline_row *row,
                               enum series_type type, uint32_t index);

/* Whether a series says only what another does. A counter that is both sampled and read at calls
 * counts by its readings. */
bool series_repeats_another(const struct timeline *timeline, const struct timeline_row *row,
                            const struct timeline_series *series);

struct series_range {
    const struct timeline *timeline;
    struct record_list nodes;
    int64_t from_ns;
    int64_t to_ns;
};

/* Adds, for each subject, the events that start in the range and the share of their amounts that
 * falls in it. So the sums of adjoining ranges add up exactly. */
void series_sum(struct series_range range, struct int_map *sums);

/* Visits the events that last into the range, or start in it. */
void series_visit_overlapping(struct series_range range,
                              void (*visit)(const struct event *event, void *data), void *data);

/* Visits the events that start in the range, in the order in which they were added. */
void series_visit(struct series_range range, void (*visit)(const struct event *event, void *data),
                  void *data);
