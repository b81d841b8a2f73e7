/* What a timeline keeps of a foreign trace beside the calls, messages and series that it makes of
 * it: the trace's own records, their labels, and its trees of objects. Every part may be empty.
 * Names are offsets for timeline_text(), and an empty one stands for a generated name. */
#pragma once

#include "formats/timeline_layout.h"

/* A row's time in Paraver's state 1. It has no subject, and its amount is its length. */
#define SERIES_USEFUL SERIES_FIRST_FOREIGN

/* A row has a log for each. At equal times, Paraver takes them in this order. */
enum foreign_stream {
    FOREIGN_RECEIVES, /* by physical receive */
    FOREIGN_SENDS,    /* by physical send */
    FOREIGN_EVENTS,
    FOREIGN_STATES, /* by their start */
    FOREIGN_STREAMS,
};

/* A log is a list of these, in order of time. See foreign_log.h for their bytes. */
struct foreign_block {
    uint32_t checksum;
    uint32_t unused;
    int64_t reach_ns; /* the latest time, or end of a state, in this block or before it */
    struct extent records;
};

struct foreign_row {
    uint32_t checksum;
    uint32_t name;
    struct record_list logs[FOREIGN_STREAMS];
};

/* Its ranks follow those of the application before. */
struct foreign_application {
    uint32_t name;
    uint32_t rank_count;
};

struct foreign_task {
    uint32_t name;
    uint32_t node; /* from 1; 0 is unknown */
};

/* Its CPUs follow those of the node before. */
struct foreign_node {
    uint32_t name;
    uint32_t cpu_count;
};

struct foreign_label {
    uint64_t value;
    uint32_t name;
    uint32_t colour; /* of a state: 0xffRRGGBB, or 0 */
};

struct foreign_type {
    uint32_t type;
    uint32_t name;
    uint32_t precision;   /* its values are to be divided by 10 to this power */
    uint32_t first_label; /* types may share their labels, which ascend by value */
    uint32_t label_count;
};

/* The event that enters a call. */
struct foreign_call {
    uint64_t type;
    uint64_t value;
};

/* The content of the header's `foreign`. Each extent is an array. */
struct foreign_trace {
    struct record_list rows;    /* struct foreign_row for every row */
    struct extent applications; /* struct foreign_application */
    struct extent tasks;        /* struct foreign_task for every rank */
    struct extent nodes;        /* struct foreign_node */
    struct extent cpus;         /* a uint32 name for every CPU */
    struct extent states;       /* struct foreign_label, ascending */
    struct extent types;        /* struct foreign_type, ascending */
    struct extent labels;       /* struct foreign_label */
    struct extent calls;        /* struct foreign_call by kind */
    /* int32: for each line of a .prv, its letter, the count of its numbers, and those */
    struct extent communicators;
    uint32_t date;
    uint32_t workload_name;
    uint32_t system_name;
    uint32_t has_states;
};
