/* Finds the calls of a row that post and complete each message of its rank. It leaves out those
 * whose send is not in the selection: a reader would give them the sends of later ones. */
#pragma once

#include "analysis/selection.h"
#include "formats/message_tree.h"

enum {
    POSTED_WITH_ITS_END = -1,
    POSTED_ELSEWHERE = -2, /* by another thread, or before the selection */
};

struct receipt {
    struct message message;
    uint32_t sender_rank;
    uint64_t number;      /* within its rank */
    int64_t posting_call; /* in the row, or one of the above */
};

typedef VECTOR(struct receipt) ReceiptVector;

struct inbox {
    const struct timeline *timeline;
    const struct selection *selection;
    uint32_t *chosen_ranks; /* by row: its rank plus 1, or 0 */
    uint32_t row;
    bool shares_receives; /* with other threads */
    struct record_list nodes;
    uint64_t next_node;
    size_t next;
    size_t count;
    struct message leaf[MESSAGES_PER_BLOCK];
    ReceiptVector open; /* a heap */
    ReceiptVector posted;
    ReceiptVector received;
};

void inbox_init(struct inbox *inbox, const struct timeline *timeline,
                const struct selection *selection);
void inbox_release(struct inbox *inbox);

/* Fills `posted` with those that were posted before the selection. */
void inbox_start(struct inbox *inbox, uint32_t row);

/* Fills `posted` with those that the call leaves open, and `received`. */
void inbox_take_call(struct inbox *inbox, int64_t number, int64_t begin_ns, int64_t end_ns,
                     bool may_post);
