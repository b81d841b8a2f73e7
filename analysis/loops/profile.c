/* A change shortens a run by what it takes off the busiest row, until another is the busiest. */
#include "analysis/loops/profile.h"

#include "analysis/cqa/cores.h"
#include "analysis/cqa/notes.h"
#include "analysis/loops/recorded_cpu.h"
#include "analysis/profile/series_sums.h"

#include <math.h>

enum {
    MAX_CORES = 1 << 16,
    /* A loop is worth threads with this part of all work. */
    THREADED_PARTS = 20,
};

struct summing {
    struct loop_profile *profile;
    struct loop_times *own; /* the current row's */
    uint64_t *last_stacks;  /* by loop, so that recursion counts once */
    uint64_t stack_count;
    int64_t work_ns;
};

bool loop_options_check(const struct loop_options *options, GError **error)
{
    if (options->core_count < 0 || options->core_count > MAX_CORES)
        return fail(error, "--cores: %d is not a number of cores from 1 to %d", options->core_count,
                    MAX_CORES);
    return !options->cpu || core_find(options->cpu, error);
}

static void add_stack(struct summing *sums, uint32_t frame, bool is_on_cpu, int64_t time_ns)
{
    const struct hot_loops *hot = &sums->profile->hot;
    struct loop_stack first = hot_loops_stack(hot, frame);
    sums->stack_count++;
    sums->work_ns += first.is_waiting ? 0 : time_ns;
    if (first.is_own && is_on_cpu)
        sums->own[first.loop].self_ns += time_ns;
    for (struct loop_stack at = first; at.loop != NO_LOOP; at = hot_loops_stack(hot, at.caller)) {
        for (uint32_t loop = at.loop;
             loop != NO_LOOP && sums->last_stacks[loop] != sums->stack_count;
             loop = hot->loops.items[loop].outer) {
            sums->last_stacks[loop] = sums->stack_count;
            sums->own[loop].total_ns += time_ns;
            sums->own[loop].mpi_ns += first.is_in_mpi ? time_ns : 0;
            sums->own[loop].waiting_ns += first.is_waiting ? time_ns : 0;
            sums->own[loop].serial_ns +=
                first.is_waiting || first.is_in_team || !is_on_cpu ? 0 : time_ns;
        }
    }
}

static void sum_row(struct summing *sums, const struct selection *selection, guint index,
                    struct int_map *all_frames)
{
    const struct timeline *timeline = sums->profile->hot.timeline;
    struct timeline_row row = selection_row(selection, timeline, index);
    memset(sums->own, 0, sums->profile->hot.loops.count * sizeof *sums->own);
    sums->work_ns = 0;
    for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU; type++) {
        CLEANUP(int_map_release) struct int_map by_frame = {0};
        series_sum(series_of_row(timeline, selection, &row, type, 0), &by_frame);
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_frame, sum));) {
            add_stack(sums, (uint32_t)int_map_key(sum), type == SERIES_ON_CPU, sum->second);
            if (all_frames && type == SERIES_ON_CPU)
                int_map_get(all_frames, int_map_key(sum))->second += sum->second;
        }
    }
}

static int compare_heat(const void *left, const void *right, void *times)
{
    const struct loop_times *all = times;
    return order_of(all[*(const uint32_t *)right].self_ns, all[*(const uint32_t *)left].self_ns);
}

uint32_t *loop_profile_by_heat(const struct loop_profile *profile)
{
    size_t count = profile->hot.loops.count;
    uint32_t *order = g_new(uint32_t, count);
    for (uint32_t loop = 0; loop < count; loop++)
        order[loop] = loop;
    g_qsort_with_data(order, (int)count, sizeof *order, compare_heat, profile->times);
    return order;
}

