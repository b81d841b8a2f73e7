/* A run's loops, as tables. */
#include "analysis/cqa/compilers.h"
#include "analysis/loops/hot_code.h"
#include "analysis/loops/profile.h"
#include "analysis/profile/efficiency.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"
#include "analysis/table/reshape.h"
#include "merger/function_names.h"

static bool is_shown(const struct loop_profile *profile, uint32_t loop, const char *function)
{
    const struct value *row = profile->hot.loops.items[loop].row;
    return profile->times[loop].total_ns &&
           (!function || function_is_named(text_or(row[LOOP_FUNCTION], ""), function) ||
            function_is_named(text_or(row[LOOP_INLINED_INTO], ""), function));
}

static int compare_loops(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct value *one = left, *other = right;
    return compare_keys((int64_t[][2]){{other[LOOP_SELF].number, one[LOOP_SELF].number},
                                       {other[LOOP_TOTAL].number, one[LOOP_TOTAL].number}},
                        2);
}

static int compare_advice(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return order_of(((const struct value *)right)[ADVICE_SAVING].number,
                    ((const struct value *)left)[ADVICE_SAVING].number);
}

static void add_change(struct table *table, const struct loop_profile *profile, size_t index)
{
    const struct loop_change *change = &profile->changes.items[index];
    const struct value *loop = profile->hot.loops.items[change->loop].row;
    g_autofree char *text =
        change->advice ? NULL
                       : advice_on_threads(text_or(loop[LOOP_COMPILER], ""),
                                           text_or(loop[LOOP_FILE], NULL), profile->core_count);
    const struct value threading[ADVICE_COLUMNS] = {
        loop[LOOP_FUNCTION],
        loop[LOOP_FILE],
        loop[LOOP_FIRST_LINE],
        value_text("threads"),
        value_real(change->gain),
        value_text("yes"),
        {0},
        value_text(text),
        loop[LOOP_MODULE],
        loop[LOOP_ID],
    };
    table_add_copy(table, change->advice ? change->advice : threading)[ADVICE_SAVING] =
        value_number(VALUE_TIME, profile->savings_ns[index]);
}

static uint64_t instruction_key(const char *module, uint64_t address)
{
    return hash_bytes(module, strlen(module), address) / 2;
}

static void add_listings(struct results *results, const struct loop_profile *profile)
{
    const struct timeline *timeline = profile->hot.timeline;
    const struct table *loops = &results->tables[RESULT_LOOPS];
    CLEANUP(int_map_release) struct int_map by_address = {0};
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&profile->by_frame, sum));) {
        struct timeline_place place = frame_own_place(timeline, (uint32_t)int_map_key(sum));
        int_map_get(&by_address,
                    instruction_key(timeline_text(timeline, place.module), place_address(place)))
            ->first += sum->second;
    }
    g_autoptr(GHashTable) shown = table_rows_by_loop(loops);
    for (size_t loop = 0; loop < profile->hot.loops.count; loop++) {
        const struct hot_loop *own = &profile->hot.loops.items[loop];
        for (enum result_table which = RESULT_BLOCKS;
             which <= RESULT_INSTRUCTIONS && (!loop || own->module != own[-1].module); which++) {
            const struct table *saved = &own->module->results.tables[which];
            for (size_t index = 0; index < table_row_count(saved); index++) {
                g_autofree char *key = row_loop_key(table_row(saved, index), saved->column_count);
                if (g_hash_table_contains(shown, key))
                    table_add_copy(&results->tables[which], table_row(saved, index));
            }
        }
    }
    struct table *instructions = &results->tables[RESULT_INSTRUCTIONS];
    for (size_t index = 0; index < table_row_count(instructions); index++) {
        struct value *row = instructions->values.items + index * INSTRUCTION_COLUMNS;
        uint64_t key = instruction_key(text_or(row[INSTRUCTION_MODULE], ""),
                                       address_of_value(row[INSTRUCTION_ADDRESS]));
        row[INSTRUCTION_SELF] = value_number(VALUE_TIME, int_map_get(&by_address, key)->first);
    }
}

