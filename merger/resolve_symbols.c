/* Names each place, from the symbols saved beside the recording or else from the binaries. */
#include "formats/checksum.h"
#include "merger/merge.h"
#include "merger/symbolizer.h"
#include "merger/workers.h"

struct resolution {
    struct merge *merge;
    GArray **lookups; /* for each module, or NULL */
    GError **errors;
    atomic_bool has_news;
};

static struct symbol *symbol_of(SymbolTable *table, const struct names *names, size_t place)
{
    const struct module *module = &names->modules.items[names->place_modules.items[place]];
    return symbol_table_get(table, *module->build_id ? module->build_id : module->path,
                            names->places.items[place].module_offset);
}

static int compare_lookups(const void *left, const void *right)
{
    uint64_t one = ((const struct lookup *)left)->return_offset;
    uint64_t other = ((const struct lookup *)right)->return_offset;
    return (one > other) - (one < other);
}

static size_t count_known(const GArray *lookups)
{
    size_t count = 0;
    for (guint index = 0; index < lookups->len; index++) {
        const struct symbol *symbol = g_array_index(lookups, struct lookup, index).symbol;
        count += (symbol->function != NULL) + (symbol->file != NULL);
    }
    return count;
}

static void list_lookups(struct resolution *work, SymbolTable *table)
{
    const struct names *names = &work->merge->names;
    for (size_t place = 1; place < names->places.count; place++) {
        uint32_t index = names->place_modules.items[place];
        const struct module *module = &names->modules.items[index];
        if (module->function)
            continue;
        struct lookup lookup = {names->places.items[place].module_offset,
                                symbol_of(table, names, place)};
        /* Debug information may have been installed since. But without a build id, so may another
         * binary. */
        if (lookup.symbol->file || (lookup.symbol->function && !*module->build_id))
            continue;
        if (!work->lookups[index])
            work->lookups[index] = g_array_new(false, false, sizeof lookup);
        g_array_append_val(work->lookups[index], lookup);
    }
}

static void resolve_modules(struct tasks *tasks, void *data)
{
    struct resolution *work = data;
    for (size_t index; tasks_next(tasks, &index); progress_advance(&work->merge->progress, 1)) {
        const struct module *module = &work->merge->names.modules.items[index];
        g_autoptr(GArray) lookups = work->lookups[index];
        /* The kernel's own little library is no file. */
        if (!lookups || g_str_has_prefix(module->path, "linux-vdso"))
            continue;
        g_array_sort(lookups, compare_lookups);
        size_t known_before = count_known(lookups);
        if (symbolize(module, work->merge->header.start_unix_ns, (struct lookup *)lookups->data,
                      lookups->len, known_before ? NULL : &work->errors[index]) &&
            count_known(lookups) > known_before)
            work->has_news = true;
    }
}

/* Returns whether it learnt anything. */
static bool ask_binaries(struct merge *merge, SymbolTable *table)
{
    size_t count = merge->names.modules.count;
    g_autofree GArray **lookups = g_new0(GArray *, count);
    g_autofree GError **errors = g_new0(GError *, count);
    struct resolution work = {merge, lookups, errors};
    list_lookups(&work, table);
    progress_begin(&merge->progress, "naming functions", count);
    workers_run(count, resolve_modules, &work);
    for (size_t index = 0; index < count; index++) {
        if (errors[index])
            observer_note(merge->progress.observer, "warning: %s, so its functions have no names",
                          errors[index]->message);
        g_clear_error(&errors[index]);
    }
    return work.has_news;
}

/* A function's name, then with its file's name, then with its whole path. */
enum {
    NAME_FORMS = 3,
};

static char *name_in_form(const struct symbol *symbol, int form)
{
    if (!form || !symbol->definition)
        return g_strdup(symbol->function ? symbol->function : "");
    g_autofree char *short_place = g_path_get_basename(symbol->definition);
    return g_strdup_printf("%s (%s)", symbol->function ? symbol->function : "",
                           form == 1 ? short_place : symbol->definition);
}

