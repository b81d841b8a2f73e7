#include "analysis/profile/call_pass.h"
#include "analysis/profile/full_file.h"
#include "analysis/registry.h"

enum traffic {
    POINT_TO_POINT,
    COLLECTIVE,
    ONE_SIDED,
    FILE_ACCESS,
    TRAFFICS,
};

enum {
    BINS = 64,
};

static const char *const traffic_names[] = {"point_to_point", "collective", "one_sided", "file"};

/* Bin 0 is for no bytes, and bin n starts at 2^(n-1). */
HOT_INLINE void add_size(struct tallies *bins, enum traffic traffic, int64_t size_bytes)
{
    unsigned bin = size_bytes > 0 ? 64 - (unsigned)__builtin_clzll((uint64_t)size_bytes) : 0;
    struct tally *tally = tally_of(bins, traffic * BINS + bin);
    tally->count++;
    tally->given_bytes += (uint64_t)size_bytes;
}

static void add_block(const struct chosen_calls *calls, G_GNUC_UNUSED void *data)
{
    const struct call_block *block = calls->block;
    for (size_t index = 0; index < block->transfers.count; index++) {
        const struct transfer *transfer = &block->transfers.items[index];
        if (!chosen_starts(calls, transfer->call))
            continue;
        if (transfer_is_message(transfer))
            add_size(calls->tallies, POINT_TO_POINT, transfer->size_bytes);
        else if (transfer_is_move(transfer) && chosen_class(calls, transfer->call) != CLASS_WAIT)
            add_size(calls->tallies,
                     chosen_class(calls, transfer->call) == CLASS_FILE ? FILE_ACCESS : ONE_SIDED,
                     transfer->size_bytes);
    }
    for (size_t index = 0; index < block->collectives.count; index++) {
        const struct collective_part *part = &block->collectives.items[index];
        if (chosen_starts(calls, part->call) && chosen_class(calls, part->call) == CLASS_COLLECTIVE)
            add_size(calls->tallies, COLLECTIVE, MAX(part->sent_bytes, part->received_bytes));
    }
}

static void add_traffic(struct table *table, struct tallies *bins, enum traffic traffic)
{
    double count = 0, size_bytes = 0;
    for (unsigned bin = 0; bin < BINS; bin++) {
        const struct tally *tally = tally_of(bins, traffic * BINS + bin);
        count += (double)tally->count;
        size_bytes += (double)tally->given_bytes;
    }
    for (unsigned bin = 0; bin < BINS; bin++) {
        const struct tally *tally = tally_of(bins, traffic * BINS + bin);
        if (!tally->count)
            continue;
        table_add(table, value_text(traffic_names[traffic]));
        table_add(table, value_number(VALUE_BYTES, (int64_t)((UINT64_C(1) << bin) / 2)));
        table_add(table, value_number(VALUE_BYTES, (int64_t)((UINT64_C(1) << bin) - 1)));
        table_add(table, value_number(VALUE_COUNT, tally->count));
        table_add(table, value_ratio((double)tally->count, count));
        table_add(table, value_number(VALUE_BYTES, (int64_t)tally->given_bytes));
        table_add(table, value_ratio((double)tally->given_bytes, size_bytes));
    }
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(tallies_release) struct tallies bins = {0};
    call_pass_run(&(struct call_pass){PART_ALL_DETAILS, add_block, .sums = &bins}, timeline,
                  selection);
    table_note_summed_calls(table, timeline, selection);
    for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++)
        add_traffic(table, &bins, traffic);
}

static const struct column columns[] = {
    {"kind", VALUE_TEXT, "point_to_point, collective, one_sided or file"},
    {"least_bytes", VALUE_BYTES, "the least size in the bin: 0 or a power of two", COLUMN_KEY},
    {"most_bytes", VALUE_BYTES, "the largest", COLUMN_KEY},
    {"count", VALUE_COUNT, "sends, accesses, or each member's calls of collectives"},
    {"count_share", VALUE_RATIO, "of all of that kind"},
    {"bytes", VALUE_BYTES, "their sizes; a collective's is the more of what it sends and receives"},
    {"bytes_share", VALUE_RATIO, "of all of that kind"},
};

const struct analysis message_sizes_analysis = {
    "message_sizes",
    "How many messages there are of each size",
    columns,
    G_N_ELEMENTS(columns),
    fill,
};
