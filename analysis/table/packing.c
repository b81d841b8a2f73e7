#include "analysis/table/packing.h"

#include "formats/error.h"

enum {
    MAX_COLUMNS = 1000,
};

struct packed_column {
    int64_t name; /* texts are offsets */
    int64_t help;
    int64_t type;
    int64_t use;
    int64_t is_detail;
};

struct packed_value {
    int64_t type;
    int64_t number;
};

struct layer_head {
    struct grid grid;
    int64_t band_count;
    struct scale scale;
};

void put_number(GVariantDict *values, const char *name, int64_t number)
{
    g_variant_dict_insert(values, name, "x", number);
}

void put_text(GVariantDict *values, const char *name, const char *text)
{
    g_variant_dict_insert_value(values, name, g_variant_new_bytestring(text ? text : ""));
}

void put_bytes(GVariantDict *values, const char *name, const void *bytes, size_t size_bytes)
{
    g_variant_dict_insert_value(
        values, name, g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size_bytes, 1));
}

static GVariant *look_up(GVariant *values, const char *name, const GVariantType *type)
{
    return values ? g_variant_lookup_value(values, name, type) : NULL;
}

int64_t get_number(GVariant *values, const char *name)
{
    g_autoptr(GVariant) value = look_up(values, name, G_VARIANT_TYPE_INT64);
    return value ? g_variant_get_int64(value) : 0;
}

const char *get_raw_text(GVariant *values, const char *name)
{
    g_autoptr(GVariant) value = look_up(values, name, G_VARIANT_TYPE_BYTESTRING);
    return value ? g_variant_get_bytestring(value) : "";
}

const char *get_text(GVariant *values, const char *name)
{
    const char *text = get_raw_text(values, name);
    return g_utf8_validate(text, -1, NULL) ? text : "";
}

/* A dictionary's values are aligned for any type. */
const void *get_items(GVariant *values, const char *name, size_t item_bytes, size_t *count)
{
    g_autoptr(GVariant) value = look_up(values, name, G_VARIANT_TYPE_BYTESTRING);
    *count = 0;
    const void *items = value ? g_variant_get_fixed_array(value, count, 1) : NULL;
    *count /= item_bytes;
    return items;
}

static int64_t add_text(ByteVector *texts, const char *text)
{
    size_t offset = texts->count;
    text = text ? text : "";
    bytes_append(texts, text, strlen(text) + 1);
    return (int64_t)offset;
}

void put_table(GVariantDict *values, const char *name, const struct table *table)
{
    CLEANUP(bytes_release) ByteVector texts = {0};
    g_autofree struct packed_column *columns = g_new(struct packed_column, table->column_count);
    g_autofree struct packed_value *cells = g_new(struct packed_value, table->values.count);
    for (size_t at = 0; at < table->column_count; at++) {
        const struct column *column = &table->columns[at];
        int64_t column_name = add_text(&texts, column->name);
        columns[at] = (struct packed_column){column_name, add_text(&texts, column->help),
                                             column->type, column->use, column->is_detail};
    }
    for (size_t at = 0; at < table->values.count; at++) {
        struct value value = table->values.items[at];
        cells[at] = (struct packed_value){value.type, value.type == VALUE_TEXT
                                                          ? add_text(&texts, value.text)
                                                      : value.type ? value.number
                                                                   : 0};
    }
    g_auto(GVariantDict) parts = G_VARIANT_DICT_INIT(NULL);
    put_bytes(&parts, "columns", columns, table->column_count * sizeof *columns);
    put_bytes(&parts, "cells", cells, table->values.count * sizeof *cells);
    put_bytes(&parts, "texts", texts.items, texts.count);
    g_variant_dict_insert_value(values, name, g_variant_dict_end(&parts));
}

static struct value take_text(struct table *table, const char *texts, size_t size_bytes,
                              int64_t offset)
{
    size_t at = MIN((size_t)offset, size_bytes);
    g_autofree char *text =
        at < size_bytes ? printable_text(texts + at, (gssize)strnlen(texts + at, size_bytes - at))
                        : NULL;
    return table_keep_text(table, text ? text : "");
}

static enum value_type type_of(int64_t number)
{
    return (uint64_t)number <= VALUE_MIXED ? (enum value_type)number : VALUE_UNKNOWN;
}

void get_table(GVariant *values, const char *name, struct table *table)
{
    table_release(table);
    *table = (struct table){0};
    g_autoptr(GVariant) parts = look_up(values, name, G_VARIANT_TYPE_VARDICT);
    size_t column_count, cell_count, size_bytes;
    const struct packed_column *columns =
        get_items(parts, "columns", sizeof *columns, &column_count);
    const struct packed_value *cells = get_items(parts, "cells", sizeof *cells, &cell_count);
    const char *texts = get_items(parts, "texts", 1, &size_bytes);
    if (!column_count || column_count > MAX_COLUMNS)
        return;
    for (const struct packed_column *column = columns; column < columns + column_count; column++)
        table_add_column(table,
                         (struct column){take_text(table, texts, size_bytes, column->name).text,
                                         type_of(column->type),
                                         take_text(table, texts, size_bytes, column->help).text,
                                         (enum column_use)column->use, column->is_detail});
    for (size_t at = 0; at < cell_count / column_count * column_count; at++)
        table_add(table, cells[at].type == VALUE_TEXT
                             ? take_text(table, texts, size_bytes, cells[at].number)
                             : value_number(type_of(cells[at].type), cells[at].number));
}

void put_layer(GVariantDict *values, const char *name, const struct layer *layer)
{
    g_auto(GVariantDict) parts = G_VARIANT_DICT_INIT(NULL);
    size_t count = layer_spot_count(layer);
    put_bytes(&parts, "head", &(struct layer_head){layer->grid, layer->band_count, layer->scale},
              sizeof(struct layer_head));
    put_bytes(&parts, "keys", layer->keys, count * sizeof *layer->keys);
    put_bytes(&parts, "marks", layer->marks, count * sizeof *layer->marks);
    put_bytes(&parts, "shares", layer->shares, count);
    put_table(&parts, "legend", &layer->legend);
    g_variant_dict_insert_value(values, name, g_variant_dict_end(&parts));
}

void get_layer(GVariant *values, const char *name, struct layer *layer)
{
    g_autoptr(GVariant) parts = look_up(values, name, G_VARIANT_TYPE_VARDICT);
    size_t counts[4];
    const struct layer_head *head = get_items(parts, "head", sizeof *head, counts);
    table_release(&layer->legend);
    *layer = (struct layer){
        .keys = (uint16_t *)get_items(parts, "keys", sizeof *layer->keys, counts + 1),
        (uint16_t *)get_items(parts, "marks", sizeof *layer->marks, counts + 2),
        (uint8_t *)get_items(parts, "shares", 1, counts + 3)};
    get_table(parts, "legend", &layer->legend);
    if (!counts[0] || head->grid.shift > 62 ||
        (size_t)(uint32_t)head->band_count * head->grid.bin_count >
            MIN(MIN(counts[1], counts[2]), counts[3]))
        return;
    layer->grid = head->grid;
    layer->band_count = (uint32_t)head->band_count;
    layer->scale = head->scale;
}
