#include "analysis/check/live/unwind.h"

#include "formats/definition_reader.h"
#include "formats/recording_encode.h"
#include "merger/function_names.h"
#include "merger/symbolizer.h"

#include <elfutils/libdwfl.h>

enum {
    MOST_FRAMES = 256,
};

struct live_module {
    struct module is;
    GArray *lookups;
};

static void live_module_free(void *data)
{
    struct live_module *module = data;
    g_free(module->is.path);
    g_free(module->is.build_id);
    g_array_unref(module->lookups);
    g_free(module);
}

static struct live_module *find_module(struct live_stacks *stacks, Dwfl_Module *loaded)
{
    const char *path = dwfl_module_info(loaded, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    struct live_module *module = g_hash_table_lookup(stacks->modules, path);
    if (module)
        return module;
    const unsigned char *id = NULL;
    Dwarf_Addr id_address;
    int id_bytes = dwfl_module_build_id(loaded, &id, &id_address);
    module = g_new(struct live_module, 1);
    *module = (struct live_module){
        {g_strdup(path), build_id_text(id, (size_t)CLAMP(id_bytes, 0, MAX_BUILD_ID_BYTES))},
        g_array_new(false, false, sizeof(struct lookup))};
    g_hash_table_insert(stacks->modules, module->is.path, module);
    return module;
}

static int take_frame(Dwfl_Frame *state, void *data)
{
    struct live_stacks *stacks = data;
    struct live_stack *stack = &stacks->list.items[stacks->list.count - 1];
    Dwarf_Addr address, bias;
    bool is_running;
    if (!dwfl_frame_pc(state, &address, &is_running))
        return DWARF_CB_ABORT;
    address += is_running;
    Dwfl_Module *loaded = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(state)), address - 1);
    if (!loaded || !dwfl_module_getelf(loaded, &bias))
        return DWARF_CB_ABORT;
    struct live_module *module = find_module(stacks, loaded);
    guint known_count = g_hash_table_size(stacks->symbols);
    struct lookup lookup = {address - bias,
                            symbol_table_get(stacks->symbols, module->is.path, address - bias)};
    if (g_hash_table_size(stacks->symbols) > known_count)
        g_array_append_val(module->lookups, lookup);
    *VECTOR_ADD(stack->frames) = (struct live_frame){&module->is, lookup.symbol};
    return stack->frames.count < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static bool add_threads(struct live_stacks *stacks, Dwfl *session,
                        const struct rank_process *process, uint32_t rank, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process->id);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        CLEANUP(thread_release) struct held_thread held = {0};
        pid_t thread = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (!thread_hold(&held, process, thread, error))
            return false;
        *VECTOR_ADD(stacks->list) = (struct live_stack){rank, thread == process->id};
        if (held.id)
            dwfl_getthread_frames(session, thread, take_frame, stacks);
    }
    return true;
}

bool live_stacks_add(struct live_stacks *stacks, const struct rank_process *process, uint32_t rank,
                     GError **error)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    if (!stacks->modules) {
        stacks->modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, live_module_free);
        stacks->symbols = symbol_table_new();
    }
    Dwfl *session = dwfl_begin(&callbacks);
    bool is_done = session && dwfl_linux_proc_report(session, process->id) == 0 &&
                           dwfl_report_end(session, NULL, NULL) == 0 &&
                           dwfl_linux_proc_attach(session, process->id, true) == 0
                       ? add_threads(stacks, session, process, rank, error)
                       : fail(error, "process %d cannot be read: %s", process->id, dwfl_errmsg(-1));
    dwfl_end(session);
    return is_done;
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t one = ((const struct lookup *)left)->return_offset,
             other = ((const struct lookup *)right)->return_offset;
    return (one > other) - (one < other);
}

static void resolve_module(G_GNUC_UNUSED void *path, void *value, G_GNUC_UNUSED void *data)
{
    struct live_module *module = value;
    g_array_sort(module->lookups, compare_offsets);
    const struct lookup *lookups = (const struct lookup *)module->lookups->data;
    G_GNUC_UNUSED bool is_read =
        symbolize(&module->is, INT64_MAX, lookups, module->lookups->len, NULL);
    for (guint at = 0; at < module->lookups->len; at++) {
        if (!lookups[at].symbol->function)
            lookups[at].symbol->function =
                name_by_address(module->is.path, lookups[at].return_offset);
    }
}

void live_stacks_resolve(struct live_stacks *stacks)
{
    if (stacks->modules)
        g_hash_table_foreach(stacks->modules, resolve_module, NULL);
}

void live_stacks_release(struct live_stacks *stacks)
{
    for (size_t at = 0; at < stacks->list.count; at++)
        g_free(stacks->list.items[at].frames.items);
    g_free(stacks->list.items);
    g_clear_pointer(&stacks->modules, g_hash_table_unref);
    g_clear_pointer(&stacks->symbols, g_hash_table_unref);
}
