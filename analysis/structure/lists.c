/* The tables of procedures, calls, variables, lines, files and faults. */
#include "analysis/fortran/fortran.h"
#include "analysis/structure/homes.h"
#include "analysis/table/reshape.h"
#include "merger/function_names.h"

#define START_ROWS(wants_variables)                                                                \
    CLEANUP(source_rows_release) struct source_rows rows = {0};                                    \
    if (!source_rows_start(&rows, table, timeline, selection, wants_variables))                    \
    return

static void fill_procedures(struct table *table, const struct timeline *timeline,
                            const struct selection *selection)
{
    START_ROWS(false);
    const struct code *code = rows.code;
    g_autofree uint32_t *loop_counts = g_new0(uint32_t, code->nodes.count + 1),
                        *call_counts = g_new0(uint32_t, code->nodes.count + 1);
    for (size_t at = 0; at < code->nodes.count; at++)
        loop_counts[code->nodes.items[at].unit] += node_is_loop(&code->nodes.items[at]);
    for (size_t at = 0; at < code->edges.count; at++)
        call_counts[code->edges.items[at].callee]++;
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        const struct node *node = &code->nodes.items[at];
        struct code_time time = rows_time(&rows, at);
        if (!node_is_procedure(node) || !rows_want_unit(&rows, at) ||
            !rows_want_time(&rows, time.total_ns))
            continue;
        TABLE_ADD_ROW(table, rows_unit(&rows, node), value_text(node_kind_names[node->kind]),
                      rows_file(&rows, node->file), value_line(node->first_line),
                      value_line(node->last_line), value_number(VALUE_COUNT, loop_counts[at]),
                      value_number(VALUE_COUNT, call_counts[at]),
                      value_text(node->reaches_mpi ? "yes" : "no"));
        rows_add_times(&rows, &time);
        rows_end_row(&rows);
    }
}

static const struct column procedure_columns[] = {
    {"procedure", VALUE_TEXT, "its name, after those of its module and its host"},
    {"kind", VALUE_TEXT,
     "program, subroutine or function; or procedure, if only its interface tells"},
    SOURCE_FILE_COLUMN,
    {"first_line", VALUE_ID, "where it begins"},
    {"last_line", VALUE_ID, "where it ends"},
    {"loops", VALUE_COUNT, "its rows in source_loops", COLUMN_FACT},
    {"call_sites", VALUE_COUNT, "how many calls in the code may lead to it", COLUMN_FACT},
    {"calls_mpi", VALUE_TEXT, "yes, if it holds or leads to a call of MPI", COLUMN_FACT},
    TIME_COLUMNS("on its own lines, without calls"),
};

const struct analysis source_procedures_analysis = {
    "source_procedures", "Each procedure of the source, with its time",
    procedure_columns,   G_N_ELEMENTS(procedure_columns),
    fill_procedures,
};

static void add_call(const struct source_rows *rows, uint32_t call, const struct node *callee)
{
    const struct node *node = &rows->code->nodes.items[call];
    struct code_time time = rows_time(rows, call);
    TABLE_ADD_ROW(rows->table, rows_unit(rows, node),
                  rows_text(rows, callee ? callee->name : node->name),
                  value_text(node_kind_names[node->kind]), rows_file(rows, node->file),
                  value_line(node->first_line));
    rows_add_times(rows, &time);
    table_add(rows->table, rows_text(rows, callee ? NULL : node->note));
    rows_end_row(rows);
}

static void fill_calls(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    START_ROWS(false);
    CLEANUP(homes_release) struct homes homes = {0};
    homes_list_edges(&homes, &rows);
    for (uint32_t at = 0; at < rows.code->nodes.count; at++) {
        bool has_callee = false;
        if (!node_is_call(&rows.code->nodes.items[at]) || !rows_want_unit(&rows, at) ||
            !rows_want_time(&rows, rows_time(&rows, at).total_ns))
            continue;
        EACH_EDGE (edge, &homes.edges, at) {
            add_call(&rows, at, &rows.code->nodes.items[homes.edges.items[edge].callee]);
            has_callee = true;
        }
        if (!has_callee)
            add_call(&rows, at, NULL);
    }
}

static const struct column call_columns[] = {
    {"caller", VALUE_TEXT, "the procedure that holds the call"},
    {"callee", VALUE_TEXT, "one that it may lead to; each has a row, with the whole call's time"},
    {"kind", VALUE_TEXT, "mpi, or else call"},
    SOURCE_FILE_COLUMN,
    {"line", VALUE_ID, "where its statement begins"},
    TIME_COLUMNS("in the instruction that calls"),
    {"note", VALUE_TEXT, "why the callee is not known", COLUMN_NOTE},
};

const struct analysis source_calls_analysis = {
    "source_calls", "Each call in the source, and where it may lead",
    call_columns,   G_N_ELEMENTS(call_columns),
    fill_calls,
};

static void add_use(const struct variable_use *use, void *data)
{
    static const char *const names[] = {"declared", "read",   "written", "read_written",
                                        "passed",   "passed", "written", "read_written"};
    const struct source_rows *rows = data;
    struct table *table = rows->table;
    if (rows->options->procedure && !function_is_named(use->procedure, rows->options->procedure))
        return;
    TABLE_ADD_ROW(table, table_keep_text(table, use->variable),
                  table_keep_text_if_any(table, use->owner), value_text(names[use->use]),
                  rows_file(rows, use->file), value_line(use->line),
                  rows_text(rows, use->procedure), table_keep_text(table, use->written_as),
                  table_keep_text_if_any(table, use->type));
    table_offer_rows(table);
}

