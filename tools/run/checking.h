/* Puts an engine between the launcher and the program, for --check. */
#pragma once

#include "analysis/check/engines/engines.h"
#include "tools/run/launcher.h"

#define VALGRIND_ADVICE "Install the package valgrind, or load its module."
#define ARCHER_ADVICE "Install LLVM's OpenMP, which has it (libomp-dev)."

struct checking {
    const struct engine *engine;
    char *valgrind;
    char *archer; /* these two are for an OpenMP program under ThreadSanitizer */
    char *openmp; /* the runtime to put in place of GCC's, or NULL */
};

/* Fails, with advice, if the engine that this program needs is missing. `checking` starts zeroed,
 * and needs releasing either way. */
MUST_USE bool checking_choose(struct checking *checking, const char *check,
                              const struct launch *launch, GError **error);
void checking_apply(const struct checking *checking, struct launch *launch);
void checking_release(struct checking *checking);

/* Beside that OpenMP runtime, or with NULL beside the machine's, whose path then goes to `found` if
 * that is set. NULL if there is none. The caller frees both. */
char *checking_find_archer(const char *runtime, char **found);
