#include "analysis/fortran/lines.h"
#include "analysis/fortran/walk.h"
#include "analysis/source/find.h"
#include "merger/workers.h"

enum {
    CARD_COLUMNS = 80,
};

struct job {
    struct fortran *fortran;
    struct includes includes;
};

static bool has_ending(const char *path, const char *endings)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return !strchr(ending, '/') && name_is_among((struct name){ending, strlen(ending)}, endings);
}

bool fortran_has_fixed_ending(const char *path)
{
    return has_ending(path, " f for ftn f77 fpp ");
}

bool fortran_is_source(const char *path)
{
    return fortran_has_fixed_ending(path) || has_ending(path, " f90 f95 f03 f08 f18 ");
}

/* Whether a statement runs past a card's last column, so that its end is no sequence number. */
static bool has_long_statements(const char *text)
{
    for (const char *end; *text; text = end + (*end != '\0')) {
        const char *last = end = strchrnul(text, '\n');
        while (last - text > CARD_COLUMNS && is_blank(last[-1]))
            last--;
        if (last - text > CARD_COLUMNS && (is_blank(*text) || is_digit(*text)) &&
            strcspn(text, "!\r") > CARD_COLUMNS)
            return true;
    }
    return false;
}

/* A build's options decide the form, and they are not known. So if the likeliest gives faults, the
 * others are tried. */
static void read_source(struct source *source, struct includes *includes)
{
    static const char *const form_names[] = {"fixed", "wide", "free"};
    g_autoptr(GError) error = NULL;
    size_t size_bytes;
    g_autofree char *text =
        source_read_up_to(source->file->path, MAX_FORTRAN_BYTES, &size_bytes, &error);
    if (!text) {
        source_add_fault(source, FAULT_ERROR, source->file, 0, "%s", error->message);
        return;
    }
    enum form first = !fortran_has_fixed_ending(source->file->path) ? FORM_FREE
                      : has_long_statements(text)                   ? FORM_WIDE
                                                                    : FORM_FIXED,
              best = first;
    bool has_cut_text = lines_read(source, text, size_bytes, first, includes);
    for (enum form form = FORM_FIXED;
         first != FORM_FREE && form <= FORM_FREE && source->unparsed_count && !source->has_error;
         form++) {
        if (form == first || (form == FORM_WIDE && !has_cut_text))
            continue;
        struct source other = {source->file};
        lines_read(&other, text, size_bytes, form, includes);
        if (other.unparsed_count <
            (source->unparsed_count + (form != FORM_FREE ? source->unparsed_count : 1)) / 2)
            best = form;
        source_release(&other);
        /* Its scopes point at their source, so the better one is read again in place. */
        if (best == form) {
            source_release(source);
            lines_read(source, text, size_bytes, form, includes);
        }
    }
    source->file->form = form_names[best];
}

static void read_sources(struct tasks *tasks, void *data)
{
    struct job *job = data;
    for (size_t task; tasks_next(tasks, &task);)
        read_source(&job->fortran->sources[task], &job->includes);
}

static void walk_sources(struct tasks *tasks, void *data)
{
    struct job *job = data;
    for (size_t task; tasks_next(tasks, &task);)
        walk_source(job->fortran, &job->fortran->sources[task],
                    job->includes.request->wants_variables);
}

/* A file that another includes is only a piece of that. Files in a cycle stay, with their error. */
static void drop_pieces(struct fortran *fortran)
{
    for (size_t at = 0; at < fortran->source_count; at++) {
        for (size_t index = 0; index < fortran->sources[at].included.count; index++)
            fortran->sources[at].included.items[index]->is_included = true;
    }
    for (size_t at = 0; at < fortran->source_count; at++) {
        struct source *source = &fortran->sources[at];
        bool includes_itself = false;
        for (size_t index = 0; index < source->included.count; index++)
            includes_itself |= source->included.items[index] == source->file;
        if (source->file->is_included && !includes_itself && !source->has_error) {
            source->file->form = NULL;
            source_release(source);
        }
    }
}

static void gather(struct code *code, struct fortran *fortran)
{
    size_t node_count = 0;
    for (size_t at = 0; at < fortran->source_count; at++)
        node_count += fortran->sources[at].nodes.count;
    VECTOR_RESERVE(code->nodes, node_count);
    for (struct source *source = fortran->sources;
         source < fortran->sources + fortran->source_count; source++) {
        uint32_t base = source->first_node = (uint32_t)code->nodes.count;
        for (size_t at = 0; at < source->nodes.count; at++) {
            struct node *node = VECTOR_ADD(code->nodes);
            *node = source->nodes.items[at];
            node->parent += node->parent == NO_NODE ? 0 : base;
        }
        for (size_t at = 0; at < source->inclusions.count; at++)
            *VECTOR_ADD(code->inclusions) = (struct inclusion){
                source->inclusions.items[at].file, base + source->inclusions.items[at].node};
        for (size_t at = 0; at < source->faults.count; at++)
            *VECTOR_ADD(code->faults) = source->faults.items[at];
        g_clear_pointer(&source->nodes.items, g_free);
    }
    for (const struct source *source = fortran->sources;
         source < fortran->sources + fortran->source_count; source++) {
        for (size_t at = 0; at < source->edges.count; at++) {
            struct call_edge edge = source->edges.items[at];
            if (edge.callee->placed_node != NO_NODE)
                *VECTOR_ADD(code->edges) =
                    (struct edge){source->first_node + edge.call,
                                  edge.callee->source->first_node + edge.callee->placed_node};
        }
    }
}

void fortran_read(struct code *code, const struct fortran_request *request)
{
    struct fortran *fortran = code->fortran = g_new0(struct fortran, 1);
    fortran->source_count = request->sources->len;
    fortran->sources = g_new0(struct source, fortran->source_count + 1);
    for (size_t at = 0; at < fortran->source_count; at++)
        fortran->sources[at].file = request->sources->pdata[at];
    struct job job = {fortran};
    includes_start(&job.includes, code, request);
    workers_run(fortran->source_count, read_sources, &job);
    drop_pieces(fortran);
    names_link(fortran);
    workers_run(fortran->source_count, walk_sources, &job);
    includes_release(&job.includes);
    gather(code, fortran);
}

void fortran_free(struct fortran *fortran)
{
    if (!fortran)
        return;
    for (size_t at = 0; at < fortran->source_count; at++)
        source_release(&fortran->sources[at]);
    int_map_release(&fortran->globals);
    offers_release(&fortran->offers);
    int_map_release(&fortran->bindings);
    g_free(fortran->sources);
    g_free(fortran);
}
