/* Names each call site, from the symbols saved beside the recording or else from the binaries. */
#include "merger/merge.h"
#include "merger/symbolizer.h"

static struct symbol *symbol_of(SymbolTable *table, const struct names *names, size_t site)
{
    const struct module *module = &names->modules.items[names->site_modules.items[site]];
    return symbol_table_get(table, *module->build_id ? module->build_id : module->path,
                            names->sites.items[site].module_offset);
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

/* Returns whether it learnt anything. */
static bool resolve_module(struct merge *merge, SymbolTable *table, uint32_t index)
{
    const struct names *names = &merge->names;
    const struct module *module = &names->modules.items[index];
    g_autoptr(GArray) lookups = g_array_new(false, false, sizeof(struct lookup));
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t site = 0; site < names->sites.count; site++) {
        if (names->site_modules.items[site] != index)
            continue;
        struct lookup lookup = {names->sites.items[site].module_offset,
                                symbol_of(table, names, site)};
        /* Debug information may have been installed since. But without a build id, so may another
         * binary. */
        bool is_settled = lookup.symbol->file || (lookup.symbol->function && !*module->build_id);
        if (!is_settled && g_hash_table_add(listed, lookup.symbol))
            g_array_append_val(lookups, lookup);
    }
    if (!lookups->len)
        return false;

    g_array_sort(lookups, compare_lookups);
    size_t known_before = count_known(lookups);
    g_autoptr(GError) error = NULL;
    if (!symbolize(module, (struct lookup *)lookups->data, lookups->len, &error) && !known_before)
        observer_note(merge->progress.observer, "warning: %s, so its call sites have no names",
                      error->message);
    return count_known(lookups) > known_before;
}

static bool load_saved(struct merge *merge, SymbolTable *table, const char *path)
{
    g_autoptr(GError) error = NULL;
    if (symbols_file_read(path, table, &error))
        return true;
    observer_note(merge->progress.observer, "warning: %s", error->message);
    return false;
}

void resolve_symbols(struct merge *merge, const char *output_folder)
{
    struct names *names = &merge->names;
    g_autoptr(GHashTable) table = symbol_table_new();
    g_autofree char *beside = g_build_filename(merge->folder->path, SYMBOLS_FILE_NAME, NULL);
    g_autofree char *output = g_build_filename(output_folder, SYMBOLS_FILE_NAME, NULL);
    /* A file that we cannot read may hold what no binary can tell any more. */
    bool may_replace = load_saved(merge, table, output), has_news = false;
    if (!g_str_equal(beside, output))
        load_saved(merge, table, beside);

    progress_begin(&merge->progress, "naming call sites", names->modules.count);
    for (uint32_t module = 1; module < names->modules.count; module++) {
        has_news |= !names->modules.items[module].function && resolve_module(merge, table, module);
        progress_advance(&merge->progress, 1);
    }
    for (size_t index = 0; index < names->sites.count; index++) {
        struct timeline_site *site = &names->sites.items[index];
        const struct module *module = &names->modules.items[names->site_modules.items[index]];
        const struct symbol in_script = {module->function, module->path,
                                         (uint32_t)site->module_offset};
        const struct symbol *symbol =
            module->function ? &in_script : symbol_of(table, names, index);
        site->function = names_text(names, symbol->function ? symbol->function : "");
        site->file = names_text(names, symbol->file ? symbol->file : "");
        site->line = symbol->line;
    }

    g_autoptr(GError) error = NULL;
    if (has_news && may_replace && !symbols_file_write(output, table, &error))
        observer_note(merge->progress.observer, "warning: %s", error->message);
}
