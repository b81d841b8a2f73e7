/* For a build without LLVM or Zydis, which still shows the loops that a run has saved. */
#include "analysis/cqa/request.h"

bool analyse_file(const char *path, G_GNUC_UNUSED const struct cqa_request *request,
                  G_GNUC_UNUSED struct results *results, GError **error)
{
    return fail(
        error,
        "%s: this Ranktape was built without LLVM 19 and Zydis, which the analysis of loops needs",
        path);
}

struct analyser *analyser_new(G_GNUC_UNUSED const struct cqa_request *request)
{
    return NULL;
}

bool analyse_module(G_GNUC_UNUSED struct analyser *analyser, G_GNUC_UNUSED struct module_file *file,
                    const char *path, struct results *results, GError **error)
{
    return analyse_file(path, NULL, results, error);
}

void analyser_free(G_GNUC_UNUSED struct analyser *analyser)
{
}
