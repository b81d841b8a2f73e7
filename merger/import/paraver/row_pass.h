/* One worker's pass over the logs of a row, which makes its calls, messages and series. */
#pragma once

#include "formats/message_tree.h"
#include "formats/row_writer.h"
#include "merger/import/paraver/prv.h"
#include "merger/outbox.h"

/* The functions and lines that one instant's events name, by depth. */
struct stack {
    uint32_t depth;
    uint64_t values[PARAVER_DEPTHS][2];
};

/* What the other events of its instant say of a call. */
struct call_details {
    bool has_count;
    bool has_communicator;
    bool is_root;
    int64_t count;
    uint64_t communicator;
    int64_t sent_bytes;
    int64_t received_bytes;
};

struct open_call {
    uint32_t kind; /* 0 if there is none */
    uint32_t site; /* 0 until its instant is over */
    bool is_immediate_receive;
    enum call_class call_class;
    int64_t begin_ns;
    struct call_details details;
};

struct open_region {
    uint32_t name;
    int64_t begin_ns;
};

struct type_use {
    uint32_t type;
    uint32_t role;
    uint32_t name;
    double divisor;
    int64_t read_ns; /* of a counter */
    VECTOR(struct open_region) regions;
};

struct row_pass {
    struct prv *prv;
    const struct timeline *store;
    uint32_t application;
    struct row_writer writer;
    struct foreign_log logs[FOREIGN_STREAMS];
    struct timeline_trust trust;

    /* row_calls.c */
    struct message_writer messages;
    struct outbox arrivals;
    struct open_call call;
    bool has_entered;
    int64_t filled_ns; /* what the row did before this is written */
    int64_t useful_until_ns;
    int64_t mpi_ns;
    VECTOR(struct transfer) lone_sends;
    struct int_map ordinals;      /* by communicator */
    struct int_map posted_by_end; /* of immediate receives */
    struct int_map known_calls;
    struct int_map known_states;

    /* row_events.c */
    int64_t now_ns;
    uint32_t kind_before; /* since the counters were last read */
    bool has_counts;
    bool has_samples;
    int64_t counted_ns;
    int64_t sampled_ns;
    int64_t sampled_mpi_ns;
    int64_t lone_bytes;
    int64_t summed_ns;
    struct total total;  /* until an event says what it is of */
    struct event sample; /* its subject is its series, plus 1, if an event gave its length */
    struct call_details details;
    struct stack callers;
    struct stack sampled;
    uint32_t counter_count;
    struct int_map use_by_type;
    VECTOR(struct type_use) uses;
    VECTOR(uint32_t) used; /* the uses with regions that this row has had */
    struct int_map region_names;

    struct int_map known_stacks;
};

/* Takes all the row's events. */
void row_take_events(struct row_pass *pass);

/* An event of one of MPI's types, at `now_ns`. */
void row_take_mpi_event(struct row_pass *pass, const struct foreign_event *event);

/* An event that says which call `total` is of. */
void row_take_summed_call(struct row_pass *pass, uint32_t type, uint64_t value);

/* Adds the stretch of `summed_ns` that starts now, with the totals that have been gathered. */
void row_settle_totals(struct row_pass *pass);

/* Gives the open call the details and the callers that have been gathered, if it has none yet. */
void row_settle_call(struct row_pass *pass);

void stack_put(struct stack *stack, uint32_t depth, bool is_line, uint64_t value);

/* The site of a call with these callers. Without a kind, the frame of a sample. Empties `stack`. */
uint32_t stack_take(struct row_pass *pass, struct stack *stack, uint32_t kind);

/* `label` without the shortened form that Extrae puts before a long name. */
char *function_in_label(const char *label);
