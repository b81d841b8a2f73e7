#include "analysis/check/check.h"
#include "analysis/registry.h"

static const struct column problem_columns[] = {
    {"kind", VALUE_TEXT, "what is wrong, such as deadlock or leak"},
    {"rank", VALUE_ID, "the first rank that has it"},
    {"file", VALUE_TEXT, "where it shows"},
    {"line", VALUE_ID, "the line there"},
    {"message", VALUE_TEXT, "what happened on that rank", COLUMN_NOTE},
    {"severity", VALUE_TEXT, "error or warning"},
    {"state", VALUE_TEXT, "new, not fixed, suppressed or fixed", COLUMN_NOTE},
    {"function", VALUE_TEXT, "the function there"},
    {"ranks", VALUE_TEXT, "all ranks that have it, such as 0-3,8", COLUMN_NOTE},
    {"count", VALUE_COUNT, "how often it happened, on all of them", COLUMN_COST},
    {"time_s", VALUE_TIME, "when it first did", COLUMN_FACT},
    {"id", VALUE_TEXT, "its fingerprint, which stays when lines shift", COLUMN_NOTE},
    {"reason", VALUE_TEXT, "why it is suppressed", COLUMN_NOTE},
    {"problem", VALUE_ID, "its number in this table, from 1", COLUMN_NOTE},
};

static const struct column frame_columns[] = {
    {"problem", VALUE_ID, "its number in the table problems"},
    {"kind", VALUE_TEXT, "what is wrong"},
    {"role", VALUE_TEXT, "what this location has to do with it"},
    {"frame", VALUE_ID, "0 for the location itself, 1 for its caller, and so on"},
    {"function", VALUE_TEXT, "the frame's function"},
    {"file", VALUE_TEXT, "its source file"},
    {"line", VALUE_ID, "the line there"},
};

/* A fixed problem's time is one of another run. */
void problem_add_row(struct table *table, const struct problems *problems, size_t index)
{
    const struct listed_problem *listed = &problems->list.items[index];
    const struct problem *problem = &listed->is;
    struct problem_frame own = problem_own_frame(problem);
    table->columns = problem_columns;
    table->column_count = G_N_ELEMENTS(problem_columns);
    TABLE_ADD_ROW(
        table, table_keep_text(table, problem->kind),
        value_if(problem->rank >= 0, VALUE_ID, problem->rank),
        table_keep_text_if_any(table, own.file), value_if(own.line, VALUE_ID, own.line),
        table_keep_text(table, problem->message), value_text(severity_names[problem->severity]),
        value_text(state_names[listed->state]), table_keep_text_if_any(table, own.function),
        table_keep_text_if_any(table, listed->ranks),
        value_number(VALUE_COUNT, (int64_t)problem->count),
        value_if(problem->time_ns >= 0 && listed->state != STATE_FIXED, VALUE_TIME,
                 problem->time_ns),
        table_keep_text(table, listed->id),
        table_keep_text_if_any(table, listed->reason ? listed->reason : ""),
        value_number(VALUE_ID, (int64_t)index + 1));
}

void problem_add_frames(struct table *table, const struct problems *problems, size_t index)
{
    const struct problem *problem = &problems->list.items[index].is;
    table->columns = frame_columns;
    table->column_count = G_N_ELEMENTS(frame_columns);
    for (size_t at = 0; at < problem->location_count; at++) {
        const struct problem_location *location = &problem->locations[at];
        for (size_t depth = 0; depth < location->frame_count; depth++) {
            const struct problem_frame *frame = &location->frames[depth];
            TABLE_ADD_ROW(table, value_number(VALUE_ID, (int64_t)index + 1),
                          table_keep_text(table, problem->kind),
                          table_keep_text(table, location->role),
                          value_number(VALUE_ID, (int64_t)depth),
                          table_keep_text_if_any(table, frame->function),
                          table_keep_text_if_any(table, frame->file),
                          value_if(frame->line, VALUE_ID, frame->line));
        }
    }
}

void problems_fill_table(struct table *table, const struct problems *problems)
{
    table->columns = problem_columns;
    table->column_count = G_N_ELEMENTS(problem_columns);
    for (size_t index = 0; index < problems->list.count; index++)
        problem_add_row(table, problems, index);
}

static void fill_problems(struct table *table, const struct timeline *timeline,
                          const struct selection *selection)
{
    g_autoptr(Problems) problems = check_run(timeline, selection, NULL, &table->failure);
    if (problems)
        problems_fill_table(table, problems);
}

static void fill_frames(struct table *table, const struct timeline *timeline,
                        const struct selection *selection)
{
    g_autoptr(Problems) problems = check_run(timeline, selection, NULL, &table->failure);
    for (size_t index = 0; problems && index < problems->list.count; index++)
        problem_add_frames(table, problems, index);
}

const struct analysis problems_analysis = {
    "problems", "Deadlocks, leaks, races and other faults, as trace-check finds them",
    problem_columns, G_N_ELEMENTS(problem_columns), fill_problems};
const struct analysis problem_locations_analysis = {
    "problem_locations", "Each problem's places in the code, with their callers", frame_columns,
    G_N_ELEMENTS(frame_columns), fill_frames};