void loop_profile_fill(const struct loop_profile *profile, struct results *results,
                       const char *function)
{
    for (uint32_t loop = 0; loop < profile->hot.loops.count; loop++) {
        if (!is_shown(profile, loop, function))
            continue;
        loop_row_add_times(
            table_add_copy(&results->tables[RESULT_LOOPS], profile->hot.loops.items[loop].row),
            &profile->times[loop]);
    }
    for (size_t index = 0; index < profile->changes.count; index++) {
        const struct loop_change *change = &profile->changes.items[index];
        bool has_time =
            change->is_threading || change->takes_callees || profile->times[change->loop].self_ns;
        if (has_time && is_shown(profile, change->loop, function))
            add_change(&results->tables[RESULT_ADVICE], profile, index);
    }
    table_sort_rows(&results->tables[RESULT_LOOPS], compare_loops, NULL);
    table_sort_rows(&results->tables[RESULT_ADVICE], compare_advice, NULL);
    add_listings(results, profile);
}

bool loop_profile_results(struct results *results, const struct timeline *timeline,
                          const struct selection *selection, const char *function, GError **error)
{
    CLEANUP(loop_profile_release) struct loop_profile profile = {0};
    if (!loop_profile_make(&profile, timeline, selection, true, error))
        return false;
    loop_profile_fill(&profile, results, function);
    return true;
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(results_release) struct results results;
    results_init(&results);
    if (!loop_profile_results(&results, timeline, selection, NULL, &table->failure))
        return;
    const struct table *made = results.tables;
    while (made->columns != table->columns)
        made++;
    table->text_decimals = made->text_decimals;
    table_note_lost_samples(table, timeline, selection);
    for (size_t row = 0; row < table_row_count(made); row++)
        table_add_copy(table, table_row(made, row));
}

static void fill_gains(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    static const char *const names[OUTLOOKS] = {"best_advice",     "vectorised",  "unchained",
                                                "arithmetic_only", "memory_only", "threads"};
    CLEANUP(loop_profile_release) struct loop_profile profile = {0};
    if (!loop_profile_make(&profile, timeline, selection, true, &table->failure) ||
        !profile.hot.loops.count)
        return;
    int64_t measured_ns = useful_time_of(timeline, selection).measured_ns;
    table->text_decimals = 2;
    for (int outlook = 0; outlook < OUTLOOKS - (profile.core_count < 2); outlook++) {
        int64_t saving_ns = MIN(profile.savings_ns[profile.changes.count + outlook], measured_ns);
        table_add(table, value_text(names[outlook]));
        table_add(table, value_number(VALUE_TIME, saving_ns));
        table_add(table, value_number(VALUE_TIME, measured_ns - saving_ns));
        table_add(table, value_quotient((double)measured_ns, (double)(measured_ns - saving_ns)));
    }
}

static const struct column gain_columns[] = {
    {"change", VALUE_TEXT,
     "to every hot loop: best_advice, vectorised, unchained, arithmetic_only, memory_only or "
     "threads"},
    {"saving_s", VALUE_TIME,
     "the most that it would take off the run, with data in the first cache"},
    {"predicted_s", VALUE_TIME, "the measured time less that"},
    {"speedup", VALUE_REAL, "of the whole program", COLUMN_FACT},
};

const struct analysis loops_analysis = {
    "loops",      "The hot machine loops, with their sampled time and their estimated cycles",
    loop_columns, LOOP_COLUMNS,
    fill,
};
const struct analysis loop_advice_analysis = {
    "loop_advice",  "What to change in the hot loops, the largest saving first",
    advice_columns, ADVICE_COLUMNS,
    fill,
};
const struct analysis loop_blocks_analysis = {
    "loop_blocks", "The blocks of the hottest functions' loops", block_columns, BLOCK_COLUMNS, fill,
};
const struct analysis loop_instructions_analysis = {
    "loop_instructions",
    "Their instructions, with the ports that they use",
    instruction_columns,
    INSTRUCTION_COLUMNS,
    fill,
};
const struct analysis loop_gains_analysis = {
    "loop_gains", "The whole program's gain from changing its loops",
    gain_columns, G_N_ELEMENTS(gain_columns),
    fill_gains,
};
