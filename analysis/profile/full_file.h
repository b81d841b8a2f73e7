/* What a table says of the time for which a full file kept no marks or samples. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

/* Whether the chosen time reaches past the row's regions, teams, values and counts of calls. */
static inline bool lacks_marks(const struct timeline_row *row, const struct selection *selection)
{
    return row->summed.end_ns && row->summed.begin_ns < selection->to_ns;
}

static inline bool lacks_samples(const struct timeline_row *row, const struct selection *selection)
{
    return row->unsampled_from_ns && row->unsampled_from_ns < selection->to_ns;
}

/* Adds one row if any chosen row lacks its calls and marks, or its samples. It goes first, since it
 * holds for all that follow. */
void table_note_summed_calls(struct table *table, const struct timeline *timeline,
                             const struct selection *selection);
void table_note_lost_samples(struct table *table, const struct timeline *timeline,
                             const struct selection *selection);

/* Adds a row that says so in its first column of text. It has the ids of `row`, if one is given. */
void table_add_full_note(struct table *table, const struct timeline_row *row, int64_t from_ns);
