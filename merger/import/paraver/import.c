#include "merger/import/import.h"

#include "merger/import/paraver/prv.h"

#define APPEND_VECTOR(file, vector)                                                                \
    append_extent(file, (vector).items, (vector).count * sizeof *(vector).items)

static void release(struct prv *prv)
{
    void *arrays[] = {prv->applications.items,
                      prv->first_ranks.items,
                      prv->tasks.items,
                      prv->first_rows.items,
                      prv->nodes.items,
                      prv->cpus.items,
                      prv->communicator_lines.items,
                      prv->states.items,
                      prv->labels.items,
                      prv->types.items,
                      prv->rows,
                      prv->text};
    for (size_t index = 0; index < G_N_ELEMENTS(arrays); index++)
        g_free(arrays[index]);
    int_map_release(&prv->communicators);
}

static void write_trace(struct prv *prv)
{
    struct merge *merge = prv->merge;
    struct append_file *out = merge->out;
    struct foreign_trace *trace = &prv->trace;
    trace->rows = append_records(out, prv->rows, merge->row_count, sizeof *prv->rows);
    trace->applications = APPEND_VECTOR(out, prv->applications);
    trace->tasks = APPEND_VECTOR(out, prv->tasks);
    trace->nodes = APPEND_VECTOR(out, prv->nodes);
    trace->cpus = APPEND_VECTOR(out, prv->cpus);
    trace->states = APPEND_VECTOR(out, prv->states);
    trace->types = APPEND_VECTOR(out, prv->types);
    trace->labels = APPEND_VECTOR(out, prv->labels);
    trace->communicators = APPEND_VECTOR(out, prv->communicator_lines);
    trace->calls = append_extent(out, prv->calls, merge->names.kinds.count * sizeof *prv->calls);
    merge->header.foreign = append_extent(out, trace, sizeof *trace);
    merge->header.duration_ns = prv->end_ns;
    g_autofree char *name = g_path_get_basename(prv->path);
    merge->header.program = names_text(&merge->names, name);
}

static bool fill(struct merge *merge, const char *path, GError **error)
{
    g_auto(GStrv) parts = paraver_list_parts(path);
    CLEANUP(release) struct prv prv = {merge, path};
    CLEANUP(lines_release) struct lines lines = {0};
    if (!lines_open(&lines, path, error) || !prv_read_header(&prv, &lines, error) ||
        !prv_read_pcf(&prv, parts[1], error) || !prv_read_row(&prv, parts[2], error))
        return false;
    prv.text = g_memdup2(merge->names.text->str, merge->names.text->len);
    if (!prv_read_records(&prv, &lines, error) || !prv_make_rows(&prv, error))
        return false;
    write_trace(&prv);
    return true;
}

const struct importer paraver_importer = {(const char *const[]){".prv", ".prv.gz", NULL},
                                          ORIGIN_PARAVER, paraver_list_parts, fill};
