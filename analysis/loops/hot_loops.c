#include "analysis/loops/hot_loops.h"

#include "analysis/cqa/figures.h"
#include "analysis/cqa/request.h"
#include "analysis/loops/hot_code.h"
#include "analysis/loops/options.h"
#include "analysis/loops/recorded_cpu.h"
#include "analysis/waits/scratch_file.h"
#include "merger/module_file.h"
#include "merger/progress.h"

struct opening {
    struct hot_loops *hot;
    const struct merge_observer *observer;
    struct cqa_request request;
    struct analyser *analyser;
    char *stamp;
    bool has_news;
    GError *failure; /* of LLVM, or of the user's figures */
};

static const char *key_of(const struct hot_module *module)
{
    return *module->build_id ? module->build_id : module->path;
}

/* Results are made anew after a calibration, but not for the lack of one, as on a laptop. */
static char *stamp_of(const struct core *core)
{
    g_autofree char *path = figures_path(core), *figures = NULL;
    g_autofree char *hash = g_file_get_contents(path, &figures, NULL, NULL)
                                ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, figures, -1)
                                : NULL;
    return g_strdup_printf("%s %.8s", core->name, hash ? hash : "");
}

static bool covers(const struct module_loops *saved, const struct hot_module *module)
{
    const struct int_map_entry *entry = NULL;
    while ((entry = int_map_next(&module->addresses, entry)) && saved &&
           int_map_find(&saved->addresses, int_map_key(entry)))
        continue;
    return !entry;
}

static void choose_core(struct opening *work)
{
    if (!work->request.core.core)
        work->request.core = recorded_cpu_of(work->hot->timeline).choice;
    work->stamp = work->stamp ? work->stamp : stamp_of(work->request.core.core);
}

static bool is_current(struct opening *work, const struct module_loops *saved)
{
    g_autofree char *name = g_strndup(saved->stamp, strcspn(saved->stamp, " "));
    const struct core *core =
        work->request.insists_on_core ? work->request.core.core : core_find(name, NULL);
    g_autofree char *stamp = core ? stamp_of(core) : g_strdup("");
    return g_str_has_prefix(saved->stamp, stamp);
}

static void update_module(struct opening *work, struct hot_module *module)
{
    const struct module_loops *saved = g_hash_table_lookup(work->hot->saved, key_of(module));
    bool is_covered = covers(saved, module);
    if (work->failure || (is_covered && (!saved || is_current(work, saved))))
        return;
    g_autoptr(GError) error = NULL;
    CLEANUP(module_file_release) struct module_file file = {0};
    if (!module_file_open_recorded(&file, module->path, module->build_id,
                                   work->hot->timeline->header.start_unix_ns, &error)) {
        if (!is_covered || work->request.insists_on_core)
            observer_note(work->observer, "warning: %s, so %s", error->message,
                          saved ? "only its saved loops are known" : "its loops are not known");
        return;
    }
    choose_core(work);
    struct module_loops *made = module_loops_new(work->stamp);
    made->addresses = module->addresses;
    module->addresses = (struct int_map){0};
    work->request.addresses = &made->addresses;
    if (!analyse_module(work->analyser, &file, module->path, &made->results, &work->failure)) {
        module_loops_free(made);
        return;
    }
    g_hash_table_replace(work->hot->saved, g_strdup(key_of(module)), made);
    work->has_news = true;
}

/* Beside the recording, or in the user's cache if its folder cannot be written. */
static GStrv saved_paths(const struct timeline *timeline)
{
    GStrv paths = companion_paths(timeline, "");
    for (char **path = paths; *path; path++) {
        g_autofree char *folder = g_path_get_dirname(*path);
        g_free(*path);
        *path = g_build_filename(folder, LOOPS_FILE_NAME, NULL);
    }
    if (timeline->recording_path) {
        g_free(paths[0]);
        paths[0] = g_build_filename(timeline->recording_path, LOOPS_FILE_NAME, NULL);
    }
    return paths;
}

static void update_saved(struct opening *work, const struct hot_code *code)
{
    const struct timeline *timeline = work->hot->timeline;
    g_auto(GStrv) paths = saved_paths(timeline);
    g_autoptr(GError) error = NULL;
    /* A file that we cannot read may hold what no binary can tell any more. */
    bool may_replace = saved_loops_read(work->hot->saved, paths[1], &error) &&
                       saved_loops_read(work->hot->saved, paths[0], &error);
    for (size_t index = 0; index < code->modules.count; index++) {
        if (code->modules.items[index].path)
            update_module(work, &code->modules.items[index]);
    }
    g_autofree char *cache_folder = g_path_get_dirname(paths[1]);
    if (work->has_news && may_replace && !work->request.insists_on_core &&
        !saved_loops_write(work->hot->saved, paths[0], NULL)) {
        g_mkdir_with_parents(cache_folder, 0700);
        may_replace = saved_loops_write(work->hot->saved, paths[1], &error);
    }
    if (!may_replace)
        observer_note(work->observer, "warning: %s", error->message);
}

