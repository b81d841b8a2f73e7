#include "tracer/lookup.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char own_address;

static bool is_ours(const void *symbol)
{
    Dl_info own, other;
    return dladdr(&own_address, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

static void *find_in_module(const char *path, const char *name)
{
    void *module = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? dlsym(module, name) : NULL;
    if (module)
        dlclose(module);
    return symbol && !is_ours(symbol) ? symbol : NULL;
}

struct nth_module {
    size_t skip_count;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct nth_module *wanted = data;
    snprintf(wanted->path, sizeof wanted->path, "%s", module->dlpi_name);
    return wanted->skip_count-- == 0;
}

/* A plug-in's MPI may be visible only from the plug-in. That is where `site` is, unless the plug-in
 * jumped to us as its last act. */
void *lookup_next(const char *name, const void *site)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    Dl_info caller;
    if (!symbol && dladdr(site, &caller))
        symbol = find_in_module(caller.dli_fname, name);
    for (size_t index = 0; !symbol; index++) {
        struct nth_module module = {index};
        if (!dl_iterate_phdr(copy_nth_path, &module))
            break;
        symbol = find_in_module(module.path, name);
    }
    dlerror();
    return symbol;
}

void *lookup_library_of(const void *symbol)
{
    Dl_info holder;
    return dladdr(symbol, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *lookup_open_beside_us(const char *name)
{
    Dl_info self;
    struct link_map *map;
    char path[2 * PATH_MAX], origin[PATH_MAX];
    if (!dladdr1(&own_address, &self, (void **)&map, RTLD_DL_LINKMAP) ||
        dlinfo(map, RTLD_DI_ORIGIN, origin) != 0)
        return NULL;
    snprintf(path, sizeof path, "%s/%s", origin, basename(self.dli_fname));
    if (!realpath(path, origin))
        return NULL;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(origin) - origin), origin, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
