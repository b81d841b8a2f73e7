/* Walks a selection's rows one by one, each in the order of time, with its calls and spans cut to
 * the selection and properly nested. A span that outlasts the one around it is split there. */
#pragma once

#include "analysis/export/export.h"
#include "analysis/export/inbox.h"
#include "analysis/export/mark_queue.h"
#include "formats/totals.h"

#define SLICE(type)                                                                                \
    struct {                                                                                       \
        const type *items; /* NOLINT(bugprone-macro-parentheses) */                                \
        size_t count;                                                                              \
    }

/* One that began before the selection has a `count` of 0, and no transfers or collectives. */
struct walked_call {
    struct timeline_site site;
    int64_t number; /* in its row */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count;  /* of the polls that it stands for, or 1 */
    bool is_folded; /* its time is estimated, even if it stands for one poll */
    SLICE(struct transfer) transfers;
    SLICE(struct completion) completions;
    SLICE(struct collective_part) collectives;
    const ReceiptVector *posted;
    const ReceiptVector *received;
    const struct totals *summed; /* NULL unless a full file kept only these of its stretch */
};

struct row_visitor {
    /* The row's times are cut too. Both end the walk by returning false. */
    bool (*begin_row)(void *data, const struct timeline_row *row, const ReceiptVector *posted);
    bool (*end_row)(void *data, int64_t time_ns);
    void (*enter_call)(void *data, const struct walked_call *call);
    void (*leave_call)(void *data, const struct walked_call *call);
    void (*enter_span)(void *data, const struct mark *span);
    void (*leave_span)(void *data, const struct mark *span);
    /* A count's amount is its sum so far. */
    void (*take_instant)(void *data, const struct mark *instant);
};

bool rows_walk(const struct export_job *job, const struct row_visitor *visitor, void *data);