static void list_sources(struct loop_profile *profile)
{
    size_t count = profile->hot.loops.count;
    g_autofree uint32_t *order = loop_profile_by_heat(profile);
    g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    profile->source_of = g_new(uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        g_autofree char *title = loop_title(profile->hot.loops.items[order[index]].row);
        size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(by_title, title));
        if (!known) {
            *VECTOR_ADD(profile->sources) = order[index];
            known = profile->sources.count;
            g_hash_table_insert(by_title, g_steal_pointer(&title), GSIZE_TO_POINTER(known));
        }
        profile->source_of[order[index]] = (uint32_t)known - 1;
    }
}

static void list_advice(struct loop_profile *profile)
{
    g_autoptr(GHashTable) advice = NULL;
    for (uint32_t loop = 0; loop < profile->hot.loops.count; loop++) {
        const struct hot_loop *own = &profile->hot.loops.items[loop];
        if (!loop || own->module != own[-1].module) {
            g_clear_pointer(&advice, g_hash_table_unref);
            advice = table_rows_by_loop(&own->module->results.tables[RESULT_ADVICE]);
        }
        g_autofree char *key = row_loop_key(own->row, LOOP_COLUMNS);
        const GPtrArray *rows = g_hash_table_lookup(advice, key);
        for (guint index = 0; rows && index < rows->len; index++) {
            const struct value *row = rows->pdata[index];
            bool takes_callees = g_str_equal(text_or(own->row[LOOP_BOUND], ""), "calls") &&
                                 g_str_equal(text_or(row[ADVICE_KIND], ""), "call");
            *VECTOR_ADD(profile->changes) =
                (struct loop_change){row, loop, row[ADVICE_GAIN].real, takes_callees};
        }
    }
}

/* The outermost loops that do much work, and that neither call MPI nor start teams. */
static void list_threading(struct loop_profile *profile, int64_t all_work_ns)
{
    g_autofree bool *is_taken = g_new0(bool, profile->hot.loops.count);
    for (uint32_t loop = 0; loop < profile->hot.loops.count; loop++) {
        const struct loop_times *times = &profile->times[loop];
        const struct hot_loop *own = &profile->hot.loops.items[loop];
        is_taken[loop] = own->outer != NO_LOOP && is_taken[own->outer];
        bool has_recurrence = false;
        for (size_t index = 0; index < profile->changes.count; index++) {
            const struct loop_change *change = &profile->changes.items[index];
            has_recurrence |= change->loop == loop &&
                              !g_strcmp0(text_or(change->advice[ADVICE_KIND], ""), "recurrence");
        }
        /* One that only calls the work, such as a loop over time steps, is seldom parallel. */
        int64_t nest_ns = times->self_ns;
        for (uint32_t inner = loop + 1;
             inner < profile->hot.loops.count && profile->hot.loops.items[inner].outer != NO_LOOP &&
             profile->hot.loops.items[inner].outer >= loop;
             inner++)
            nest_ns += profile->times[inner].self_ns;
        if (is_taken[loop] || has_recurrence || times->waiting_ns ||
            THREADED_PARTS * times->serial_ns < all_work_ns || 4 * nest_ns < times->serial_ns)
            continue;
        is_taken[loop] = true;
        *VECTOR_ADD(profile->changes) =
            (struct loop_change){NULL, loop, profile->core_count, .is_threading = true};
    }
}

static double saved_share(double gain)
{
    return gain > 1 ? 1 - 1 / gain : 0;
}

