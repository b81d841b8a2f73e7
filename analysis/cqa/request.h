/* From binaries to the tables of their loops. */
#pragma once

#include "analysis/cqa/cores.h"
#include "analysis/cqa/results.h"
#include "formats/int_map.h"

struct cqa_request {
    struct core_choice core;
    bool insists_on_core; /* otherwise code of another machine gets a core that runs it */
    unsigned tables;      /* RESULT_BIT()s */
    const char *function; /* or NULL for all */
    unsigned core_count;  /* for the advice to use threads, or 0 */

    /* If this is set, only the loops that hold one of its keys count, and only those with one whose
     * `first` is set list their blocks and instructions. Each `second` gets the address of the
     * innermost loop, or NO_ADDRESS. */
    struct int_map *addresses;
};

/* With NULL, this machine's. */
MUST_USE static inline bool cqa_request_choose_cpu(struct cqa_request *request, const char *name,
                                                   GError **error)
{
    request->insists_on_core = name;
    request->core = name ? (struct core_choice){core_find(name, error)} : core_of_host();
    return request->core.core;
}

/* For any file that inputs_visit() takes. `results` has been initialised. */
MUST_USE bool analyse_file(const char *path, const struct cqa_request *request,
                           struct results *results, GError **error);

/* The same for the open files of a run's modules. It keeps its models from one to the next, while
 * the request may change its addresses. It takes over the file. */
struct module_file;
struct analyser *analyser_new(const struct cqa_request *request);
MUST_USE bool analyse_module(struct analyser *analyser, struct module_file *file, const char *path,
                             struct results *results, GError **error);
void analyser_free(struct analyser *analyser);
