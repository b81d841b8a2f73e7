#include "analysis/compare/compare.h"

#include "analysis/compare/pairing.h"
#include "analysis/compare/verdict.h"
#include "analysis/table/writers.h"
#include "analysis/units.h"
#include "formats/error.h"

#include <math.h>

/* What a column's values are judged against. */
struct measure {
    struct pair column;
    double largest;
    double unpaired_sums[SIDES];
};

struct judging {
    const struct comparison *comparison;
    struct pairing pairing;
    struct table *result;
    GPtrArray *regressions;
    enum worse_way fallback; /* for a table that says of no column which way is worse */
};

bool threshold_parse(const char *text, double *threshold, GError **error)
{
    *threshold = -1;
    return !text || units_parse_share("--threshold", text, threshold, error);
}

static bool is_real(struct value value)
{
    return value.type == VALUE_RATIO || value.type == VALUE_REAL;
}

static bool is_amount(struct value value)
{
    return value.type != VALUE_UNKNOWN && value.type != VALUE_TEXT && value.type != VALUE_ID;
}

static double amount_of(struct value value)
{
    return is_real(value) ? value.real : is_amount(value) ? (double)value.number : 0;
}

static bool lacks(struct pair row, struct pair column, enum side side)
{
    return row.at[side] == ABSENT || column.at[side] == ABSENT;
}

static struct measure measure_of(const struct pairing *pairing, struct pair column)
{
    struct measure measure = {column};
    for (size_t index = 0; index < pairing->rows.count; index++) {
        struct pair row = pairing->rows.items[index];
        for (enum side side = 0; side < SIDES; side++) {
            double amount = amount_of(pairing_value(pairing, side, row, column));
            measure.largest = fmax(measure.largest, side == BEFORE ? fabs(amount) : 0);
            measure.unpaired_sums[side] += lacks(row, column, SIDES - 1 - side) ? amount : 0;
        }
    }
    return measure;
}

/* Columns with the same help, such as a histogram's bins, are large or small beside each other. */
static struct measure *measures_of(const struct pairing *pairing)
{
    struct measure *measures = g_new(struct measure, pairing->measures.count);
    g_autoptr(GHashTable) largest_by_help = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t index = 0; index < pairing->measures.count; index++) {
        measures[index] = measure_of(pairing, pairing->measures.items[index]);
        const char *help = pairing_column(pairing, measures[index].column)->help;
        const double *largest = g_hash_table_lookup(largest_by_help, help);
        if (!largest || *largest < measures[index].largest)
            g_hash_table_insert(largest_by_help, (char *)help, &measures[index].largest);
    }
    for (size_t index = 0; index < pairing->measures.count; index++) {
        const char *help = pairing_column(pairing, measures[index].column)->help;
        if (*help)
            measures[index].largest = *(const double *)g_hash_table_lookup(largest_by_help, help);
    }
    return measures;
}

static struct value key_value(const struct pairing *pairing, struct pair row, size_t key)
{
    return pairing_value(pairing, row.at[BEFORE] == ABSENT ? AFTER : BEFORE, row,
                         pairing->keys.items[key]);
}

/* In a mixed column, the row's first text names the value. */
static const char *name_of(const struct pairing *pairing, struct pair row,
                           const struct column *column)
{
    for (size_t key = 0; column->type == VALUE_MIXED && key < pairing->keys.count; key++) {
        struct value value = key_value(pairing, row, key);
        if (value.type == VALUE_TEXT)
            return value.text;
    }
    return column->name;
}

static enum verdict judge(const struct judging *judging, struct pair row,
                          const struct measure *measure, const struct value *values)
{
    const struct comparison *comparison = judging->comparison;
    const struct column *column = pairing_column(&judging->pairing, measure->column);
    enum value_type type = values[values[BEFORE].type ? BEFORE : AFTER].type;
    enum worse_way way = worse_way_of(column->use, name_of(&judging->pairing, row, column), type);
    way = way || column->use ? way : judging->fallback;
    double scale = column->type == VALUE_MIXED ? 0 : measure->largest;
    scale = type == VALUE_RATIO  ? 1
            : type == VALUE_TIME ? fmax(scale, (double)comparison->elapsed_ns)
                                 : scale;
    enum verdict verdict = verdict_of(way, amount_of(values[BEFORE]), amount_of(values[AFTER]),
                                      comparison->threshold, scale);
    if (is_amount(values[BEFORE]) && is_amount(values[AFTER]))
        return verdict;

    /* A row that comes or goes may just have a new name or line. So it counts only if all such rows
     * together have changed too. */
    bool is_unpaired = lacks(row, measure->column, BEFORE) || lacks(row, measure->column, AFTER);
    if (!is_unpaired || way == WORSE_DOWN || column->type == VALUE_MIXED)
        return VERDICT_NONE;
    return verdict == verdict_of(way, measure->unpaired_sums[BEFORE], measure->unpaired_sums[AFTER],
                                 comparison->threshold, scale)
               ? verdict
               : VERDICT_NONE;
}

static void append_word(GString *text, struct value value)
{
    if (value.type == VALUE_TEXT)
        g_string_append(text, value.text);
    else if (value.type == VALUE_UNKNOWN)
        g_string_append(text, "nothing");
    else
        append_exact_number(text, &value);
}