/* `lefts_ns` holds, for each change and outlook, the most work that any row would have left. */
static void weigh_row(const struct summing *sums, double *lefts_ns)
{
    const struct loop_profile *profile = sums->profile;
    uint32_t advised_loop = NO_LOOP;
    double saved_ns[OUTLOOKS] = {0}, *by_outlook = lefts_ns + profile->changes.count;
    for (size_t index = 0; index < profile->changes.count; index++) {
        const struct loop_change *change = &profile->changes.items[index];
        const struct loop_times *own = &sums->own[change->loop];
        double own_ns = saved_share(change->gain) * (double)(change->is_threading ? own->serial_ns
                                                             : change->takes_callees
                                                                 ? own->total_ns - own->waiting_ns
                                                                 : own->self_ns);
        lefts_ns[index] = fmax(lefts_ns[index], (double)sums->work_ns - own_ns);
        if (change->is_threading) {
            saved_ns[OUTLOOK_THREADS] += own_ns;
        } else if (change->loop != advised_loop && advice_is_enough(change->advice)) {
            saved_ns[OUTLOOK_ADVICE] += own_ns;
            advised_loop = change->loop;
        }
    }
    for (size_t loop = 0; loop < profile->hot.loops.count; loop++) {
        for (int outlook = OUTLOOK_VECTORISED; outlook <= OUTLOOK_MEMORY; outlook++)
            saved_ns[outlook] +=
                (double)sums->own[loop].self_ns *
                saved_share(profile->hot.loops.items[loop]
                                .row[LOOP_GAIN_VECTORISED + outlook - OUTLOOK_VECTORISED]
                                .real);
    }
    saved_ns[OUTLOOK_THREADS] =
        fmin(saved_ns[OUTLOOK_THREADS], saved_share(profile->core_count) * (double)sums->work_ns);
    for (int outlook = 0; outlook < OUTLOOKS; outlook++)
        by_outlook[outlook] = fmax(by_outlook[outlook], (double)sums->work_ns - saved_ns[outlook]);
}

bool loop_profile_make(struct loop_profile *profile, const struct timeline *timeline,
                       const struct selection *selection, bool with_threads, GError **error)
{
    if (!hot_loops_open(&profile->hot, timeline, selection, error))
        return false;
    size_t count = profile->hot.loops.count;
    g_autofree struct loop_times *own = g_new0(struct loop_times, count);
    g_autofree uint64_t *last_stacks = g_new0(uint64_t, count);
    struct summing sums = {profile, own, last_stacks};
    int64_t all_work_ns = 0, most_work_ns = 0;
    profile->times = g_new0(struct loop_times, count);
    for (guint index = 0; count && index < selection->rows->len; index++) {
        sum_row(&sums, selection, index, &profile->by_frame);
        for (size_t at = 0; at < count * sizeof *own / sizeof(int64_t); at++)
            ((int64_t *)profile->times)[at] += ((int64_t *)own)[at];
        all_work_ns += sums.work_ns;
        most_work_ns = MAX(most_work_ns, sums.work_ns);
    }
    list_sources(profile);
    list_advice(profile);
    if (with_threads && count) {
        profile->core_count =
            selection->loop_options ? (unsigned)selection->loop_options->core_count : 0;
        profile->core_count =
            profile->core_count ? profile->core_count : recorded_cpu_of(timeline).cores_per_rank;
        if (profile->core_count > 1)
            list_threading(profile, all_work_ns);
    }

    size_t saving_count = profile->changes.count + OUTLOOKS;
    g_autofree double *lefts_ns = g_new0(double, saving_count);
    for (guint index = 0; count && index < selection->rows->len; index++) {
        sum_row(&sums, selection, index, NULL);
        weigh_row(&sums, lefts_ns);
    }
    profile->savings_ns = g_new(int64_t, saving_count);
    for (size_t index = 0; index < saving_count; index++)
        profile->savings_ns[index] = most_work_ns - (int64_t)lefts_ns[index];
    return true;
}

bool loop_profile_of_run(struct loop_profile *profile, const struct timeline *timeline,
                         GError **error)
{
    CLEANUP(selection_release) struct selection whole = {0};
    return selection_parse(&whole, &(struct selection_text){0}, timeline, error) &&
           loop_profile_make(profile, timeline, &whole, false, error);
}

void loop_profile_release(struct loop_profile *profile)
{
    hot_loops_release(&profile->hot);
    int_map_release(&profile->by_frame);
    g_free(profile->times);
    g_free(profile->source_of);
    g_free(profile->sources.items);
    g_free(profile->changes.items);
    g_free(profile->savings_ns);
}
