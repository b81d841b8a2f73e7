#include "analysis/check/problem_list.h"

#include "analysis/table/table.h"
#include "analysis/words.h"

const char *const severity_names[] = {"error", "warning"};
const char *const state_names[] = {"new", "not fixed", "suppressed", "fixed"};
const char *const finder_names[] = {"mpi", "leaks", "memory", "helgrind", "tsan"};

struct problems *problems_new(void)
{
    struct problems *problems = g_new(struct problems, 1);
    *problems = (struct problems){.doubts = g_ptr_array_new(),
                                  g_hash_table_new(g_str_hash, g_str_equal),
                                  .check = "",
                                  "",
                                  "",
                                  "",
                                  .texts = g_string_chunk_new(4096),
                                  g_ptr_array_new_with_free_func(g_free)};
    return problems;
}

void problems_free(struct problems *problems)
{
    EACH_PROBLEM (problem, problems)
        g_free(problem->added_ranks.items);
    g_free(problems->list.items);
    g_ptr_array_unref(problems->doubts);
    g_hash_table_unref(problems->line_prints);
    int_map_release(&problems->places);
    g_string_chunk_free(problems->texts);
    g_ptr_array_unref(problems->arrays);
    g_free(problems);
}

const char *problems_keep(struct problems *problems, const char *text)
{
    g_autofree char *plain = printable_text(text ? text : "", -1);
    return g_string_chunk_insert_const(problems->texts, plain);
}

static void *keep_array(struct problems *problems, const void *items, size_t size_bytes)
{
    void *copy = g_memdup2(items, size_bytes);
    g_ptr_array_add(problems->arrays, copy);
    return copy;
}

static struct problem keep_problem(struct problems *problems, struct problem problem)
{
    struct problem_location *locations =
        keep_array(problems, problem.locations, problem.location_count * sizeof *locations);
    for (size_t at = 0; at < problem.location_count; at++) {
        struct problem_frame *frames =
            keep_array(problems, locations[at].frames, locations[at].frame_count * sizeof *frames);
        for (size_t depth = 0; depth < locations[at].frame_count; depth++) {
            frames[depth].function = problems_keep(problems, frames[depth].function);
            frames[depth].file = problems_keep(problems, frames[depth].file);
        }
        locations[at].role = problems_keep(problems, locations[at].role);
        locations[at].frames = frames;
    }
    problem.kind = problems_keep(problems, problem.kind);
    problem.message = problems_keep(problems, problem.message);
    problem.locations = locations;
    return problem;
}

struct listed_problem *problems_append(struct problems *problems,
                                       const struct listed_problem *problem)
{
    struct listed_problem *copy = VECTOR_ADD(problems->list);
    *copy = (struct listed_problem){
        keep_problem(problems, problem->is), problem->finder, problem->state,
        .ranks = problems_keep(problems, problem->ranks), problems_keep(problems, problem->id)};
    return copy;
}

uint64_t hash_text(const char *text, uint64_t seed)
{
    return hash_bytes(text ? text : "", text ? strlen(text) : 0, seed);
}

static uint64_t merging_key(const struct problem *problem)
{
    uint64_t key = hash_text(problem->kind, problem->severity);
    key = hash_number((uint64_t)(problem->keeps_own_row ? problem->rank : NOT_KNOWN), key);
    for (size_t at = 0; at < problem->location_count; at++) {
        const struct problem_location *location = &problem->locations[at];
        for (size_t depth = 0; depth < MIN(location->frame_count, TELLING_FRAMES); depth++) {
            const struct problem_frame *frame = &location->frames[depth];
            key = hash_text(frame->function, hash_text(frame->file, key + frame->line));
        }
        key = hash_text(location->role, key);
    }
    return key / 2;
}

/* As unsigned numbers, what is not known comes last. */
static bool is_earlier(const struct problem *one, const struct problem *other)
{
    return one->time_ns != other->time_ns ? (uint64_t)one->time_ns < (uint64_t)other->time_ns
                                          : (uint64_t)one->rank < (uint64_t)other->rank;
}

void problems_add(struct problems *problems, const struct problem *problem)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&problems->lock);
    struct int_map_entry *place = int_map_get(&problems->places, merging_key(problem));
    if (!place->first) {
        problems_append(problems, &(struct listed_problem){*problem, problems->finder})->is.count =
            0;
        place->first = (int64_t)problems->list.count;
    }
    struct listed_problem *listed = &problems->list.items[place->first - 1];
    uint64_t count = listed->is.count + MAX(problem->count, 1);
    if (is_earlier(problem, &listed->is))
        listed->is = keep_problem(problems, *problem);
    listed->is.count = count;
    size_t rank_count = listed->added_ranks.count;
    if (problem->rank >= 0 &&
        (!rank_count || listed->added_ranks.items[rank_count - 1] != problem->rank))
        *VECTOR_ADD(listed->added_ranks) = (int32_t)problem->rank;
}

void problems_add_doubt(struct problems *problems, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&problems->lock);
    const char *kept = problems_keep(problems, text);
    problems->is_thorough[problems->finder] = false;
    if (!g_ptr_array_find(problems->doubts, kept, NULL))
        g_ptr_array_add(problems->doubts, (char *)kept);
}

void problems_name_ranks(struct problems *problems)
{
    EACH_PROBLEM (problem, problems) {
        g_autofree char *ranks =
            words_of_ranks(problem->added_ranks.items, problem->added_ranks.count);
        problem->ranks = problems_keep(problems, ranks);
    }
}

static int compare_urgency(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct listed_problem *one = left, *other = right;
    int64_t pairs[][2] = {{MAX(one->state, STATE_NOT_FIXED), MAX(other->state, STATE_NOT_FIXED)},
                          {one->is.severity, other->is.severity}};
    return compare_keys(pairs, G_N_ELEMENTS(pairs));
}

void problems_sort(struct problems *problems)
{
    if (problems->list.count)
        g_qsort_with_data(problems->list.items, (int)problems->list.count,
                          sizeof *problems->list.items, compare_urgency, NULL);
}

size_t problems_count_open(const struct problems *problems, enum severity severity)
{
    size_t count = 0;
    EACH_PROBLEM (problem, problems)
        count += problem_is_open(problem) && problem->is.severity == severity;
    return count;
}

struct problem_frame problem_own_frame(const struct problem *problem)
{
    return problem->location_count && problem->locations->frame_count
               ? *problem->locations->frames
               : (struct problem_frame){"", ""};
}
