#include "analysis/code/inputs.h"
#include "analysis/cqa/analyser.h"
#include "analysis/nearest.h"
#include "analysis/table/reshape.h"

struct analyser *analyser_new(const struct cqa_request *request)
{
    return g_memdup2(&(struct analyser){request}, sizeof(struct analyser));
}

static void analyser_release(struct analyser *analyser)
{
    for (int machine = 0; machine < MACHINES; machine++) {
        model_release(&analyser->models[machine]);
        for (int worker = 0; worker < MOST_ANALYSING_WORKERS; worker++)
            decoder_release(&analyser->decoders[machine][worker]);
    }
}

void analyser_free(struct analyser *analyser)
{
    analyser_release(analyser);
    g_free(analyser);
}

bool analyse_module(struct analyser *analyser, struct module_file *file, const char *path,
                    struct results *results, GError **error)
{
    CLEANUP(binary_release) struct binary binary = {*file};
    *file = (struct module_file){0};
    analyser->results = results;
    return binary_read(&binary, path, error) && analyse_binary(analyser, &binary, error);
}

struct file_search {
    struct analyser analyser;
    struct nearest nearest;
    size_t routine_count;
};

static bool visit_binary(struct binary *binary, void *data, GError **error)
{
    struct file_search *search = data;
    search->routine_count += binary->routines.count;
    for (size_t index = 0; search->analyser.seeks_inlined && index < binary->routines.count;
         index++) {
        g_autofree char *name = routine_name(binary, &binary->routines.items[index]);
        name[*name == '(' ? strlen(name) : strcspn(name, "(")] = '\0';
        nearest_offer(&search->nearest, name);
    }
    return analyse_binary(&search->analyser, binary, error);
}

static int compare_gains(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double one = ((const struct value *)left)[ADVICE_GAIN].real,
           other = ((const struct value *)right)[ADVICE_GAIN].real;
    return (one < other) - (one > other);
}

bool analyse_file(const char *path, const struct cqa_request *request, struct results *results,
                  GError **error)
{
    struct file_search search = {{request, results}, {request->function}};
    bool is_done = inputs_visit(path, visit_binary, &search, error);
    search.analyser.seeks_inlined = is_done && request->function && !search.analyser.found_count;
    if (search.analyser.seeks_inlined)
        is_done = inputs_visit(path, visit_binary, &search, error);
    g_autofree char *names = nearest_list(&search.nearest);
    if (is_done && !search.routine_count)
        is_done = fail(error,
                       "%s: holds no machine code; it may have only debug information, or have "
                       "been compiled with -flto",
                       path);
    else if (is_done && request->function && !search.analyser.found_count)
        is_done = fail(error, "%s: has no function '%s'; the nearest are %s", path,
                       request->function, names);
    analyser_release(&search.analyser);
    nearest_release(&search.nearest);
    table_sort_rows(&results->tables[RESULT_ADVICE], compare_gains, NULL);
    return is_done;
}
