#include "viewer/chart/palette.h"

/* A class keeps to a family of hues, and its calls differ in lightness, so that they stay apart
 * with red or green blindness too. */
static const struct {
    const char *name;
    uint32_t colour;
} common_calls[] = {
    {"MPI_Send", 0x2b7fd4},       {"MPI_Isend", 0x63b1fa},       {"MPI_Sendrecv", 0x5142c4},
    {"MPI_Recv", 0x288b3e},       {"MPI_Irecv", 0x44d593},       {"MPI_Wait", 0xeda012},
    {"MPI_Waitall", 0xdc4e05},    {"MPI_Waitany", 0x8a3c05},     {"MPI_Test", 0xf5ef45},
    {"MPI_Allreduce", 0xb84cab},  {"MPI_Bcast", 0xe0aed2},       {"MPI_Barrier", 0x942472},
    {"MPI_Reduce", 0x7f86fa},     {"MPI_Alltoall", 0x6d0ca1},    {"MPI_Allgather", 0xf66072},
    {"MPI_Init", 0x8d949c},       {"MPI_Init_thread", 0x8d949c}, {"MPI_Finalize", 0x666c74},
    {OPENMP_IDLE_NAME, 0x9fb4c4}, {"OpenMP barrier", 0xc9372c},  {"Paused", 0x4d5360},
    {"Late sender", 0x288b3e},    {"Late receiver", 0x63b1fa},   {"Late to a collective", 0xb84cab},
    {"One-sided wait", 0xeda012}, {"OpenMP lock", 0x8a3c05},     {"State: Not created", 0xa9a7a1},
};

static const uint32_t class_colours[] = {
    [CLASS_OTHER] = 0xa08c78,     [CLASS_STARTUP] = 0x8d949c,    [CLASS_SHUTDOWN] = 0x666c74,
    [CLASS_SEND] = 0x2596be,      [CLASS_RECEIVE] = 0x3aa655,    [CLASS_WAIT] = 0xe8823a,
    [CLASS_POLL] = 0xd4bc3c,      [CLASS_COLLECTIVE] = 0xc266d1, [CLASS_COMMUNICATOR] = 0x8f9a35,
    [CLASS_ONE_SIDED] = 0x1fa89a, [CLASS_FILE] = 0x9a6a3c,       [CLASS_OPENMP] = 0xd9695f,
    [CLASS_PAUSE] = 0x4d5360,
};

/* Neighbours differ in lightness as well as in hue. */
static const uint32_t own_colours[] = {0x2f7f86, 0xd9a441, 0x7d6bb0, 0xa5cf86, 0x9c3f62, 0x88bde6,
                                       0xa5713f, 0xf0a3b4, 0x33497e, 0xc9c24b, 0x2c5e33, 0xc8b4ea,
                                       0xe2764a, 0x7fd6c8, 0x5c4a42, 0xb0b7bf};

enum {
    FIRST_OTHER_COLOUR = 2,
};

struct palette {
    GHashTable *calls; /* from names to colours, each with a bit above it */
    GHashTable *others[FAMILIES];
};

#define KNOWN(colour) GUINT_TO_POINTER((colour) | 1U << 24)

struct palette *palette_shared(void)
{
    static struct palette palette;
    if (palette.calls)
        return &palette;
    palette.calls = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(common_calls); i++)
        g_hash_table_insert(palette.calls, (char *)common_calls[i].name,
                            KNOWN(common_calls[i].colour));
    for (int family = FAMILY_FUNCTION; family < FAMILIES; family++)
        palette.others[family] = g_hash_table_new(g_str_hash, g_str_equal);
    return &palette;
}

/* Any other call is its class's colour, tinted by its name. */
static uint32_t tinted_colour(const char *name, uint64_t call_class)
{
    static const uint32_t tints[] = {0x000000, 0xffffff, 0x2040ff, 0xff8000,
                                     0x00c0c0, 0xffff00, 0xff80ff, 0x800000};
    uint32_t hash = g_str_hash(name) * 0x9e3779b1u;
    return call_class < G_N_ELEMENTS(class_colours)
               ? colour_mix(class_colours[call_class], tints[hash >> 29], 32 + (hash >> 20) % 72)
               : own_colours[(hash >> 16) % G_N_ELEMENTS(own_colours)];
}

void palette_learn_calls(struct palette *palette, const struct table *kinds)
{
    for (size_t row = KIND_FIRST_CALL; row < table_row_count(kinds); row++) {
        const char *name = g_intern_string(text_or(table_cell(kinds, row, "name"), ""));
        if (!palette_knows_call(palette, name))
            g_hash_table_insert(
                palette->calls, (char *)name,
                KNOWN(tinted_colour(name, (uint64_t)table_cell(kinds, row, "about").number)));
    }
}

bool palette_knows_call(const struct palette *palette, const char *name)
{
    return g_hash_table_contains(palette->calls, name);
}

uint32_t palette_colour(struct palette *palette, const struct theme *theme, const char *name,
                        int64_t family)
{
    if (family == FAMILY_COMPUTING || family == FAMILY_UNRECORDED)
        return family == FAMILY_COMPUTING ? theme->computing : theme->unrecorded;
    void *known = g_hash_table_lookup(palette->calls, name);
    if (!known && (uint64_t)family < G_N_ELEMENTS(class_colours))
        return class_colours[family];
    GHashTable *others = palette->others[CLAMP(family, FAMILY_FUNCTION, FAMILIES - 1)];
    if (!known && !(known = g_hash_table_lookup(others, name))) {
        /* Loops are drawn under functions, so they start elsewhere in the list. */
        guint first = family == FAMILY_LOOP ? 0 : FIRST_OTHER_COLOUR;
        known = KNOWN(own_colours[(first + g_hash_table_size(others)) % G_N_ELEMENTS(own_colours)]);
        g_hash_table_insert(others, (char *)g_intern_string(name), known);
    }
    return GPOINTER_TO_UINT(known) & 0xffffff;
}

static int compare_weights(const void *left, const void *right, void *legend)
{
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    int order = order_of(table_cell(legend, other, "weight").number,
                         table_cell(legend, one, "weight").number);
    return order ? order
                 : strcmp(text_or(table_cell(legend, one, "name"), ""),
                          text_or(table_cell(legend, other, "name"), ""));
}

GArray *legend_order(const struct table *legend)
{
    GArray *order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t key = 0; key < MIN(table_row_count(legend), MAX_KEYS); key++)
        g_array_append_val(order, key);
    g_array_sort_with_data(order, compare_weights, (void *)legend);
    return order;
}

void palette_learn_legend(struct palette *palette, const struct table *legend)
{
    g_autoptr(GArray) order = legend_order(legend);
    for (guint at = 0; at < order->len; at++) {
        uint32_t key = g_array_index(order, uint32_t, at);
        palette_colour(palette, &theme_light, text_or(table_cell(legend, key, "name"), ""),
                       table_cell(legend, key, "family").number);
    }
}