/* For each name in a module: a hash of a definition, and whether it has others. */
static struct int_map_entry *uses_of(struct int_map *uses, const char *name, uint32_t module)
{
    return int_map_get(uses, hash_bytes(name, strlen(name), module) / 2);
}

static void note_uses(struct int_map *uses, const struct symbol *symbol, uint32_t module)
{
    for (; symbol; symbol = symbol->inlined_into) {
        const char *definition = symbol->definition ? symbol->definition : "";
        int64_t hash = (int64_t)(hash_bytes(definition, strlen(definition), 0) | 1);
        for (int form = 0; form < (symbol->definition ? NAME_FORMS - 1 : 1); form++) {
            g_autofree char *name = name_in_form(symbol, form);
            struct int_map_entry *use = uses_of(uses, name, module);
            use->second |= use->first && use->first != hash;
            use->first = hash;
        }
    }
}

/* The shortest that no other function of the module has. */
static char *unique_name(struct int_map *uses, const struct symbol *symbol, uint32_t module)
{
    for (int form = 0;; form++) {
        g_autofree char *name = name_in_form(symbol, form);
        if (form == NAME_FORMS - 1 || !symbol->definition || !uses_of(uses, name, module)->second)
            return g_steal_pointer(&name);
    }
}

/* Each function that it was inlined into becomes a further place. */
static void name_place(struct names *names, struct int_map *uses, size_t index,
                       const struct symbol *symbol)
{
    for (uint32_t module = names->place_modules.items[index];; symbol = symbol->inlined_into) {
        struct timeline_place *place = &names->places.items[index];
        g_autofree char *name = unique_name(uses, symbol, module);
        place->function = names_text(names, name);
        place->file = names_text(names, symbol->file ? symbol->file : "");
        place->line = symbol->line;
        if (!symbol->inlined_into)
            return;
        struct timeline_place outer = *place;
        place->inlined_into = (uint32_t)(index = names->places.count);
        *VECTOR_ADD(names->places) = outer;
    }
}

static bool load_saved(struct merge *merge, SymbolTable *table, const char *path)
{
    g_autoptr(GError) error = NULL;
    if (symbols_file_read(path, table, &error))
        return true;
    observer_note(merge->progress.observer, "warning: %s", error->message);
    return false;
}

static void complete_table(struct merge *merge, SymbolTable *table, const char *output_folder)
{
    g_autofree char *beside = g_build_filename(merge->folder->path, SYMBOLS_FILE_NAME, NULL);
    g_autofree char *output = g_build_filename(output_folder, SYMBOLS_FILE_NAME, NULL);
    /* A file that we cannot read may hold what no binary can tell any more. */
    bool may_replace = load_saved(merge, table, output);
    if (!g_str_equal(beside, output))
        load_saved(merge, table, beside);
    g_autoptr(GError) error = NULL;
    if (ask_binaries(merge, table) && may_replace && !symbols_file_write(output, table, &error))
        observer_note(merge->progress.observer, "warning: %s", error->message);
}

void resolve_symbols(struct merge *merge, const char *output_folder)
{
    struct names *names = &merge->names;
    g_autoptr(GHashTable) table = symbol_table_new();
    if (merge->folder)
        complete_table(merge, table, output_folder);
    CLEANUP(int_map_release) struct int_map uses = {0};
    for (size_t index = 1; index < names->place_modules.count; index++) {
        uint32_t module = names->place_modules.items[index];
        if (!names->modules.items[module].function)
            note_uses(&uses, symbol_of(table, names, index), module);
    }
    for (size_t index = 1; index < names->place_modules.count; index++) {
        const struct module *module = &names->modules.items[names->place_modules.items[index]];
        const struct symbol in_script = {module->function, module->path,
                                         (uint32_t)names->places.items[index].module_offset};
        name_place(names, &uses, index,
                   module->function ? &in_script : symbol_of(table, names, index));
    }
}
