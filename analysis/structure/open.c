#include "analysis/structure/open.h"

#include "analysis/fortran/fortran.h"
#include "analysis/source/fingerprints.h"
#include "analysis/structure/from_binary.h"
#include "analysis/table/table.h"

enum {
    MOST_READINGS = 4,
};

struct opening {
    struct code *code;
    const struct timeline *timeline;
    const struct source_options *options;
    char *top; /* the named folder or file, as a whole path */
    UsedModules modules;
    GPtrArray *definitions; /* ends with NULL */
    guint given_count;
};

static bool read_fortran(struct opening *work, bool wants_variables, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    code_start(work->code);
    if (!work->top)
        files_of_run(work->code, work->timeline, &work->modules, work->options->roots, sources);
    else if (!files_of_folder(work->code, work->top, sources, error))
        return false;
    files_match_run(work->code, work->timeline, &work->modules);
    fortran_read(work->code,
                 &(struct fortran_request){sources, work->options->include_folders,
                                           (char **)work->definitions->pdata, wants_variables});
    return true;
}

static int compare_faults(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct fault *one = left, *other = right;
    int order =
        g_strcmp0(one->file ? one->file->path : NULL, other->file ? other->file->path : NULL);
    order = order ? order : order_of(one->line, other->line);
    return order ? order : g_strcmp0(one->message, other->message);
}

/* A file that many include has its faults once. */
static void sort_faults(struct code *code)
{
    size_t kept = 0;
    g_qsort_with_data(code->faults.items, (int)code->faults.count, sizeof(struct fault),
                      compare_faults, NULL);
    for (size_t at = 0; at < code->faults.count; at++) {
        if (!kept || compare_faults(&code->faults.items[at], &code->faults.items[kept - 1], NULL))
            code->faults.items[kept++] = code->faults.items[at];
    }
    code->faults.count = kept;
}

