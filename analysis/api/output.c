#include "analysis/api/output.h"

#include "analysis/waits/scratch_file.h"

#include <math.h>
#include <unistd.h>

#define MAX_RATIO 1e15 /* the writers give a ratio no exponent */

struct ranktape_output {
    struct table *table;
    const struct timeline *timeline;
    const char *name;
    size_t column;
};

static bool open_spool(ranktape_output *output, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    if (!companion_create(&draft, output->timeline, ".scratch", error))
        return false;
    draft_file_unlink(&draft);
    output->table->spool = fdopen(dup(draft.fd), "w+");
    return output->table->spool || fail_with_errno(error, draft.path);
}

/* The values of a batch, each text after its value. */
static bool spool_rows(ranktape_output *output, GError **error)
{
    struct table *table = output->table;
    if (!table->spool && !open_spool(output, error))
        return false;
    for (size_t at = 0; at < table->values.count; at++) {
        const struct value *value = &table->values.items[at];
        putc_unlocked((int)value->type, table->spool);
        if (value->type == VALUE_TEXT)
            fwrite_unlocked(value->text, 1, strlen(value->text) + 1, table->spool);
        else
            fwrite_unlocked(&value->number, sizeof value->number, 1, table->spool);
    }
    return (fflush(table->spool) == 0 && !ferror(table->spool)) ||
           fail_with_errno(error, "the scratch file for a long table");
}

static bool is_batch_full(const struct table *table)
{
    return table->take_batch && table->values.count == ROWS_PER_BATCH * table->column_count;
}

/* A user's texts may all differ, so they go with their rows. */
static void hand_on_batch(struct table *table)
{
    table_offer_rows(table);
    if (table->texts)
        g_string_chunk_clear(table->texts);
}

static void replay_spool(struct table *table)
{
    g_autofree char *text = NULL;
    size_t text_capacity = 0;
    rewind(table->spool);
    for (int type; (type = getc_unlocked(table->spool)) != EOF;) {
        struct value value = {(enum value_type)type};
        if (type == VALUE_TEXT
                ? getdelim(&text, &text_capacity, 0, table->spool) < 0
                : !fread_unlocked(&value.number, sizeof value.number, 1, table->spool))
            break;
        table_add(table, type == VALUE_TEXT ? table_keep_text(table, text) : value);
        if (is_batch_full(table))
            hand_on_batch(table);
    }
    if (ferror(table->spool))
        fail_with_errno(&table->failure, "the scratch file for a long table");
}

static int put(ranktape_output *output, struct value value)
{
    struct table *table = output->table;
    if (table->failure)
        return api_fail(table->failure);
    table_add(table, value);
    output->column = output->column + 1 < table->column_count ? output->column + 1 : 0;
    if (is_batch_full(table)) {
        if (!spool_rows(output, &table->failure))
            return api_fail(table->failure);
        hand_on_batch(table);
    }
    return 0;
}

static enum value_type next_type(const ranktape_output *output)
{
    return output->table->columns[output->column].type;
}

static int refuse(ranktape_output *output, const char *given)
{
    static const char *const wanted[] = {
        [VALUE_TEXT] = "a text",      [VALUE_ID] = "an integer", [VALUE_COUNT] = "an integer",
        [VALUE_BYTES] = "an integer", [VALUE_TIME] = "a time",   [VALUE_RATIO] = "a ratio",
        [VALUE_REAL] = "a number",
    };
    struct table *table = output->table;
    if (!table->failure)
        fail(&table->failure, "the column '%s' of the table '%s' takes %s, not %s",
             table->columns[output->column].name, output->name, wanted[next_type(output)], given);
    return api_fail(table->failure);
}

int ranktape_put_unknown(ranktape_output *output)
{
    return put(output, (struct value){VALUE_UNKNOWN});
}

int ranktape_put_integer(ranktape_output *output, int64_t integer)
{
    enum value_type type = next_type(output);
    if (type == VALUE_TEXT || type == VALUE_RATIO || type == VALUE_REAL)
        return ranktape_put_real(output, (double)integer);
    return put(output, value_number(type == VALUE_MIXED ? VALUE_COUNT : type, integer));
}

int ranktape_put_real(ranktape_output *output, double real)
{
    enum value_type type = next_type(output) == VALUE_MIXED ? VALUE_REAL : next_type(output);
    if (type != VALUE_TEXT && !isfinite(real))
        return ranktape_put_unknown(output);
    if (type == VALUE_REAL || (type == VALUE_RATIO && fabs(real) < MAX_RATIO))
        return put(output, (struct value){type, .real = real});
    double whole = type == VALUE_TIME ? round(real * 1e9) : real;
    if (type != VALUE_TEXT && type != VALUE_RATIO && whole == trunc(whole) && fabs(whole) < 0x1p63)
        return put(output, value_number(type, (int64_t)whole));
    char given[G_ASCII_DTOSTR_BUF_SIZE];
    return refuse(output, g_ascii_formatd(given, sizeof given, "%.15g", real));
}

int ranktape_put_text(ranktape_output *output, const char *text)
{
    if (!text)
        return ranktape_put_unknown(output);
    if (next_type(output) != VALUE_TEXT && next_type(output) != VALUE_MIXED)
        return refuse(output, "a text");
    g_autofree char *clean = printable_text(text, -1);
    return put(output, table_keep_text(output->table, clean));
}

void output_fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection, const char *name, ranktape_fill *fill,
                 void *data)
{
    if (table->spool) {
        replay_spool(table);
        return;
    }
    ranktape_output output = {table, timeline, name};
    ranktape_trace *trace = trace_lend(timeline, selection);
    api_forget_error();
    if (fill(trace, &output, data) != 0) {
        g_clear_error(&table->failure);
        api_take_error(&table->failure, name);
    } else if (!table->failure && output.column) {
        fail(&table->failure, "the last row of the table '%s' has %zu of its %zu cells", name,
             output.column, table->column_count);
    } else if (!table->failure && table->spool) {
        spool_rows(&output, &table->failure);
    }
    trace_take_back(trace);
}
