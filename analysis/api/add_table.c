/* A user's table as an entry of the registry. */
#include "analysis/api/output.h"
#include "analysis/registry.h"

enum {
    MAX_OWN_COLUMNS = MOST_VALUES_PER_BATCH / ROWS_PER_BATCH, /* so that batches are whole */
};

struct own_table {
    struct analysis analysis;
    ranktape_fill *fill;
    void *data;
    struct column columns[];
};

/* The registry gives `fill` only the table, whose columns lead back to their owner. */
static void fill_own(struct table *table, const struct timeline *timeline,
                     const struct selection *selection)
{
    const struct own_table *own =
        (const void *)((const char *)table->columns - offsetof(struct own_table, columns));
    output_fill(table, timeline, selection, own->analysis.name, own->fill, own->data);
}

static int check_words(const char *what, const char *name, const char *help)
{
    if (!name || !*name || name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")])
        return ranktape_fail("'%s' is no name for a %s; use letters, digits, _ and -",
                             name ? name : "", what);
    return help && *help ? 0 : ranktape_fail("the %s '%s' needs a line of help", what, name);
}

static int check_column(const struct ranktape_column *columns, int index)
{
    const struct ranktape_column *column = &columns[index];
    if (check_words("column", column->name, column->help))
        return -1;
    if (column->type <= RANKTAPE_UNKNOWN || column->type > RANKTAPE_MIXED)
        return ranktape_fail("the column '%s' has no type", column->name);
    if (column->type == RANKTAPE_TIME && !g_str_has_suffix(column->name, "_s"))
        return ranktape_fail("the column '%s' is written in seconds, so its name must end in _s",
                             column->name);
    for (int earlier = 0; earlier < index; earlier++) {
        if (g_str_equal(columns[earlier].name, column->name))
            return ranktape_fail("two columns are named '%s'", column->name);
    }
    return 0;
}

static const char *keep_text(const char *text)
{
    g_autofree char *clean = printable_text(text, -1);
    return g_intern_string(clean);
}

int ranktape_add_table(const char *name, const char *help, const struct ranktape_column *columns,
                       int column_count, ranktape_fill *fill, void *data)
{
    if (check_words("table", name, help))
        return -1;
    if (analysis_find(name, NULL))
        return ranktape_fail("there is a table '%s' already", name);
    if (!columns || column_count < 1 || column_count > MAX_OWN_COLUMNS || !fill)
        return ranktape_fail("the table '%s' needs 1 to %d columns, and a function to fill it",
                             name, MAX_OWN_COLUMNS);
    for (int index = 0; index < column_count; index++) {
        if (check_column(columns, index))
            return -1;
    }
    struct own_table *own = g_malloc(sizeof *own + (size_t)column_count * sizeof *own->columns);
    own->analysis = (struct analysis){keep_text(name), keep_text(help), own->columns,
                                      (size_t)column_count, fill_own};
    own->fill = fill;
    own->data = data;
    for (int index = 0; index < column_count; index++)
        own->columns[index] =
            (struct column){keep_text(columns[index].name), (enum value_type)columns[index].type,
                            keep_text(columns[index].help)};
    analysis_add(&own->analysis);
    return 0;
}
