/* What one sweep finds: the waits, their causes, the critical path and the ideal replay. That of
 * the whole run is kept beside the timeline. */
#pragma once

#include "analysis/table/table.h"
#include "analysis/waits/sweep.h"

/* These are stored as tables, so all their members are int64_t. Each list is in the order of rows.
 * Code is named by a frame and by how many callers up from it the function lies; frame 0 says that
 * the samples do not tell. */

struct wait_sum {
    int64_t row;
    int64_t site;
    int64_t kind;
    int64_t cause_rank; /* -1 if it is not known, and for the lesser causes of many */
    int64_t count;
    int64_t time_ns;
    int64_t wrong_order_ns;
    int64_t first_ns; /* these two are of all causes */
    int64_t last_ns;
};

/* Computing that made others wait. */
struct delay {
    int64_t row;
    int64_t site; /* of the call that came late */
    int64_t frame;
    int64_t depth;
    int64_t direct_ns;
    int64_t indirect_ns; /* passed on by those who waited */
    int64_t first_ns;
    int64_t last_ns;
};

struct path_part {
    int64_t row;
    int64_t kind; /* KIND_COMPUTING, or a call's */
    int64_t frame;
    int64_t depth;
    int64_t time_ns;
};

struct replay_point {
    int64_t time_ns;
    int64_t predicted_ns;
};

typedef VECTOR(struct wait_sum) WaitSumVector;
typedef VECTOR(struct delay) DelayVector;
typedef VECTOR(struct path_part) PathPartVector;

struct digest {
    WaitSumVector waits;
    DelayVector delays;
    PathPartVector path;
    /* How far the foremost row has come on an ideal network, from the start of work to its end. */
    VECTOR(struct replay_point) ideal;
};

enum digest_part {
    DIGEST_IDEAL = 1,
    DIGEST_WAITS = 2,
    DIGEST_DELAYS = 4,
    DIGEST_PATH = 8,
};

/* Of the chosen time, for all ranks. It may hold more than `parts`, which are enum digest_part
 * bits. `digest` starts zeroed, and needs digest_release() either way. */
MUST_USE bool digest_get(struct digest *digest, const struct timeline *timeline,
                         const struct selection *selection, unsigned parts, GError **error);
void digest_release(struct digest *digest);

/* Sweeps the whole run, to give `log` each wait and each piece of the critical path. */
struct wait_log;
MUST_USE bool digest_fill_log(struct wait_log *log, const struct timeline *timeline,
                              const struct merge_observer *observer, GError **error);

/* The same as digest_get(), as the table's `kept`. NULL after a failure, which the table then
 * holds. */
struct digest *digest_keep_in(struct table *table, const struct timeline *timeline,
                              const struct selection *selection, unsigned parts);

/* How long the chosen time would take on an ideal network, with its pauses. -1 where a part of the
 * run has only totals. */
MUST_USE bool digest_ideal_time(const struct timeline *timeline, const struct selection *selection,
                                int64_t *ideal_ns, GError **error);

/* For digest.c. A failure to save is no fault: the next question just takes longer. */
bool digest_load(struct digest *digest, const struct timeline *timeline, unsigned parts);
bool digest_save(const struct digest *digest, const struct timeline *timeline);

/* For qsort(), on any of the lists' items: by their first two members. */
int digest_compare_items(const void *left, const void *right);

/* Keeps the items of the chosen rows, and sorts them if there is an order. Each starts with its
 * row, and those ascend.
 */
#define DIGEST_CHOOSE(list, selection, compare)                                                    \
    ((list).count =                                                                                \
         digest_choose((list).items, (list).count, sizeof *(list).items, selection, compare))
size_t digest_choose(void *items, size_t count, size_t item_bytes,
                     const struct selection *selection, int (*compare)(const void *, const void *));

/* Of the processes that are forked from now on, one sweeps the whole run while the others wait. */
void digest_take_turns(void);
