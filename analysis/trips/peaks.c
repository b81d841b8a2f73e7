#include "analysis/trips/peaks.h"

#include "analysis/keepsakes.h"
#include "analysis/registry.h"
#include "formats/json_file.h"

#define FILE_NAME "peaks.json"

/* Neither a peak nor a sampled time is more exact than this. */
#define ROOF_TOLERANCE 1.1

static const struct json_format format = {"ranktape-peaks", 1, "peaks"};
const char *const peak_names[PEAKS] = {"fp64", "fp32", "L1", "L2", "L3", "memory"};

static const char *unit_of(enum peak peak)
{
    return peak < PEAK_FIRST_CACHE ? "gflops" : "gbytes_per_s";
}

static void read_peak(G_GNUC_UNUSED JsonObject *all, const char *name, JsonNode *node, void *data)
{
    struct peaks *peaks = data;
    for (enum peak peak = 0; peak < PEAKS; peak++) {
        if (g_str_equal(name, peak_names[peak]))
            peaks->rates[peak] = json_real_member(node, unit_of(peak));
    }
}

bool peaks_read(struct peaks *peaks, const struct timeline *timeline, GError **error)
{
    g_autofree char *path = beside_recording(timeline, FILE_NAME, NULL);
    return !path || json_file_read(path, format, read_peak, peaks, error);
}

bool peaks_write(const struct peaks *peaks, const struct timeline *timeline, GError **error)
{
    g_autofree char *path = beside_recording(timeline, FILE_NAME, error);
    if (!path)
        return false;
    JsonObject *all = json_object_new();
    for (enum peak peak = 0; peak < PEAKS; peak++) {
        if (peaks->rates[peak] > 0) {
            JsonObject *one = json_object_new();
            json_object_set_double_member(one, unit_of(peak), peaks->rates[peak]);
            json_object_set_object_member(all, peak_names[peak], one);
        }
    }
    return json_file_write(path, format, all, error);
}

struct roof peaks_roof(const struct peaks *peaks, bool is_single, double intensity, double gflops)
{
    enum peak arithmetic = is_single ? PEAK_SINGLE : PEAK_DOUBLE;
    struct roof top = {arithmetic, peaks->rates[arithmetic]}, roof = top;
    for (enum peak peak = PEAK_MEMORY; peak >= PEAK_FIRST_CACHE; peak--) {
        if (!(peaks->rates[peak] > 0))
            continue;
        roof = (struct roof){peak, intensity * peaks->rates[peak]};
        if (roof.gflops >= top.gflops)
            return top;
        if (ROOF_TOLERANCE * roof.gflops >= gflops)
            break;
    }
    return roof;
}

static void fill(struct table *table, const struct timeline *timeline,
                 G_GNUC_UNUSED const struct selection *selection)
{
    struct peaks peaks = {0};
    table->text_decimals = 1;
    if (!peaks_read(&peaks, timeline, &table->failure))
        return;
    for (enum peak peak = 0; peak < PEAKS; peak++) {
        if (peaks.rates[peak] > 0)
            TABLE_ADD_ROW(table, value_text(peak_names[peak]),
                          value_quotient(peaks.rates[peak], peak < PEAK_FIRST_CACHE),
                          value_quotient(peaks.rates[peak], peak >= PEAK_FIRST_CACHE));
    }
}

static const struct column columns[] = {
    {"name", VALUE_TEXT, "fp64 or fp32 for arithmetic; L1, L2, L3 or memory for data"},
    {"gflops", VALUE_REAL, "10^9 flops a second, in the widest vectors", COLUMN_FACT},
    {"gbytes_per_s", VALUE_REAL, "10^9 bytes loaded and stored in a second", COLUMN_FACT},
};

const struct analysis peaks_analysis = {
    "peaks", "The most that one core of the machine was measured to do",
    columns, G_N_ELEMENTS(columns),
    fill,
};