/* Fills `loop_by_place`, whose keys are a module's text and an address. */
static void list_loops(struct hot_loops *hot, const struct hot_module *module,
                       struct int_map *loop_by_place)
{
    const struct module_loops *saved =
        module->path ? g_hash_table_lookup(hot->saved, key_of(module)) : NULL;
    if (!saved)
        return;
    CLEANUP(int_map_release) struct int_map by_header = {0};
    const struct table *table = &saved->results.tables[RESULT_LOOPS];
    for (size_t index = 0; index < table_row_count(table); index++) {
        const struct value *row = table_row(table, index);
        const struct int_map_entry *outer =
            row[LOOP_OUTER].type ? int_map_find(&by_header, address_of_value(row[LOOP_OUTER]))
                                 : NULL;
        *VECTOR_ADD(hot->loops) =
            (struct hot_loop){row, saved, outer ? (uint32_t)outer->first : NO_LOOP};
        int_map_get(&by_header, address_of_value(row[LOOP_ID]) & INT64_MAX)->first =
            (int64_t)hot->loops.count - 1;
    }
    for (const struct int_map_entry *entry = NULL;
         (entry = int_map_next(&saved->addresses, entry));) {
        const struct int_map_entry *loop = (uint64_t)entry->second == NO_ADDRESS
                                               ? NULL
                                               : int_map_find(&by_header, (uint64_t)entry->second);
        if (loop)
            int_map_get(loop_by_place, hash_number(int_map_key(entry), module->text) / 2)->first =
                loop->first;
    }
}

static void describe_stacks(struct hot_loops *hot, const struct int_map *loop_by_place)
{
    const struct timeline *timeline = hot->timeline;
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    hot->frame_count = (uint32_t)timeline->header.frames.count;
    hot->stacks = g_new(struct loop_stack, hot->frame_count);
    hot->stacks[0] = (struct loop_stack){NO_LOOP};
    for (uint32_t frame = 1; frame < hot->frame_count; frame++) {
        struct timeline_frame record = timeline_frame(timeline, frame);
        struct timeline_place place = timeline_place(timeline, record.place);
        struct code_function function =
            context_function(&contexts, context_of_frame(&contexts, frame));
        const struct int_map_entry *own =
            int_map_find(loop_by_place, hash_number(place_address(place), place.module) / 2);
        uint32_t caller = record.caller < frame ? record.caller : 0;
        struct loop_stack stack = hot->stacks[caller];
        stack.is_in_team |= stack.is_waiting;
        stack.is_own = own;
        stack.is_waiting = function.is_waiting || (stack.is_waiting && function.is_system);
        stack.is_in_mpi = function.is_waiting && g_str_has_prefix(function.name, "MPI_");
        if (own) {
            stack.loop = (uint32_t)own->first;
            stack.caller = caller;
        }
        hot->stacks[frame] = stack;
    }
}

static bool open_saved(struct hot_loops *hot, struct hot_code *code,
                       const struct selection *selection, GError **error)
{
    const char *cpu = selection->loop_options ? selection->loop_options->cpu : NULL;
    struct opening work = {hot, selection_observer(selection), {.insists_on_core = cpu}};
    work.request.tables = RESULT_BIT(RESULT_LOOPS) | RESULT_BIT(RESULT_ADVICE) |
                          RESULT_BIT(RESULT_BLOCKS) | RESULT_BIT(RESULT_INSTRUCTIONS);
    hot->saved = saved_loops_new();
    if (cpu && !(work.request.core.core = core_find(cpu, error)))
        return false;
    work.analyser = analyser_new(&work.request);
    if (hot->timeline->header.origin == ORIGIN_RECORDING)
        hot_code_find(code, hot->timeline);
    if (code->modules.count && timeline_check(hot->timeline, NULL))
        update_saved(&work, code);
    analyser_free(work.analyser);
    g_free(work.stamp);
    if (work.failure)
        g_propagate_error(error, work.failure);
    return !work.failure;
}

bool hot_loops_open(struct hot_loops *hot, const struct timeline *timeline,
                    const struct selection *selection, GError **error)
{
    CLEANUP(hot_code_release) struct hot_code code = {0};
    CLEANUP(int_map_release) struct int_map loop_by_place = {0};
    hot->timeline = timeline;
    if (!open_saved(hot, &code, selection, error))
        return false;
    for (size_t index = 0; index < code.modules.count; index++)
        list_loops(hot, &code.modules.items[index], &loop_by_place);
    if (hot->loops.count)
        describe_stacks(hot, &loop_by_place);
    return true;
}

void hot_loops_release(struct hot_loops *hot)
{
    g_clear_pointer(&hot->saved, g_hash_table_unref);
    g_free(hot->loops.items);
    g_free(hot->stacks);
}

void hot_loops_save(const struct timeline *timeline, const struct merge_observer *observer)
{
    CLEANUP(hot_loops_release) struct hot_loops hot = {timeline};
    CLEANUP(hot_code_release) struct hot_code code = {0};
    g_autoptr(GError) error = NULL;
    /* The merge has just spoken of the binaries that are missing. */
    if (!open_saved(&hot, &code, &(struct selection){0}, &error))
        observer_note(observer, "warning: the hot loops were not saved: %s", error->message);
}
