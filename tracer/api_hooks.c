/* What api/ranktape.h calls, and MPI_Pcontrol(). */
#include "tracer/api/ranktape.h"
#include "tracer/backend.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_EARLY_REGIONS = 16,
};

/* A region around all of main() begins before the recording does. */
static THREAD_LOCAL char *early_regions[MAX_EARLY_REGIONS];
static THREAD_LOCAL size_t early_count;
static atomic_bool starts_paused;

static void note_early(int request, const char *name, size_t length)
{
    if (request == RANKTAPE_BEGIN && early_count < MAX_EARLY_REGIONS &&
        (early_regions[early_count] = strndup(name, length)))
        early_count++;
    for (size_t at = early_count; request == RANKTAPE_END && at--;) {
        if (strlen(early_regions[at]) == length && memcmp(early_regions[at], name, length) == 0) {
            free(early_regions[at]);
            memmove(&early_regions[at], &early_regions[at + 1],
                    (--early_count - at) * sizeof *early_regions);
            return;
        }
    }
}

void api_hand_over(void)
{
    for (size_t at = 0; at < early_count; at++) {
        recording->mark(TOKEN_REGION_BEGIN, early_regions[at], strlen(early_regions[at]), 0);
        free(early_regions[at]);
    }
    early_count = 0;
    recording->pause(starts_paused);
}

EXPORTED ranktape_hook_type ranktape_hook;

void ranktape_hook(int request, const char *name, size_t length, double value)
{
    static const enum token tokens[] = {[RANKTAPE_BEGIN] = TOKEN_REGION_BEGIN,
                                        [RANKTAPE_END] = TOKEN_REGION_END,
                                        [RANKTAPE_VALUE] = TOKEN_VALUE};
    const struct backend *backend = recording;
    name = name ? name : "";
    if (request == RANKTAPE_PAUSE || request == RANKTAPE_RESUME) {
        starts_paused = request == RANKTAPE_PAUSE;
        if (backend)
            backend->pause(request == RANKTAPE_PAUSE);
    } else if (!backend) {
        note_early(request, name, length);
    } else if ((unsigned)request <= RANKTAPE_VALUE) {
        backend->mark(tokens[request], name, length, value);
    }
}

/* The standard gives a meaning to these two levels. Further arguments are another tool's. */
#define EXPORT_PCONTROL(name)                                                                      \
    EXPORTED int name(WORDS(uintptr_t));                                                           \
    int name(WORDS(uintptr_t))                                                                     \
    {                                                                                              \
        static void *_Atomic next;                                                                 \
        int saved_errno = errno;                                                                   \
        if ((int)a == 0 || (int)a == 1)                                                            \
            ranktape_hook((int)a ? RANKTAPE_RESUME : RANKTAPE_PAUSE, NULL, 0, 0);                  \
        if (!next)                                                                                 \
            next = lookup_next(#name, __builtin_return_address(0));                                \
        errno = saved_errno;                                                                       \
        return next ? ((int (*)(uintptr_t, ...))next)(WORDS()) : 0;                                \
    }
EXPORT_PCONTROL(MPI_Pcontrol)
EXPORT_PCONTROL(PMPI_Pcontrol)