static void fill_variables(struct table *table, const struct timeline *timeline,
                           const struct selection *selection)
{
    START_ROWS(true);
    fortran_visit_variables(rows.code->fortran, rows.options->search, add_use, &rows);
}

static const struct column variable_columns[] = {
    {"variable", VALUE_TEXT, "its name where it is declared"},
    {"owner", VALUE_TEXT, "the procedure, module or /common block/ that it belongs to"},
    {"use", VALUE_TEXT,
     "declared, read, written or read_written; passed, if what takes it may do either"},
    SOURCE_FILE_COLUMN,
    {"line", VALUE_ID, "on which its name stands"},
    {"procedure", VALUE_TEXT, "or the module that holds that line"},
    {"written_as", VALUE_TEXT, "its name there, with any components"},
    {"type", VALUE_TEXT, "with its kind and its rank", COLUMN_FACT},
};

const struct analysis source_variables_analysis = {
    "source_variables", "Where each Fortran variable is declared, read and written",
    variable_columns,   G_N_ELEMENTS(variable_columns),
    fill_variables,
};

static int compare_lines(const void *left, const void *right)
{
    const struct timed_line *one = left, *other = right;
    int order = compare_keys((int64_t[][2]){{other->time.self_ns, one->time.self_ns},
                                            {other->time.total_ns, one->time.total_ns}},
                             2);
    order = order ? order : strcmp(one->file->name, other->file->name);
    return order ? order
                 : compare_keys((int64_t[][2]){{one->line, other->line}, {one->node, other->node}},
                                2);
}

static void fill_lines(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    START_ROWS(false);
    if (rows.times.lines.count)
        qsort(rows.times.lines.items, rows.times.lines.count, sizeof(struct timed_line),
              compare_lines);
    for (size_t at = 0; at < rows.times.lines.count; at++) {
        const struct timed_line *line = &rows.times.lines.items[at];
        uint32_t around = code_loop_around(rows.code, line->node);
        const struct node *loop =
            around == NO_NODE ? &(struct node){0} : &rows.code->nodes.items[around];
        if (!rows_want_unit(&rows, line->node) || !rows_want_time(&rows, line->time.total_ns))
            continue;
        TABLE_ADD_ROW(table, rows_file(&rows, line->file), value_line(line->line));
        rows_add_times(&rows, &line->time);
        TABLE_ADD_ROW(table, rows_unit(&rows, &rows.code->nodes.items[line->node]),
                      value_line(loop->first_line), rows_text(&rows, loop->text));
        rows_end_row(&rows);
    }
}

static const struct column line_columns[] = {
    SOURCE_FILE_COLUMN,
    {"line", VALUE_ID, "that has samples"},
    TIME_COLUMNS("on the line itself"),
    {"procedure", VALUE_TEXT, "that holds it"},
    {"loop_line", VALUE_ID, "where the innermost loop around it begins", COLUMN_FACT},
    {"loop_code", VALUE_TEXT, "that loop's first statement", COLUMN_NOTE},
};

const struct analysis source_lines_analysis = {
    "source_lines", "The time on each line, with the procedure and the loop that it lies in",
    line_columns,   G_N_ELEMENTS(line_columns),
    fill_lines,
};

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(((const struct value *)left)->text, ((const struct value *)right)->text);
}

static void fill_files(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    START_ROWS(false);
    for (size_t at = 0; at < rows.code->files.count; at++) {
        const struct code_file *file = rows.code->files.items[at];
        if (!code_file_is_fortran(file))
            continue;
        TABLE_ADD_ROW(table, rows_file(&rows, file),
                      value_text(file->form ? file->form : "included"),
                      value_if(file->form, VALUE_COUNT, file->line_count),
                      rows_text(&rows, file->recorded_path));
        rows_end_row(&rows);
    }
    table_sort_rows(table, compare_names, NULL);
}

static const struct column file_columns[] = {
    SOURCE_FILE_COLUMN,
    {"form", VALUE_TEXT, "free; fixed; wide, if fixed form runs past column 72; or included",
     COLUMN_FACT},
    {"lines", VALUE_COUNT, "with comments, and without what it includes", COLUMN_FACT},
    {"recorded_as", VALUE_TEXT, "the path of the run's that it is taken for", COLUMN_NOTE},
};

const struct analysis source_files_analysis = {
    "source_files", "The Fortran files that were read", file_columns, G_N_ELEMENTS(file_columns),
    fill_files,
};

static void fill_faults(struct table *table, const struct timeline *timeline,
                        const struct selection *selection)
{
    START_ROWS(false);
    for (int level = FAULT_ERROR; level >= FAULT_NOTE; level--) {
        for (size_t at = 0; at < rows.code->faults.count; at++) {
            const struct fault *fault = &rows.code->faults.items[at];
            if ((int)fault->level != level)
                continue;
            TABLE_ADD_ROW(table, value_text(fault_level_names[fault->level]),
                          rows_file(&rows, fault->file), value_line(fault->line),
                          rows_text(&rows, fault->message));
            rows_end_row(&rows);
        }
    }
}

static const struct column fault_columns[] = {
    {"severity", VALUE_TEXT, "error, warning or note"},
    SOURCE_FILE_COLUMN,
    {"line", VALUE_ID, "where it begins"},
    {"message", VALUE_TEXT, "what could not be read, or was left out"},
};

const struct analysis source_faults_analysis = {
    "source_faults", "What the other tables of the source lack and why, the worst first",
    fault_columns,   G_N_ELEMENTS(fault_columns),
    fill_faults,
};
