#include "analysis/profile/call_pass.h"
#include "analysis/profile/full_file.h"
#include "analysis/registry.h"
#include "analysis/words.h"

#include <inttypes.h>

enum {
    LISTED_RANGES = 6,
};

static void add_block(const struct chosen_calls *calls, G_GNUC_UNUSED void *data)
{
    for (size_t index = 0; index < calls->block->collectives.count; index++) {
        const struct collective_part *part = &calls->block->collectives.items[index];
        if (!chosen_has(calls, part->call) || chosen_class(calls, part->call) != CLASS_COLLECTIVE)
            continue;
        uint64_t key =
            (uint64_t)(uint32_t)part->communicator * MAX_KINDS + chosen_kind(calls, part->call);
        struct tally *tally = chosen_tally(calls, part->call, key);
        if (chosen_starts(calls, part->call))
            tally_add_collective(tally, part);
    }
}

/* As --ranks takes them, in the communicator's order. */
static struct value members_of(struct table *table, const struct timeline *timeline,
                               const struct timeline_communicator *communicator)
{
    const int32_t *ranks = timeline_members(timeline, communicator);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!ranks && communicator->size)
        g_string_printf(text, communicator->size > 1 ? "0-%" PRIu32 : "%" PRIu32,
                        communicator->size - 1);
    append_rank_ranges(text, ranks, ranks ? communicator->size : 0, LISTED_RANGES);
    return table_keep_text_if_any(table, text->str);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(tallies_release) struct tallies sums = {0};
    call_pass_run(&(struct call_pass){PART_ALL_DETAILS, add_block, .sums = &sums}, timeline,
                  selection);
    tallies_sort(&sums, tally_compare_in_groups, NULL);
    table_note_summed_calls(table, timeline, selection);
    for (size_t index = 0; index < sums.list.count; index++) {
        const struct tally *sum = &sums.list.items[index];
        uint64_t number = sum->key / MAX_KINDS;
        struct timeline_communicator communicator = {0};
        if (number)
            communicator = TIMELINE_RECORD(timeline, struct timeline_communicator,
                                           timeline->header.communicators, number);
        table_add(table, value_if(number, VALUE_ID, (int64_t)number));
        table_add(table, value_text(timeline_kind_name(timeline, sum->key % MAX_KINDS)));
        table_add(table, value_if(communicator.size, VALUE_COUNT, communicator.size));
        table_add(table, members_of(table, timeline, &communicator));
        table_add(table, value_number(VALUE_COUNT, sum->count));
        table_add(table, value_number(VALUE_BYTES, (int64_t)sum->given_bytes));
        table_add(table, value_number(VALUE_BYTES, (int64_t)sum->taken_bytes));
        table_add(table, value_number(VALUE_TIME, sum->time_ns));
        table_add_spread(table, sum, sum->spread.member_count);
    }
}

static const struct column columns[] = {
    {"communicator", VALUE_ID, "its number in this run"},
    {"call", VALUE_TEXT, "the collective"},
    {"size", VALUE_COUNT, "how many members the communicator has"},
    {"members", VALUE_TEXT, "their ranks in MPI_COMM_WORLD; of many, the first", COLUMN_FACT},
    {"count", VALUE_COUNT, "the calls of all chosen members"},
    {"sent_bytes", VALUE_BYTES, "what they gave to it"},
    {"received_bytes", VALUE_BYTES, "what they got from it"},
    {"time_s", VALUE_TIME,
     "their time in it; of a non-blocking one, only in the call that starts it"},
    SPREAD_COLUMNS("chosen member"),
};

const struct analysis collectives_analysis = {
    "collectives", "The collectives on each communicator", columns, G_N_ELEMENTS(columns), fill,
};
