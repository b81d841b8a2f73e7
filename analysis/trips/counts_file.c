#include "analysis/trips/counts_file.h"

#include "analysis/keepsakes.h"
#include "formats/checksum.h"

#define FILE_NAME "trips.json"

enum {
    SUM_FIELDS = sizeof(struct trip_sums) / sizeof(int64_t),
};

static const struct json_format format = {"ranktape-trips", 1, "loops"};
const char *const coverage_names[COVERAGES] = {"exact", "totals", "partial", "no"};

void trip_sums_add(struct trip_sums *sums, const struct trip_sums *more)
{
    if (!more->entries)
        return;
    sums->least = sums->entries ? MIN(sums->least, more->least) : more->least;
    sums->most = MAX(sums->most, more->most);
    __builtin_add_overflow(sums->entries, more->entries, &sums->entries);
    __builtin_add_overflow(sums->trips, more->trips, &sums->trips);
    for (enum pass_amount amount = 0; amount < PASS_AMOUNTS; amount++)
        __builtin_add_overflow(sums->amounts[amount], more->amounts[amount],
                               &sums->amounts[amount]);
    for (int bin = 0; bin < TRIP_BINS; bin++)
        __builtin_add_overflow(sums->bins[bin], more->bins[bin], &sums->bins[bin]);
}

void loop_counts_release(LoopCountsVector *all)
{
    for (size_t index = 0; index < all->count; index++) {
        g_free(all->items[index].note);
        g_free(all->items[index].by_rank.items);
    }
    g_free(all->items);
}

static char *key_of(const struct value *row)
{
    return g_strconcat(text_or(row[LOOP_MODULE], ""), "+", text_or(row[LOOP_ID], ""), NULL);
}

uint64_t counted_key_hash(const struct value *row)
{
    g_autofree char *key = key_of(row);
    return hash_bytes(key, strlen(key), 0);
}

bool counts_file_exists(const struct timeline *timeline)
{
    g_autofree char *path = beside_recording(timeline, FILE_NAME, NULL);
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

static void read_ranks(struct loop_counts *counts, JsonNode *ranks)
{
    for (guint rank = 0; rank < MOST_COUNTED_RANKS && json_element(ranks, rank); rank++) {
        int64_t fields[SUM_FIELDS] = {0};
        for (guint at = 0; at < SUM_FIELDS; at++) {
            JsonNode *number = json_element(json_element(ranks, rank), at);
            if (number && json_node_get_value_type(number) == G_TYPE_INT64)
                fields[at] = json_node_get_int(number);
        }
        memcpy(VECTOR_ADD(counts->by_rank), fields, sizeof fields);
    }
}

static void read_loop(struct loop_counts *counts, JsonNode *loop)
{
    JsonNode *coverage = json_member(loop, "counted", G_TYPE_STRING),
             *note = json_member(loop, "note", G_TYPE_STRING);
    while (counts->coverage < COUNTED_NOT &&
           !(coverage &&
             g_str_equal(json_node_get_string(coverage), coverage_names[counts->coverage])))
        counts->coverage++;
    counts->note = note ? printable_text(json_node_get_string(note), -1) : NULL;
    counts->is_tangled = json_flag_member(loop, "tangled");
    counts->has_exact_amounts = json_flag_member(loop, "exact_operations");
    counts->cycles_per_ns = json_real_member(loop, "cycles_per_ns");
    read_ranks(counts, json_member(loop, "ranks", JSON_TYPE_ARRAY));
}

static void keep_member(G_GNUC_UNUSED JsonObject *all, const char *key, JsonNode *loop, void *kept)
{
    json_object_set_member(kept, key, json_node_copy(loop));
}

bool counts_file_read(LoopCountsVector *all, const struct loop_profile *profile, GError **error)
{
    g_autofree char *path = beside_recording(profile->hot.timeline, FILE_NAME, error);
    g_autoptr(JsonObject) kept = json_object_new();
    if (!path || !json_file_read(path, format, keep_member, kept, error))
        return false;
    g_autofree uint32_t *order = loop_profile_by_heat(profile);
    for (size_t index = 0; index < profile->hot.loops.count; index++) {
        g_autofree char *key = key_of(profile->hot.loops.items[order[index]].row);
        if (!json_object_has_member(kept, key))
            continue;
        struct loop_counts *counts = VECTOR_ADD(*all);
        *counts = (struct loop_counts){order[index]};
        read_loop(counts, json_object_get_member(kept, key));
    }
    return true;
}

static JsonArray *sums_to_json(const struct trip_sums *sums)
{
    int64_t fields[SUM_FIELDS];
    memcpy(fields, sums, sizeof fields);
    size_t count = SUM_FIELDS;
    while (count && !fields[count - 1])
        count--;
    JsonArray *row = json_array_new();
    for (size_t at = 0; at < count; at++)
        json_array_add_int_element(row, fields[at]);
    return row;
}

static JsonObject *loop_to_json(const struct loop_counts *counts)
{
    JsonObject *loop = json_object_new();
    JsonArray *ranks = json_array_new();
    json_object_set_string_member(loop, "counted", coverage_names[counts->coverage]);
    json_object_set_string_member(loop, "note", counts->note);
    json_object_set_boolean_member(loop, "tangled", counts->is_tangled);
    json_object_set_boolean_member(loop, "exact_operations", counts->has_exact_amounts);
    json_object_set_double_member(loop, "cycles_per_ns", counts->cycles_per_ns);
    for (size_t rank = 0; rank < counts->by_rank.count; rank++)
        json_array_add_array_element(ranks, sums_to_json(&counts->by_rank.items[rank]));
    json_object_set_array_member(loop, "ranks", ranks);
    return loop;
}

bool counts_file_write(const LoopCountsVector *all, const struct loop_profile *profile,
                       GError **error)
{
    g_autofree char *path = beside_recording(profile->hot.timeline, FILE_NAME, error);
    if (!path)
        return false;
    JsonObject *loops = json_object_new();
    for (size_t index = 0; index < all->count; index++) {
        g_autofree char *key = key_of(profile->hot.loops.items[all->items[index].loop].row);
        json_object_set_object_member(loops, key, loop_to_json(&all->items[index]));
    }
    return json_file_write(path, format, loops, error);
}
