#include "analysis/picture/loop_annotation.h"

#include "analysis/cqa/notes.h"
#include "analysis/picture/loop_spans.h"

#include <inttypes.h>

enum {
    MOST_ASKED_ROWS = 64,
    MOST_NAMED_ROWS = 8,
};

uint32_t loop_of_rows(const struct hot_loops *hot, const uint32_t *rows, size_t count,
                      int64_t time_ns, GString *who)
{
    uint32_t loops[MOST_ASKED_ROWS], commonest = NO_LOOP;
    size_t most = 0, asked_count = MIN(count, MOST_ASKED_ROWS);
    for (size_t index = 0; index < asked_count; index++) {
        size_t same = 0;
        loops[index] = loop_at_time(hot, rows[index], time_ns);
        for (size_t earlier = 0; earlier <= index; earlier++)
            same += loops[earlier] == loops[index] && loops[index] != NO_LOOP;
        commonest = same > most ? loops[index] : commonest;
        most = MAX(most, same);
    }
    g_string_assign(who, most > 1 ? "Ranks" : most ? "Rank" : "");
    for (size_t index = 0, named = 0; most && index < asked_count && named < MOST_NAMED_ROWS;
         index++) {
        struct timeline_row row = timeline_row(hot->timeline, rows[index]);
        if (loops[index] == commonest)
            g_string_append_printf(who, row.thread ? "%s %" PRIu32 ".%" PRIu32 : "%s %" PRIu32,
                                   named++ ? "," : "", row.rank, row.thread);
    }
    if (most > MOST_NAMED_ROWS || (most && count > asked_count))
        g_string_append(who, "…");
    return commonest;
}

struct loop_annotation loop_annotation_of(const struct loop_profile *profile, uint32_t loop)
{
    struct value row[LOOP_COLUMNS], advice[ADVICE_COLUMNS];
    memcpy(row, profile->hot.loops.items[loop].row, sizeof row);
    loop_row_add_times(row, &profile->times[loop]);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (size_t index = 0; index < profile->changes.count; index++) {
        const struct loop_change *change = &profile->changes.items[index];
        if (change->loop != loop || !change->advice)
            continue;
        memcpy(advice, change->advice, sizeof advice);
        advice[ADVICE_SAVING] = value_number(VALUE_TIME, profile->savings_ns[index]);
        g_autofree char *lead = advice_lead(advice);
        g_strv_builder_add(lines, lead);
        g_strv_builder_add(lines, text_or(advice[ADVICE_TEXT], ""));
    }
    return (struct loop_annotation){loop_title(row), loop_notes(row), g_strv_builder_end(lines),
                                    loop_model_note(row)};
}

void loop_annotation_release(struct loop_annotation *annotation)
{
    g_free(annotation->title);
    g_strfreev(annotation->notes);
    g_strfreev(annotation->advice);
    g_free(annotation->model);
}
