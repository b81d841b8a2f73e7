#include "analysis/structure/files.h"

#include "analysis/fortran/fortran.h"
#include "analysis/machine/modules.h"
#include "analysis/profile/contexts.h"
#include "analysis/source/find.h"
#include "merger/function_names.h"
#include "merger/module_file.h"

#include <dirent.h>
#include <sys/stat.h>

void used_modules_find(UsedModules *modules, const struct timeline *timeline)
{
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    CLEANUP(int_map_release) struct int_map by_text = {0};
    CLEANUP(int_map_release) struct int_map seen = {0};
    for (uint32_t frame = 1; frame < timeline->header.frames.count; frame++) {
        uint32_t place = timeline_frame(timeline, frame).place,
                 text = timeline_place(timeline, place).module;
        if (int_map_get(&seen, place)->first++ ||
            context_function(&contexts, context_of_frame(&contexts, frame)).is_system)
            continue;
        struct int_map_entry *known = int_map_get(&by_text, text);
        if (!known->first) {
            const char *path = timeline_text(timeline, text);
            *VECTOR_ADD(*modules) = (struct used_module){path, module_build_id(timeline, path)};
            known->first = (int64_t)modules->count;
        }
        *VECTOR_ADD(modules->items[known->first - 1].places) = place;
    }
}

void used_modules_release(UsedModules *modules)
{
    for (size_t at = 0; at < modules->count; at++)
        g_free(modules->items[at].places.items);
    g_free(modules->items);
}

struct search {
    struct code *code;
    GPtrArray *sources;
    struct int_map listed; /* by device and number, so that a link leads nowhere twice */
    struct int_map taken;
    GQueue folders;
    GQueue links;
};

static bool is_new(struct int_map *seen, const struct stat *status)
{
    return !int_map_get(seen,
                        hash_bytes(&status->st_ino, sizeof status->st_ino, status->st_dev) / 2)
                ->first++;
}

static void take_file(struct search *search, const char *path, const struct stat *status)
{
    if (is_new(&search->listed, status))
        code_list_path(search->code, path);
    if (fortran_is_source(path) && is_new(&search->taken, status))
        g_ptr_array_add(search->sources, code_file_at(search->code, path));
}

static void take_entry(struct search *search, const char *path, bool follows)
{
    struct stat status;
    if ((follows ? stat : lstat)(path, &status) != 0)
        return;
    if (S_ISLNK(status.st_mode))
        g_queue_push_tail(&search->links, g_strdup(path));
    else if (S_ISDIR(status.st_mode) && is_new(&search->listed, &status))
        g_queue_push_tail(&search->folders, g_strdup(path));
    else if (S_ISREG(status.st_mode))
        take_file(search, path, &status);
}

static int compare_entries(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

static void list_folder(struct search *search, const char *folder, bool follows)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0) {
        const char *cause = g_strerror(errno);
        code_add_fault(search->code, FAULT_WARNING, code_file_at(search->code, folder), "%s",
                       cause);
        return;
    }
    for (int at = 0; at < count; at++) {
        g_autofree char *path = g_build_filename(folder, entries[at]->d_name, NULL);
        if (*entries[at]->d_name != '.')
            take_entry(search, path, follows);
        free(entries[at]);
    }
    free(entries);
}

/* Links come last, so that a file goes by its own path. */
static void list_tree(struct search *search, const char *folder)
{
    take_entry(search, folder, true);
    while (search->folders.length || search->links.length) {
        bool is_folder = search->folders.length;
        g_autofree char *path = g_queue_pop_head(is_folder ? &search->folders : &search->links);
        if (is_folder)
            list_folder(search, path, false);
        else
            take_entry(search, path, true);
    }
}

static int compare_files(const void *left, const void *right)
{
    return strcmp((*(struct code_file *const *)left)->path,
                  (*(struct code_file *const *)right)->path);
}

static void end_search(struct search *search)
{
    g_ptr_array_sort(search->sources, compare_files);
    int_map_release(&search->listed);
    int_map_release(&search->taken);
    g_queue_clear_full(&search->folders, g_free);
}

bool files_of_folder(struct code *code, const char *folder, GPtrArray *sources, GError **error)
{
    CLEANUP(end_search) struct search search = {code, sources};
    if (access(folder, R_OK) != 0)
        return fail_with_errno(error, folder);
    list_tree(&search, folder);
    return true;
}

#define EACH_RECORDED_PATH(path, timeline, module)                                                 \
    for (size_t at_ = 0; at_ < (module)->places.count; at_++)                                      \
        for (uint32_t place_ = (module)->places.items[at_];                                        \
             place_ && ((path) = timeline_text(timeline, timeline_place(timeline, place_).file));  \
             place_ = timeline_place(timeline, place_).inlined_into)