static char *describe(const struct pairing *pairing, struct pair row, const struct column *column,
                      const struct value *values)
{
    GString *text = g_string_new(NULL);
    for (size_t key = 0; key < pairing->keys.count; key++) {
        const struct column *key_column = pairing_column(pairing, pairing->keys.items[key]);
        struct value value = key_value(pairing, row, key);
        if (!value.type || key_column->use == COLUMN_DEPTH)
            continue;
        g_string_append(text, text->len ? ", " : "");
        if (value.type != VALUE_TEXT)
            g_string_append_printf(text, "%s ", key_column->name);
        append_word(text, value);
    }
    if (column->type != VALUE_MIXED)
        g_string_append_printf(text, "%s%s", text->len ? ": " : "", column->name);
    for (enum side side = 0; side < SIDES; side++)
        append_word(g_string_append(text, side == BEFORE ? " went from " : " to "), values[side]);
    double before = amount_of(values[BEFORE]);
    if (before > 0 && values[AFTER].type)
        g_string_append_printf(text, " (%+.1f%%)", 100 * (amount_of(values[AFTER]) / before - 1));
    return g_string_free(text, false);
}

static struct value difference_of(struct value before, struct value after)
{
    if (!is_amount(before) || !is_amount(after))
        return (struct value){VALUE_UNKNOWN};
    if (is_real(before) || before.type != after.type)
        return (struct value){before.type == after.type ? before.type : VALUE_REAL,
                              .real = amount_of(after) - amount_of(before)};
    return value_number(before.type, (int64_t)((uint64_t)after.number - (uint64_t)before.number));
}

static void add_value(const struct judging *judging, struct pair row, const struct measure *measure)
{
    static const char *const verdict_names[] = {"", "better", "worse"};
    const struct pairing *pairing = &judging->pairing;
    const struct column *column = pairing_column(pairing, measure->column);
    struct value values[] = {pairing_value(pairing, BEFORE, row, measure->column),
                             pairing_value(pairing, AFTER, row, measure->column)};
    /* An unknown value is left out, but never a whole row. */
    bool is_first = !memcmp(&measure->column, pairing->measures.items, sizeof measure->column);
    if (!values[BEFORE].type && !values[AFTER].type && !is_first)
        return;
    struct table *result = judging->result;
    for (size_t key = 0; key < pairing->keys.count; key++)
        table_add(result, key_value(pairing, row, key));
    struct value difference = difference_of(values[BEFORE], values[AFTER]);
    table_add(result, value_text(column->name));
    table_add(result, values[BEFORE]);
    table_add(result, values[AFTER]);
    table_add(result, difference);
    table_add(result, value_quotient(amount_of(values[AFTER]),
                                     difference.type ? amount_of(values[BEFORE]) : 0));
    if (judging->comparison->threshold < 0)
        return;
    enum verdict verdict = judge(judging, row, measure, values);
    table_add(result, value_text_if_any(verdict_names[verdict]));
    if (verdict == VERDICT_WORSE)
        g_ptr_array_add(judging->regressions, describe(pairing, row, column, values));
}

/* For a table that has nothing but keys. */
static void add_presence(const struct judging *judging, struct pair row)
{
    struct table *result = judging->result;
    for (size_t key = 0; key < judging->pairing.keys.count; key++)
        table_add(result, key_value(&judging->pairing, row, key));
    table_add(result, value_text("present"));
    for (enum side side = 0; side < SIDES; side++)
        table_add(result, value_text(row.at[side] == ABSENT ? "no" : "yes"));
    while (result->values.count % result->column_count)
        table_add(result, (struct value){VALUE_UNKNOWN});
}

static enum worse_way fallback_of(const struct pairing *pairing)
{
    for (size_t index = 0; index < pairing->measures.count; index++) {
        struct pair pair = pairing->measures.items[index];
        const struct column *column = pairing_column(pairing, pair);
        if (worse_way_of(column->use, column->name, column->type))
            return WORSE_NO_WAY;
        for (size_t at = 0; column->type == VALUE_MIXED && at < pairing->rows.count; at++) {
            struct pair row = pairing->rows.items[at];
            if (worse_way_of(column->use, name_of(pairing, row, column),
                             pairing_value(pairing, BEFORE, row, pair).type))
                return WORSE_NO_WAY;
        }
    }
    return WORSE_EITHER_WAY;
}

static const struct column own_columns[] = {
    {"column", VALUE_TEXT, "which of the row's values this is"},
    {"before", VALUE_REAL, "in the first run"},
    {"after", VALUE_REAL, "in the second"},
    {"difference", VALUE_REAL, "after less before"},
    {"ratio", VALUE_REAL, "after over before"},
    {"verdict", VALUE_TEXT, "better or worse, if it passes the threshold"},
};

void comparison_fill(const struct comparison *comparison, struct table *result,
                     GPtrArray *regressions)
{
    struct judging judging = {
        comparison, {{comparison->before, comparison->after}}, result, regressions};
    struct pairing *pairing = &judging.pairing;
    pairing_find(pairing);
    judging.fallback = fallback_of(pairing);
    for (size_t key = 0; key < pairing->keys.count; key++)
        table_add_column(result, *pairing_column(pairing, pairing->keys.items[key]));
    for (size_t index = 0; index < G_N_ELEMENTS(own_columns) - (comparison->threshold < 0); index++)
        table_add_column(result, own_columns[index]);
    result->text_decimals = QUOTIENT_DECIMALS;

    g_autofree struct measure *measures = measures_of(pairing);
    for (size_t row = 0; row < pairing->rows.count; row++) {
        if (!pairing->measures.count)
            add_presence(&judging, pairing->rows.items[row]);
        for (size_t index = 0; index < pairing->measures.count; index++)
            add_value(&judging, pairing->rows.items[row], &measures[index]);
    }
    pairing_release(pairing);
}
