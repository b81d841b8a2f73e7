#include "analysis/compare/pairing.h"

#include "analysis/table/writers.h"

typedef void (*Namer)(const struct pairing *pairing, enum side side, size_t index, GString *name);

static void pair_by_name(const struct pairing *pairing, const size_t *counts, Namer append_name,
                         PairVector *pairs)
{
    /* By name, the first of the earlier table's that is still free; from 1, as are the next. */
    g_autoptr(GHashTable) first_free = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree size_t *next_free = g_new(size_t, counts[BEFORE]);
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t index = 0; index < counts[BEFORE]; index++)
        *VECTOR_ADD(*pairs) = (struct pair){{index, ABSENT}};
    for (size_t index = counts[BEFORE]; index-- > 0;) {
        append_name(pairing, BEFORE, index, g_string_truncate(name, 0));
        next_free[index] = GPOINTER_TO_SIZE(g_hash_table_lookup(first_free, name->str));
        g_hash_table_insert(first_free, g_string_chunk_insert(names, name->str),
                            GSIZE_TO_POINTER(index + 1));
    }
    for (size_t index = 0; index < counts[AFTER]; index++) {
        append_name(pairing, AFTER, index, g_string_truncate(name, 0));
        size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(first_free, name->str));
        if (!found) {
            *VECTOR_ADD(*pairs) = (struct pair){{ABSENT, index}};
            continue;
        }
        pairs->items[found - 1].at[AFTER] = index;
        /* The table keeps its own copy of a key that it has. */
        g_hash_table_insert(first_free, name->str, GSIZE_TO_POINTER(next_free[found - 1]));
    }
}

static void name_column(const struct pairing *pairing, enum side side, size_t index, GString *name)
{
    g_string_append(name, pairing->tables[side]->columns[index].name);
}

static void name_row(const struct pairing *pairing, enum side side, size_t index, GString *name)
{
    for (size_t key = 0; key < pairing->keys.count; key++) {
        struct value value =
            pairing_value(pairing, side, (struct pair){{index, index}}, pairing->keys.items[key]);
        if (value.type == VALUE_TEXT)
            g_string_append(name, value.text);
        else if (value.type != VALUE_UNKNOWN)
            append_exact_number(name, &value);
        g_string_append_c(name, '\xff'); /* no part of any UTF-8 */
    }
}

static bool is_key(const struct column *column)
{
    if (column->use == COLUMN_USUAL)
        return column->type == VALUE_TEXT || column->type == VALUE_ID;
    return column->use == COLUMN_KEY || column->use == COLUMN_DEPTH || column->use == COLUMN_PATH;
}

void pairing_find(struct pairing *pairing)
{
    const struct table *before = pairing->tables[BEFORE], *after = pairing->tables[AFTER];
    PairVector columns = {0};
    pair_by_name(pairing, (size_t[]){before->column_count, after->column_count}, name_column,
                 &columns);
    for (size_t index = 0; index < columns.count; index++) {
        const struct column *column = pairing_column(pairing, columns.items[index]);
        PairVector *list = is_key(column) ? &pairing->keys : &pairing->measures;
        if (column->use != COLUMN_NOTE)
            *VECTOR_ADD(*list) = columns.items[index];
    }
    g_free(columns.items);
    pair_by_name(pairing, (size_t[]){table_row_count(before), table_row_count(after)}, name_row,
                 &pairing->rows);
}

void pairing_release(struct pairing *pairing)
{
    g_free(pairing->keys.items);
    g_free(pairing->measures.items);
    g_free(pairing->rows.items);
}

const struct column *pairing_column(const struct pairing *pairing, struct pair column)
{
    enum side side = column.at[BEFORE] == ABSENT ? AFTER : BEFORE;
    return &pairing->tables[side]->columns[column.at[side]];
}

struct value pairing_value(const struct pairing *pairing, enum side side, struct pair row,
                           struct pair column)
{
    if (row.at[side] == ABSENT || column.at[side] == ABSENT)
        return (struct value){VALUE_UNKNOWN};
    return table_row(pairing->tables[side], row.at[side])[column.at[side]];
}
