/* A dictionary as on the viewer's wire, and then a hash of it, the timeline and the release. */
#include "report/saved_tables.h"

#include "analysis/table/packing.h"
#include "formats/checksum.h"
#include "formats/draft_file.h"

#define ENDING ".tables"

enum {
    LEAST_CALLS = 1000000,
    LEAST_ROWS = 1000,
};

struct saved_tables {
    char *path;
    uint64_t seed;
    GVariant *earlier; /* may be NULL */
    GVariantDict *all; /* NULL until one is new */
};

static GVariant *read_file(const struct saved_tables *saved)
{
    g_autofree char *content = NULL;
    size_t size_bytes;
    uint64_t stamp;
    if (!g_file_get_contents(saved->path, &content, &size_bytes, NULL) || size_bytes < sizeof stamp)
        return NULL;
    size_bytes -= sizeof stamp;
    memcpy(&stamp, content + size_bytes, sizeof stamp);
    if (stamp != hash_bytes(content, size_bytes, saved->seed))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&content), size_bytes);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
}

struct saved_tables *saved_tables_open(const struct timeline *timeline,
                                       const struct selection *selection)
{
    if ((timeline_call_count(timeline) < LEAST_CALLS && timeline->row_count < LEAST_ROWS) ||
        selection->rank_count < timeline->rank_count || selection->from_ns > 0 ||
        selection->to_ns < timeline->header.duration_ns)
        return NULL;
    struct saved_tables *saved = g_new0(struct saved_tables, 1);
    saved->path = g_strconcat(timeline->path, ENDING, NULL);
    saved->seed =
        hash_bytes(&timeline->header, sizeof timeline->header, g_str_hash(RANKTAPE_VERSION));
    saved->earlier = read_file(saved);
    return saved;
}

/* Loops, for one, also depend on the binaries and on this machine's calibration. */
static bool may_be_saved(const char *key)
{
    static const char *const names[] = {
        "summary",      "findings",   "efficiency",     "ranks",          "calls",
        "call_profile", "call_sites", "messages",       "message_sizes",  "collectives",
        "one_sided",    "files",      "waits",          "causes",         "critical_path",
        "functions",    "lines",      "top_down",       "bottom_up",      "cpu_time",
        "busy_cores",   "threads",    "openmp_profile", "region_profile", "function_counters",
        "topology",     NULL};
    g_autofree char *name = g_strndup(key, strcspn(key, " "));
    return g_strv_contains(names, name);
}

bool saved_tables_get(const struct saved_tables *saved, const char *key, struct excerpt *excerpt)
{
    g_autofree char *count_key = g_strconcat(key, " count", NULL);
    get_table(saved->earlier, key, &excerpt->table);
    excerpt->whole_count = (size_t)get_number(saved->earlier, count_key);
    return excerpt->table.column_count;
}

void saved_tables_put(struct saved_tables *saved, const char *key, const struct excerpt *excerpt)
{
    if (excerpt->table.failure || !may_be_saved(key))
        return;
    saved->all = saved->all ? saved->all : g_variant_dict_new(saved->earlier);
    g_autofree char *count_key = g_strconcat(key, " count", NULL);
    put_table(saved->all, key, &excerpt->table);
    put_number(saved->all, count_key, (int64_t)excerpt->whole_count);
}

void saved_tables_write(struct saved_tables *saved)
{
    if (!saved->all)
        return;
    g_autoptr(GVariant) whole = g_variant_ref_sink(g_variant_dict_end(saved->all));
    g_clear_pointer(&saved->all, g_variant_dict_unref);
    CLEANUP(bytes_release) ByteVector bytes = {0};
    bytes_append(&bytes, g_variant_get_data(whole), g_variant_get_size(whole));
    uint64_t stamp = hash_bytes(bytes.items, bytes.count, saved->seed);
    bytes_append(&bytes, &stamp, sizeof stamp);
    G_GNUC_UNUSED bool is_written =
        draft_file_write_whole(saved->path, bytes.items, bytes.count, NULL);
}

void saved_tables_free(struct saved_tables *saved)
{
    g_clear_pointer(&saved->earlier, g_variant_unref);
    g_clear_pointer(&saved->all, g_variant_dict_unref);
    g_free(saved->path);
    g_free(saved);
}
