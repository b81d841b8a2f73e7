#include "viewer/chart/palette.h"

#include "analysis/picture/call_colours.h"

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
    for (size_t i = 0; common_calls[i].name; i++)
        g_hash_table_insert(palette.calls, (char *)common_calls[i].name,
                            KNOWN(common_calls[i].colour));
    for (int family = FAMILY_FUNCTION; family < FAMILIES; family++)
        palette.others[family] = g_hash_table_new(g_str_hash, g_str_equal);
    return &palette;
}

void palette_learn_calls(struct palette *palette, const struct table *kinds)
{
    for (size_t row = KIND_FIRST_CALL; row < table_row_count(kinds); row++) {
        const char *name = g_intern_string(text_or(table_cell(kinds, row, "name"), ""));
        if (!palette_knows_call(palette, name))
            g_hash_table_insert(
                palette->calls, (char *)name,
                KNOWN(call_colour(name, (uint64_t)table_cell(kinds, row, "about").number)));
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
    uint32_t of_class;
    if (!known && class_colour((uint64_t)family, &of_class))
        return of_class;
    GHashTable *others = palette->others[CLAMP(family, FAMILY_FUNCTION, FAMILIES - 1)];
    if (!known && !(known = g_hash_table_lookup(others, name))) {
        /* Loops are drawn under functions, so they start elsewhere in the list. */
        guint first = family == FAMILY_LOOP ? 0 : FIRST_OTHER_COLOUR;
        known = KNOWN(colour_in_turn(first + g_hash_table_size(others)));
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
