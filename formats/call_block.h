/* Up to CALLS_PER_BLOCK calls of one row. Their details are stored apart, since pictures need none.
 */
#pragma once

#include "formats/append_file.h"
#include "formats/timeline.h"
#include "formats/vector.h"

/* A call that stands for `count` failed polls, whose time is estimated. */
struct fold {
    int64_t call;
    int64_t count;
};

enum role {
    ROLE_SEND,
    ROLE_RECEIVE, /* as it was posted: what arrived is in the message */
    ROLE_PROBE,   /* what was asked for */
    ROLE_FOUND,   /* what a probe found */
    ROLE_USE,     /* only the communicator counts */
    ROLE_FAILED,  /* the call returned an error */
    ROLE_GIVE,    /* to a window or, without a peer, a file */
    ROLE_TAKE,
};

/* In all three, `call` counts from the block's first, and peers and roots are world ranks. */
struct transfer {
    int64_t call;
    int64_t role;
    int64_t communicator;
    int64_t peer;
    int64_t tag;
    int64_t size_bytes;
};

/* A request that has none was complete at once, or never completed. */
struct completion {
    int64_t call;
    int64_t outcome;
    int64_t thread;       /* that opened the request */
    int64_t opening_call; /* counted from that thread's first */
};

struct collective_part {
    int64_t call;
    int64_t communicator;
    int64_t ordinal; /* on its communicator */
    int64_t root;
    int64_t operation;
    int64_t sent_bytes;
    int64_t received_bytes;
};

struct call_block {
    VECTOR(struct call) calls;
    VECTOR(struct fold) folds; /* read with the calls */
    VECTOR(struct transfer) transfers;
    VECTOR(struct completion) completions;
    VECTOR(struct collective_part) collectives;
};

void call_block_release(struct call_block *block);

/* Fills the entry's times and its two extents, and empties the block, which must hold a call. */
void call_block_write(struct call_block *block, struct append_file *file, ByteVector *scratch,
                      struct call_block_entry *entry);

enum block_part {
    PART_CALLS = 1,
    PART_TRANSFERS = 2,
    PART_ALL_DETAILS = 4,
};

/* Replaces the block's contents with `parts`, which are enum block_part bits. */
void call_block_read(struct call_block *block, const struct timeline *timeline,
                     const struct call_block_entry *entry, unsigned parts);

/* Only the calls that overlap that time, with a few around them. Their places in the block are
 * lost. */
void call_block_read_near(struct call_block *block, const struct timeline *timeline,
                          const struct call_block_entry *entry, int64_t from_ns, int64_t to_ns);

struct call_block_entry row_block_entry(const struct timeline *timeline,
                                        const struct timeline_row *row, uint64_t index);

/* The row's first block that ends after `time_ns`, or the number of its blocks. */
uint64_t row_find_block(const struct timeline *timeline, const struct timeline_row *row,
                        int64_t time_ns);

/* The block's first call that ends after `time_ns`, or the number of its calls. */
size_t call_block_find(const struct call_block *block, int64_t time_ns);