/* Adds the paths of the files that were compiled, if the module is still there to tell. */
static void list_compiled(GHashTable *paths, const struct timeline *timeline,
                          const struct used_module *module)
{
    CLEANUP(module_file_release) struct module_file file = {0};
    Dwarf *debug = module_file_open_recorded(&file, module->path, module->build_id,
                                             timeline->header.start_unix_ns, NULL)
                       ? dwfl_module_getdwarf(file.module, &(Dwarf_Addr){0})
                       : NULL;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         debug && dwarf_get_units(debug, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Die whole = unit_with_entries(&unit);
        const char *name = dwarf_diename(&whole);
        if (name && fortran_is_source(name))
            g_hash_table_add(paths, source_path(&unit, name));
    }
}

void files_of_run(struct code *code, const struct timeline *timeline, const UsedModules *modules,
                  char **roots, GPtrArray *sources)
{
    CLEANUP(end_search) struct search search = {code, sources};
    g_autoptr(GHashTable) recorded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct used_module *module = modules->items;
         module && module < modules->items + modules->count; module++) {
        const char *path;
        bool has_fortran = false;
        EACH_RECORDED_PATH (path, timeline, module) {
            if (fortran_is_source(path)) {
                g_hash_table_add(recorded, g_strdup(path));
                has_fortran = true;
            }
        }
        if (has_fortran)
            list_compiled(recorded, timeline, module);
    }
    for (char **root = roots; root && *root; root++) {
        g_autofree char *whole = g_canonicalize_filename(*root, NULL);
        if (**root)
            list_tree(&search, whole);
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, recorded);
    for (void *path; g_hash_table_iter_next(&all, &path, NULL);) {
        g_autofree char *found = source_locate(timeline, path, roots);
        if (!found) {
            code_add_fault(code, FAULT_WARNING, code_file_at(code, path),
                           "this source was not found; name the folder that holds it now");
            continue;
        }
        g_autofree char *whole = g_canonicalize_filename(found, NULL),
                        *folder = g_path_get_dirname(whole);
        take_entry(&search, whole, true);
        /* A module with only constants and interfaces leaves no trace in a binary. */
        if (g_hash_table_add(folders, g_strdup(folder)))
            list_folder(&search, folder, true);
    }
}

/* In whole parts of the paths, and one more if they are the same. */
static size_t shared_end(const char *one, const char *other)
{
    size_t count = 0, own = strlen(one), others = strlen(other);
    for (; own && others && one[own - 1] == other[others - 1]; own--, others--)
        count += one[own - 1] == '/';
    return count + (!own && (!others || other[others - 1] == '/'));
}

static struct code_file *claim_file(struct code *code, const char *recorded_path,
                                    bool may_take_over)
{
    const GPtrArray *paths = code_paths_like(code, recorded_path);
    const char *best = NULL;
    size_t longest = 0;
    for (guint at = 0; paths && at < paths->len; at++) {
        size_t length = shared_end(recorded_path, paths->pdata[at]);
        best = length > longest ? paths->pdata[at] : best;
        longest = MAX(longest, length);
    }
    struct code_file *file = best ? code_file_at(code, best) : NULL;
    if (file && (!file->recorded_path || (may_take_over && longest > file->matched_length))) {
        file->recorded_path = arena_copy(&code->arena, recorded_path, strlen(recorded_path));
        file->matched_length = longest;
    }
    return file && g_str_equal(file->recorded_path, recorded_path) ? file : NULL;
}

struct code_file *files_match(struct code *code, const char *recorded_path)
{
    struct code_file *file = g_hash_table_lookup(code->file_by_recorded_path, recorded_path);
    if (file)
        return file;
    file = claim_file(code, recorded_path, false);
    file = file ? file : code_file_at(code, recorded_path);
    file->recorded_path = file->recorded_path ? file->recorded_path : file->path;
    g_hash_table_insert(code->file_by_recorded_path, g_strdup(recorded_path), file);
    return file;
}

void files_match_run(struct code *code, const struct timeline *timeline, const UsedModules *modules)
{
    for (int round = 0; round < 2; round++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (size_t at = 0; at < modules->count; at++) {
            const char *path;
            EACH_RECORDED_PATH (path, timeline, &modules->items[at]) {
                if (*path && g_hash_table_add(seen, (void *)path))
                    round ? files_match(code, path) : claim_file(code, path, true);
            }
        }
    }
}