/* The lines that were left out around that one, or NULL. */
static struct fault *left_out_at(struct code *code, const struct code_file *file, uint32_t line)
{
    size_t low = 0;
    for (size_t high = code->faults.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_faults(&code->faults.items[middle], &(struct fault){.line = line + 1, file},
                           NULL) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct fault *fault = low ? &code->faults.items[low - 1] : NULL;
    return fault && fault->file == file && fault->last_line >= line && !file->is_included ? fault
                                                                                          : NULL;
}

/* A run that has been on a line proves that the line was compiled. Returns whether that defines a
 * macro. */
static bool learn_macros(struct opening *work, bool may_define)
{
    bool has_news = false;
    sort_faults(work->code);
    for (uint32_t index = 1; work->timeline && index < work->timeline->header.places.count;
         index++) {
        struct timeline_place place = timeline_place(work->timeline, index);
        const struct code_file *file = g_hash_table_lookup(
            work->code->file_by_recorded_path, timeline_text(work->timeline, place.file));
        struct fault *lines = file ? left_out_at(work->code, file, place.line) : NULL;
        if (!lines)
            continue;
        lines->level = FAULT_WARNING;
        if (may_define && lines->macro &&
            !g_strv_contains((const char *const *)work->definitions->pdata, lines->macro)) {
            g_ptr_array_insert(work->definitions, (int)work->definitions->len - 1,
                               g_strdup(lines->macro));
            has_news = true;
        }
    }
    return has_news;
}

static void word_left_out(struct code *code)
{
    for (struct fault *fault = code->faults.items;
         fault && fault < code->faults.items + code->faults.count; fault++) {
        g_autofree char *message =
            fault->message
                ? NULL
                : g_strdup_printf(
                      "the preprocessor leaves this out, up to line %u%s%s%s", fault->last_line,
                      fault->level == FAULT_WARNING ? ", though the run has been there" : "",
                      fault->macro ? "; to read it, give -D" : "",
                      fault->macro ? fault->macro : "");
        fault->message = message ? arena_join(&code->arena, message, NULL) : fault->message;
    }
}

static void doubt_changed_files(struct opening *work)
{
    CLEANUP(int_map_release) struct int_map seen = {0};
    g_autoptr(GHashTable) prints = fingerprints_read(work->timeline);
    for (uint32_t index = 1; index < work->timeline->header.places.count; index++) {
        struct timeline_place place = timeline_place(work->timeline, index);
        struct source_file text = {timeline_text(work->timeline, place.file),
                                   timeline_text(work->timeline, place.module)};
        const struct code_file *file =
            g_hash_table_lookup(work->code->file_by_recorded_path, text.recorded_path);
        if (!code_file_is_fortran(file) || int_map_get(&seen, place.file)->first++)
            continue;
        g_autofree char *bytes = text.text =
            source_read(text.path = file->path, &text.size_bytes, NULL);
        const char *doubt = bytes ? fingerprints_compare(prints, &text) : NULL;
        if (doubt)
            code_add_fault(work->code, FAULT_WARNING, file, "%c%.*s", g_ascii_tolower(*doubt),
                           (int)strlen(doubt) - 2, doubt + 1);
    }
}

static void add_run(struct opening *work)
{
    for (guint at = work->given_count; at + 1 < work->definitions->len; at++)
        code_add_fault(work->code, FAULT_NOTE, NULL,
                       "%s is taken as defined, since the run has been on lines that need it",
                       (char *)work->definitions->pdata[at]);
    doubt_changed_files(work);
    for (size_t at = 0; at < work->modules.count; at++) {
        g_autoptr(GError) error = NULL;
        if (!binary_add_used(work->code, work->timeline, &work->modules.items[at], &error))
            code_add_fault(work->code, FAULT_WARNING, NULL, "%s, so its machine code is left out",
                           error->message);
    }
}

static void name_files(struct opening *work)
{
    g_autofree char *folder = !work->top ? NULL
                              : g_file_test(work->top, G_FILE_TEST_IS_DIR)
                                  ? g_strdup(work->top)
                                  : g_path_get_dirname(work->top);
    size_t length = folder ? strlen(folder) : 0;
    for (size_t at = 0; at < work->code->files.count; at++) {
        struct code_file *file = work->code->files.items[at];
        bool is_below = folder && g_str_has_prefix(file->path, folder) && file->path[length] == '/';
        g_autofree char *name =
            printable_text(is_below                         ? file->path + length + 1
                           : !folder && file->recorded_path ? file->recorded_path
                                                            : file->path,
                           -1);
        file->name = arena_join(&work->code->arena, name, NULL);
    }
}

static void release_opening(struct opening *work)
{
    g_free(work->top);
    used_modules_release(&work->modules);
    g_ptr_array_unref(work->definitions);
}

bool code_open(struct kept_code *kept, const struct timeline *timeline,
               const struct source_options *options, bool wants_variables, GError **error)
{
    if (kept->is_read && kept->has_variables >= wants_variables)
        return true;
    CLEANUP(release_opening)
    struct opening work = {&kept->code, timeline, options,
                           options->folder ? g_canonicalize_filename(options->folder, NULL) : NULL,
                           .definitions = g_ptr_array_new_with_free_func(g_free)};
    for (char **given = options->definitions; given && *given; given++)
        g_ptr_array_add(work.definitions, g_strdup(*given));
    work.given_count = work.definitions->len;
    g_ptr_array_add(work.definitions, NULL);
    if (timeline)
        used_modules_find(&work.modules, timeline);
    int reading = 0;
    do {
        kept_code_release(kept);
        if (!read_fortran(&work, wants_variables, error))
            return false;
    } while (learn_macros(&work, ++reading < MOST_READINGS));
    word_left_out(work.code);
    bool is_binary =
        work.top && !fortran_is_source(work.top) && !g_file_test(work.top, G_FILE_TEST_IS_DIR);
    if (is_binary && timeline)
        return fail(error,
                    "%s: with a run, name the folder of the sources; the run names its binaries",
                    options->folder);
    if (is_binary && !binary_add_whole(work.code, options->folder, error))
        return false;
    if (timeline)
        add_run(&work);
    sort_faults(work.code);
    name_files(&work);
    code_finish(work.code);
    kept->has_variables = wants_variables;
    return kept->is_read = true;
}

void kept_code_release(struct kept_code *kept)
{
    code_release(&kept->code);
    kept->is_read = false;
}
