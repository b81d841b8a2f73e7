#include "analysis/profile/full_file.h"

#include "analysis/table/writers.h"

void table_add_full_note(struct table *table, const struct timeline_row *row, int64_t from_ns)
{
    g_autoptr(GString) text = g_string_new("[the file was full from ");
    append_exact_number(text, &(struct value){VALUE_TIME, .number = from_ns});
    g_string_append(text, "s]");
    struct value note = table_keep_text(table, text->str), unknown = {VALUE_UNKNOWN};
    if (row) {
        table_add(table, value_number(VALUE_ID, row->rank));
        table_add(table, value_number(VALUE_ID, row->thread));
    }
    for (size_t column = row ? 2 : 0; column < table->column_count; column++) {
        bool is_text = table->columns[column].type == VALUE_TEXT;
        table_add(table, is_text ? note : unknown);
        note = is_text ? unknown : note;
    }
}

static void note_earliest(struct table *table, const struct timeline *timeline,
                          const struct selection *selection, bool is_of_samples)
{
    int64_t from_ns = INT64_MAX;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (is_of_samples ? lacks_samples(&row, selection) : lacks_marks(&row, selection))
            from_ns = MIN(from_ns, is_of_samples ? row.unsampled_from_ns : row.summed.begin_ns);
    }
    if (from_ns < INT64_MAX)
        table_add_full_note(table, NULL, from_ns);
}

void table_note_summed_calls(struct table *table, const struct timeline *timeline,
                             const struct selection *selection)
{
    note_earliest(table, timeline, selection, false);
}

void table_note_lost_samples(struct table *table, const struct timeline *timeline,
                             const struct selection *selection)
{
    note_earliest(table, timeline, selection, true);
}
