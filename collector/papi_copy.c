#include "collector/papi_copy.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

struct papi papi;

const char *papi_load(int overflow_signal)
{
    char path[sizeof PAPI_PREFIX + 32];
    snprintf(path, sizeof path, PAPI_PREFIX "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    void *library = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    bool is_whole = library && (papi.sigaction = dlsym(library, "sigaction")) &&
                    (papi.uselocale = dlsym(library, "uselocale"));
#define FIND(name) is_whole = is_whole && (papi.name = dlsym(library, "PAPI_" #name));
    PAPI_FUNCTIONS(FIND)
    if (!is_whole)
        return dlerror();
    if (papi.library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        papi.thread_init(pthread_self) != PAPI_OK)
        return "PAPI does not start";

    /* Its usual signal is left to the program's own PAPI. */
    PAPI_component_info_t *cpu = (PAPI_component_info_t *)papi.get_component_info(CPU_COMPONENT);
    if (cpu)
        cpu->hardware_intr_sig = overflow_signal;
    return NULL;
}

void papi_join_thread(void)
{
    /* Its C library has not seen the thread start, and would have no character tables there. */
    papi.uselocale(LC_GLOBAL_LOCALE);
}
