#include "merger/names.h"

#include "formats/checksum.h"

struct place {
    uint32_t kind;
    uint32_t module;
    uint64_t offset;
};

static guint hash_place(const void *place)
{
    return checksum_of(place, sizeof(struct place));
}

static gboolean places_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct place)) == 0;
}

static bool look_up(GHashTable *table, const void *key, uint32_t *number)
{
    void *value = NULL;
    bool is_found = g_hash_table_lookup_extended(table, key, NULL, &value);
    *number = GPOINTER_TO_UINT(value);
    return is_found;
}

static uint32_t add_text(struct names *names, const char *text)
{
    uint32_t offset;
    if (look_up(names->text_offsets, text, &offset))
        return offset;
    offset = (uint32_t)names->text->len;
    g_autofree char *printable = printable_text(text, -1);
    g_string_append_len(names->text, printable, (gssize)strlen(printable) + 1);
    g_hash_table_insert(names->text_offsets, g_strdup(text), GUINT_TO_POINTER(offset));
    return offset;
}

void names_init(struct names *names)
{
    *names = (struct names){
        .text = g_string_new(NULL),
        .text_offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .kind_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .module_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .site_by_place = g_hash_table_new_full(hash_place, places_equal, g_free, NULL),
    };
    g_mutex_init(&names->lock);
    add_text(names, "");
    *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, "Not recorded")};
    *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, "Computing")};
    names_module(names, "", "", NULL);
    enum call_class unused;
    names_site(names, KIND_UNRECORDED, 0, 0, &unused);
}

void names_release(struct names *names)
{
    for (size_t index = 0; index < names->modules.count; index++) {
        g_free(names->modules.items[index].path);
        g_free(names->modules.items[index].build_id);
        g_free(names->modules.items[index].function);
    }
    g_string_free(names->text, true);
    g_hash_table_unref(names->text_offsets);
    g_hash_table_unref(names->kind_by_name);
    g_hash_table_unref(names->module_by_key);
    g_hash_table_unref(names->site_by_place);
    g_free(names->kinds.items);
    g_free(names->modules.items);
    g_free(names->sites.items);
    g_free(names->site_modules.items);
    g_mutex_clear(&names->lock);
}

uint32_t names_text(struct names *names, const char *text)
{
    g_mutex_lock(&names->lock);
    uint32_t offset = add_text(names, text);
    g_mutex_unlock(&names->lock);
    return offset;
}

uint32_t names_kind(struct names *names, const char *name, enum call_class call_class)
{
    uint32_t kind;
    g_mutex_lock(&names->lock);
    name = names->kinds.count < MAX_KINDS - 1 ? name : "Other calls";
    if (!look_up(names->kind_by_name, name, &kind)) {
        kind = (uint32_t)names->kinds.count;
        *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, name), call_class};
        g_hash_table_insert(names->kind_by_name, g_strdup(name), GUINT_TO_POINTER(kind));
    }
    g_mutex_unlock(&names->lock);
    return kind;
}

uint32_t names_module(struct names *names, const char *path, const char *build_id,
                      const char *function)
{
    g_autofree char *key = g_strconcat(*build_id ? build_id : path, "\n", function, NULL);
    uint32_t module;
    g_mutex_lock(&names->lock);
    if (!look_up(names->module_by_key, key, &module)) {
        module = (uint32_t)names->modules.count;
        *VECTOR_ADD(names->modules) =
            (struct module){g_strdup(path), g_strdup(build_id), g_strdup(function)};
        g_hash_table_insert(names->module_by_key, g_strdup(key), GUINT_TO_POINTER(module));
    }
    g_mutex_unlock(&names->lock);
    return module;
}

uint32_t names_site(struct names *names, uint32_t kind, uint32_t module, uint64_t offset,
                    enum call_class *call_class)
{
    struct place place = {kind, module, offset};
    uint32_t site;
    g_mutex_lock(&names->lock);
    if (!look_up(names->site_by_place, &place, &site)) {
        site = (uint32_t)names->sites.count;
        *VECTOR_ADD(names->site_modules) = module;
        *VECTOR_ADD(names->sites) = (struct timeline_site){
            .kind = kind,
            .module = add_text(names, names->modules.items[module].path),
            .module_offset = offset,
        };
        g_hash_table_insert(names->site_by_place, g_memdup2(&place, sizeof place),
                            GUINT_TO_POINTER(site));
    }
    *call_class = names->kinds.items[kind].call_class;
    g_mutex_unlock(&names->lock);
    return site;
}

void names_count_calls(struct names *names, uint32_t kind, uint64_t count)
{
    g_mutex_lock(&names->lock);
    names->kinds.items[kind].count += count;
    g_mutex_unlock(&names->lock);
}

static int compare_rarity(const void *left, const void *right)
{
    const struct timeline_kind *one = *(struct timeline_kind *const *)left;
    const struct timeline_kind *other = *(struct timeline_kind *const *)right;
    return (one->count > other->count) - (one->count < other->count);
}

static void assign_present_bits(struct names *names)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (size_t kind = 0; kind < names->kinds.count; kind++) {
        names->kinds.items[kind].present_bit = (uint16_t)kind;
        if (kind >= KIND_FIRST_CALL)
            g_ptr_array_add(calls, &names->kinds.items[kind]);
    }
    g_ptr_array_sort(calls, compare_rarity);
    for (guint index = 0; index < calls->len; index++)
        ((struct timeline_kind *)calls->pdata[index])->present_bit =
            (uint16_t)MIN(KIND_FIRST_CALL + index, PRESENT_BITS - 1);
}

void names_write(struct names *names, struct append_file *file, struct timeline_header *header)
{
    assign_present_bits(names);
    header->text = append_extent(file, names->text->str, names->text->len);
    header->kinds =
        append_extent(file, names->kinds.items, names->kinds.count * sizeof *names->kinds.items);
    header->sites =
        append_extent(file, names->sites.items, names->sites.count * sizeof *names->sites.items);
}
