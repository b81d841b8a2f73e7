#include "merger/names.h"

#include "formats/checksum.h"
#include "formats/totals.h"

#define OTHER_CALLS "Other calls"

enum {
    MAX_FRAMES = 1 << 21,
};

struct address {
    uint64_t module;
    uint64_t offset;
};

static guint hash_address(const void *address)
{
    return checksum_of(address, sizeof(struct address));
}

static gboolean addresses_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct address)) == 0;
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
        .place_by_address = g_hash_table_new_full(hash_address, addresses_equal, g_free, NULL),
    };
    g_mutex_init(&names->lock);
    add_text(names, "");
    *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, "Not recorded")};
    *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, "Computing")};
    names_module(names, "", "", NULL);
    enum call_class unused;
    names_site(names, KIND_UNRECORDED, names_frame(names, 0, 0, 0), &unused);
}

void names_copy(struct names *names, const struct timeline *timeline)
{
    const struct timeline_header *header = &timeline->header;
    g_string_append_len(g_string_truncate(names->text, 0), timeline->text, header->text.size_bytes);
    names->kinds.count = names->sites.count = names->places.count = names->frames.count = 0;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        *VECTOR_ADD(names->kinds) = timeline->kinds[kind];
    for (uint32_t site = 0; site < timeline->site_count; site++)
        *VECTOR_ADD(names->sites) = timeline->sites[site];
    for (uint32_t place = 0; place < header->places.count; place++)
        *VECTOR_ADD(names->places) = timeline_place(timeline, place);
    for (uint32_t frame = 0; frame < header->frames.count; frame++)
        *VECTOR_ADD(names->frames) = timeline_frame(timeline, frame);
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
    g_hash_table_unref(names->place_by_address);
    int_map_release(&names->frame_by_parts);
    int_map_release(&names->site_by_parts);
    g_free(names->kinds.items);
    g_free(names->modules.items);
    g_free(names->sites.items);
    g_free(names->places.items);
    g_free(names->place_modules.items);
    g_free(names->frames.items);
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
    if (!look_up(names->kind_by_name, name, &kind) &&
        (names->kinds.count >= MAX_KINDS - 1 || names->sealed_text_bytes)) {
        name = OTHER_CALLS;
        call_class = CLASS_OTHER;
    }
    if (!look_up(names->kind_by_name, name, &kind)) {
        kind = (uint32_t)names->kinds.count;
        *VECTOR_ADD(names->kinds) = (struct timeline_kind){add_text(names, name), call_class};
        g_hash_table_insert(names->kind_by_name, g_strdup(name), GUINT_TO_POINTER(kind));
    }
    g_mutex_unlock(&names->lock);
    return kind;
}

uint32_t names_find_kind(struct names *names, const char *name)
{
    uint32_t kind;
    g_mutex_lock(&names->lock);
    look_up(names->kind_by_name, name, &kind);
    g_mutex_unlock(&names->lock);
    return kind;
}

void names_seal(struct names *names)
{
    names_kind(names, PAUSE_NAME, CLASS_PAUSE);
    names_kind(names, OTHER_CALLS, CLASS_OTHER);
    names->sealed_text_bytes = names->text->len;
}

uint32_t names_shared_text(struct names *names, const char *text)
{
    uint32_t offset = names_text(names, text);
    return !names->sealed_text_bytes || offset < names->sealed_text_bytes ? offset : 0;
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

void names_count_module(struct names *names, uint32_t module)
{
    g_mutex_lock(&names->lock);
    names->modules.items[module].rank_count++;
    g_mutex_unlock(&names->lock);
}

/* Code outside every module has an address that means nothing on another rank. */
static uint32_t add_place(struct names *names, uint32_t module, uint64_t offset)
{
    struct address address = {module, module ? offset : 0};
    uint32_t place;
    if (look_up(names->place_by_address, &address, &place))
        return place;
    place = (uint32_t)names->places.count;
    *VECTOR_ADD(names->place_modules) = module;
    *VECTOR_ADD(names->places) = (struct timeline_place){
        .module = add_text(names, names->modules.items[module].path),
        .module_offset = address.offset,
    };
    g_hash_table_insert(names->place_by_address, g_memdup2(&address, sizeof address),
                        GUINT_TO_POINTER(place));
    return place;
}

uint32_t names_frame(struct names *names, uint32_t caller, uint32_t module, uint64_t offset)
{
    g_mutex_lock(&names->lock);
    uint32_t place = add_place(names, module, offset);
    if (names->frames.count >= MAX_FRAMES &&
        !int_map_find(&names->frame_by_parts, (uint64_t)caller << 32 | place))
        caller = 0;
    struct int_map_entry *known =
        int_map_get(&names->frame_by_parts, (uint64_t)caller << 32 | place);
    if (!known->second++) {
        known->first = (int64_t)names->frames.count;
        *VECTOR_ADD(names->frames) = (struct timeline_frame){0, place, caller};
    }
    uint32_t frame = (uint32_t)known->first;
    g_mutex_unlock(&names->lock);
    return frame;
}

uint32_t names_site(struct names *names, uint32_t kind, uint32_t frame, enum call_class *call_class)
{
    g_mutex_lock(&names->lock);
    struct int_map_entry *known = int_map_get(&names->site_by_parts, (uint64_t)kind << 32 | frame);
    if (!known->second++) {
        known->first = (int64_t)names->sites.count;
        *VECTOR_ADD(names->sites) = (struct timeline_site){kind, frame};
    }
    uint32_t site = (uint32_t)known->first;
    *call_class = names->kinds.items[kind].call_class;
    g_mutex_unlock(&names->lock);
    return site;
}

void names_count_calls(struct names *names, const struct totals *totals)
{
    g_mutex_lock(&names->lock);
    for (size_t kind = KIND_FIRST_CALL; kind < totals->by_kind.count; kind++)
        names->kinds.items[kind].count += (uint64_t)totals->by_kind.items[kind].count;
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

static struct record_list write_modules(struct names *names, struct append_file *file)
{
    g_autofree struct timeline_module *records =
        g_new(struct timeline_module, names->modules.count);
    size_t count = 0;
    for (size_t index = 1; index < names->modules.count; index++) {
        const struct module *module = &names->modules.items[index];
        if (!module->function)
            records[count++] =
                (struct timeline_module){0, add_text(names, module->path),
                                         add_text(names, module->build_id), module->rank_count};
    }
    return append_records(file, records, count, sizeof *records);
}

void names_sum_calls(struct names *names, struct mergers *mergers)
{
    g_autofree uint64_t *counts = g_new(uint64_t, names->kinds.count);
    for (size_t kind = 0; kind < names->kinds.count; kind++)
        counts[kind] = names->kinds.items[kind].count;
    mergers_sum(mergers, counts, names->kinds.count);
    for (size_t kind = 0; kind < names->kinds.count; kind++)
        names->kinds.items[kind].count = counts[kind];
    assign_present_bits(names);
}

void names_write_calls(struct names *names, struct append_file *file,
                       struct timeline_header *header)
{
    header->kinds =
        append_extent(file, names->kinds.items, names->kinds.count * sizeof *names->kinds.items);
    header->sites =
        append_extent(file, names->sites.items, names->sites.count * sizeof *names->sites.items);
}

void names_write_places(struct names *names, struct append_file *file,
                        struct timeline_header *header)
{
    header->modules = write_modules(names, file);
    header->places =
        append_records(file, names->places.items, names->places.count, sizeof *names->places.items);
    header->frames =
        append_records(file, names->frames.items, names->frames.count, sizeof *names->frames.items);
    header->text = append_extent(file, names->text->str, names->text->len);
}
