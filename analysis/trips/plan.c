/* Chooses a run's hottest loops, and writes the plan for counting them. */
#include "analysis/loops/hot_code.h"
#include "analysis/trips/copy.h"
#include "analysis/trips/counts_file.h"
#include "analysis/trips/pass_amounts.h"
#include "analysis/trips/trips.h"
#include "formats/draft_file.h"
#include "formats/trip_plan.h"

enum {
    /* A loop is counted if it has this part of all CPU time. */
    HOT_PARTS = 500,
};

struct planning {
    struct trip_plan plan;
    const struct value *rows[MAX_PLANNED_LOOPS];
    ByteVector bytes; /* room for the plan, and then its copies */
};

struct planned_module {
    struct binary binary;
    struct decoder decoder;
    struct code_reader reader;
    struct int_map outsiders_targets;
    uint64_t hash;
};

static void planned_module_release(struct planned_module *module)
{
    binary_release(&module->binary);
    decoder_release(&module->decoder);
    int_map_release(&module->reader.endings);
    int_map_release(&module->outsiders_targets);
}

/* The hottest first, and then, while there is room, the loops around those. */
static void choose_loops(struct planning *work, const struct loop_profile *profile)
{
    g_autofree uint32_t *order = loop_profile_by_heat(profile);
    g_autofree bool *is_chosen = g_new0(bool, profile->hot.loops.count);
    uint32_t chosen[MAX_PLANNED_LOOPS], count = 0;
    int64_t all_ns = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&profile->by_frame, sum));)
        all_ns += sum->second;
    for (; count < MIN(profile->hot.loops.count, MAX_PLANNED_LOOPS) &&
           profile->times[order[count]].self_ns > all_ns / HOT_PARTS;
         count++)
        is_chosen[chosen[count] = order[count]] = true;
    for (uint32_t index = 0; index < count; index++) {
        const struct hot_loop *loop = &profile->hot.loops.items[chosen[index]];
        if (loop->outer != NO_LOOP && !is_chosen[loop->outer] && count < MAX_PLANNED_LOOPS)
            is_chosen[chosen[count++] = loop->outer] = true;
        work->rows[index] = loop->row;
        work->plan.loops[index] =
            (struct planned_loop){counted_key_hash(loop->row), .outcome = TRIPS_NO_BINARY};
    }
    work->plan.loop_count = count;
}

/* The address of the loop's header if it is in the module and has no outcome yet, or NO_ADDRESS. */
static uint64_t waiting_address(const struct planning *work, uint32_t number, const char *module)
{
    const struct value *row = work->rows[number];
    return work->plan.loops[number].outcome == TRIPS_NO_BINARY &&
                   g_str_equal(text_or(row[LOOP_MODULE], ""), module)
               ? address_of_value(row[LOOP_ID])
               : NO_ADDRESS;
}

static enum trip_outcome plan_loop(struct detour *detour, uint64_t address, uint32_t number)
{
    const struct graph *graph = &detour->function->graph;
    uint32_t loop = 0;
    while (loop < graph->loops.count &&
           block_address(graph, graph->loops.items[loop].header) != address)
        loop++;
    if (loop == graph->loops.count)
        return TRIPS_UNREADABLE_CODE;
    return detour_add_loop(detour, loop, number) ? TRIPS_COUNTED : TRIPS_NO_ROOM;
}

static void plan_function(struct planning *work, struct planned_module *module,
                          const struct routine *routine)
{
    CLEANUP(function_release) struct function function = {0};
    struct detour detour = {&function};
    bool is_read = function_read(&function, &module->reader, routine, &module->outsiders_targets);
    for (uint32_t number = 0; number < work->plan.loop_count; number++) {
        struct planned_loop *planned = &work->plan.loops[number];
        uint64_t address = waiting_address(work, number, module->binary.name);
        if (address >= routine->address && address < routine->end)
            planned->outcome =
                is_read ? plan_loop(&detour, address, number) : TRIPS_UNREADABLE_CODE;
    }
    for (struct counted_loop *loop = detour.loops; loop < detour.loops + detour.loop_count; loop++)
        pass_amounts_plan(&work->plan.loops[loop->number], loop, &detour, &module->reader,
                          real_of(work->rows[loop->number][LOOP_CYCLES]));
    if (detour.loop_count) {
        copy_append(&work->bytes, &detour, module->hash);
        work->plan.copy_count++;
    }
    g_free(detour.marks);
}

static uint64_t hash_module(const struct module_file *file, const char *path)
{
    const unsigned char *build_id;
    GElf_Addr place;
    int size_bytes = dwfl_module_build_id(file->module, &build_id, &place);
    return size_bytes > 0 ? hash_bytes(build_id, (size_t)size_bytes, 0)
                          : hash_bytes(path, strlen(path), 0);
}

static void plan_module(struct planning *work, const struct hot_module *hot, int64_t run_unix_ns)
{
    CLEANUP(planned_module_release) struct planned_module module = {0};
    bool is_wanted = false;
    for (uint32_t number = 0; hot->path && number < work->plan.loop_count; number++)
        is_wanted |= waiting_address(work, number, hot->path) != NO_ADDRESS;
    if (!is_wanted ||
        !module_file_open_recorded(&module.binary.file, hot->path, hot->build_id, run_unix_ns,
                                   NULL) ||
        !binary_read(&module.binary, hot->path, NULL) ||
        !decoder_start(&module.decoder, MACHINE_X86_64, 0, NULL))
        return;
    module.reader = (struct code_reader){&module.binary, &module.decoder};
    module.hash = hash_module(&module.binary.file, hot->path);
    find_outsiders_targets(&module.outsiders_targets, &module.binary);
    for (uint32_t number = 0; number < work->plan.loop_count; number++) {
        uint64_t address = waiting_address(work, number, hot->path);
        const struct routine *routine = binary_routine(&module.binary, address);
        if (routine && module.binary.machine != MACHINE_X86_64)
            work->plan.loops[number].outcome = TRIPS_OTHER_MACHINE;
        else if (routine)
            plan_function(work, &module, routine);
    }
}

bool trips_write_plan(const struct timeline *profile, const char *plan_path, size_t *loop_count,
                      GError **error)
{
    CLEANUP(loop_profile_release) struct loop_profile loops = {0};
    CLEANUP(hot_code_release) struct hot_code code = {0};
    *loop_count = 0;
    if (!loop_profile_of_run(&loops, profile, error))
        return false;
    struct planning work = {{TRIP_PLAN_MAGIC, .profile_unix_ns = profile->header.start_unix_ns}};
    choose_loops(&work, &loops);
    hot_code_find(&code, profile);
    bytes_append(&work.bytes, &work.plan, sizeof work.plan);
    for (size_t index = 0; index < code.modules.count; index++)
        plan_module(&work, &code.modules.items[index], profile->header.start_unix_ns);

    CLEANUP(bytes_release) ByteVector bytes = work.bytes;
    struct trip_plan *plan = memcpy(bytes.items, &work.plan, sizeof work.plan);
    plan->checksum = trip_plan_checksum(plan, bytes.count);
    *loop_count = plan->loop_count;
    return timeline_check(profile, error) &&
           draft_file_write_whole(plan_path, bytes.items, bytes.count, error);
}
