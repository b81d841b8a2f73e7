/* The tables of bytes that move to and from windows and files. */
#include "analysis/profile/call_pass.h"
#include "analysis/profile/full_file.h"
#include "analysis/registry.h"

struct listing {
    struct table *table;
    const struct timeline *timeline;
    enum call_class call_class;
    bool *is_listed; /* by kind */
};

/* A key holds the target, counted from 1 or else 0, and the kind. */
static void add_block(const struct chosen_calls *calls, void *data)
{
    const struct listing *listing = data;
    const struct transfer *transfers = calls->block->transfers.items;
    size_t count = calls->block->transfers.count, next = 0;
    for (int64_t call = (int64_t)calls->first; (size_t)call < calls->end; call++) {
        if (!listing->is_listed[chosen_kind(calls, call)])
            continue;
        while (next < count && transfers[next].call < call)
            next++;
        size_t first = next;
        uint32_t target = 0;
        for (; next < count && transfers[next].call == call; next++) {
            if (listing->call_class == CLASS_ONE_SIDED && transfers[next].peer >= 0)
                target = (uint32_t)transfers[next].peer + 1;
        }
        struct tally *tally =
            chosen_tally(calls, call, (uint64_t)target * MAX_KINDS + chosen_kind(calls, call));
        for (; first < next && chosen_starts(calls, call); first++)
            tally_add_transfer(tally, &transfers[first]);
    }
    for (size_t index = 0; index < calls->block->folds.count; index++) {
        const struct fold *fold = &calls->block->folds.items[index];
        if (chosen_starts(calls, fold->call) && listing->is_listed[chosen_kind(calls, fold->call)])
            tally_of(calls->tallies, chosen_kind(calls, fold->call))->count += fold->count - 1;
    }
}

/* A non-blocking call's time says nothing of how fast its bytes move. */
static bool moves_at_once(const char *name)
{
    return !g_str_has_prefix(name, "MPI_File_i") && !strstr(name, "_begin");
}

static void take_rank(uint32_t rank, struct tallies *tallies, void *data)
{
    const struct listing *listing = data;
    struct table *table = listing->table;
    tallies_sort(tallies, tally_compare_in_groups, NULL);
    for (size_t index = 0; index < tallies->list.count; index++) {
        const struct tally *sum = &tallies->list.items[index];
        const char *name = timeline_kind_name(listing->timeline, sum->key % MAX_KINDS);
        int64_t target = (int64_t)(sum->key / MAX_KINDS) - 1;
        table_add(table, value_number(VALUE_ID, rank));
        if (listing->call_class == CLASS_ONE_SIDED)
            table_add(table, value_if(target >= 0, VALUE_ID, target));
        table_add(table, value_text(name));
        table_add(table, value_number(VALUE_COUNT, sum->count));
        table_add(table, value_number(VALUE_TIME, sum->time_ns));
        table_add(table, value_if(sum->has_bytes, VALUE_BYTES, (int64_t)sum->given_bytes));
        table_add(table, value_if(sum->has_bytes, VALUE_BYTES, (int64_t)sum->taken_bytes));
        if (listing->call_class == CLASS_FILE)
            table_add(table, value_quotient(
                                 1e9 * (double)(sum->given_bytes + sum->taken_bytes),
                                 sum->has_bytes && moves_at_once(name) ? (double)sum->time_ns : 0));
        table_offer_rows(table);
    }
}

static void fill(struct listing listing, const struct selection *selection)
{
    const struct timeline *timeline = listing.timeline;
    g_autofree bool *is_listed = listing.is_listed = g_new0(bool, timeline->kind_count);
    bool has_any = false;
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        /* Fences, locks and flushes have the class of waits. */
        is_listed[kind] = timeline->kinds[kind].call_class == listing.call_class ||
                          (listing.call_class == CLASS_ONE_SIDED &&
                           g_str_has_prefix(timeline_kind_name(timeline, kind), "MPI_Win_"));
        has_any |= is_listed[kind];
    }
    if (!has_any)
        return;
    listing.table->text_decimals = QUOTIENT_DECIMALS;
    table_note_summed_calls(listing.table, timeline, selection);
    call_pass_run(&(struct call_pass){PART_TRANSFERS, add_block, take_rank, &listing}, timeline,
                  selection);
}

static void fill_one_sided(struct table *table, const struct timeline *timeline,
                           const struct selection *selection)
{
    fill((struct listing){table, timeline, CLASS_ONE_SIDED}, selection);
}

static void fill_files(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    fill((struct listing){table, timeline, CLASS_FILE}, selection);
}

static const struct column one_sided_columns[] = {
    RANK_COLUMN,
    {"target", VALUE_ID, "the rank whose window it reaches; empty for a call that names none"},
    {"call", VALUE_TEXT, "the MPI function"},
    {"count", VALUE_COUNT, "calls that start in the chosen time"},
    {"time_s", VALUE_TIME, "time inside them; the bytes may move later, in a fence or a flush"},
    {"put_bytes", VALUE_BYTES, "to the target"},
    {"got_bytes", VALUE_BYTES, "from the target"},
};

const struct analysis one_sided_analysis = {
    "one_sided",       "Each rank's one-sided calls, by their target",
    one_sided_columns, G_N_ELEMENTS(one_sided_columns),
    fill_one_sided,
};

static const struct column file_columns[] = {
    RANK_COLUMN,
    {"call", VALUE_TEXT, "the MPI function"},
    {"count", VALUE_COUNT, "calls that start in the chosen time"},
    {"time_s", VALUE_TIME, "time inside them"},
    {"written_bytes", VALUE_BYTES, "as asked for"},
    {"read_bytes", VALUE_BYTES, "as asked for, also past the file's end"},
    {"bytes_per_second", VALUE_REAL, "both over that time; empty for a non-blocking call",
     COLUMN_FACT},
};

const struct analysis files_analysis = {
    "files", "Each rank's MPI-IO", file_columns, G_N_ELEMENTS(file_columns), fill_files,
};
