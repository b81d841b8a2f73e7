#include "tracer/lookup.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* The linker's names for this library's own header, and for the end of its code. */
extern const char etext[] __attribute__((visibility("hidden")));
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/* A sanitizer's runtime comes here before it has started. */
__attribute__((no_sanitize("address", "undefined"))) void *(*lookup_real_dlsym(void))(void *,
                                                                                      const char *)
{
    static void *_Atomic real;
    void *found = real;
    if (!found)
        real = found = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return found;
}

void *lookup_symbol(void *handle, const char *name)
{
    return lookup_real_dlsym()(handle, name);
}

int lookup_close(void *handle)
{
    return NEXT(dlclose)(handle);
}

bool lookup_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)&__ehdr_start && (uintptr_t)address < (uintptr_t)etext;
}

/* Before glibc 2.36, dlsym(RTLD_NEXT) gives a symbol's oldest version. */
static void *find_version(void *handle, const char *name, const char *version)
{
    return version ? dlvsym(handle, name, version) : lookup_symbol(handle, name);
}

static void *find_in_module(const char *path, const char *name, const char *version)
{
    void *module = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? find_version(module, name, version) : NULL;
    if (module)
        lookup_close(module);
    return lookup_is_ours(symbol) ? NULL : symbol;
}

struct search {
    uintptr_t address;
    struct loaded_module *found;
};

static int take_if_around(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - begin < segment->p_memsz) {
            search->found->begin = begin;
            search->found->end = begin + segment->p_memsz;
            search->found->path = module->dlpi_name;
            return true;
        }
    }
    search->found->place++;
    return false;
}

bool lookup_module_at(const void *address, struct loaded_module *found)
{
    *found = (struct loaded_module){.path = ""};
    return dl_iterate_phdr(take_if_around, &(struct search){(uintptr_t)address, found});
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
void *lookup_next_version(const char *name, const char *version, const void *site)
{
    void *symbol = find_version(RTLD_NEXT, name, version);
    Dl_info caller;
    if (!symbol && dladdr(site, &caller))
        symbol = find_in_module(caller.dli_fname, name, version);
    for (size_t index = 0; !symbol; index++) {
        struct nth_module module = {index};
        if (!dl_iterate_phdr(copy_nth_path, &module))
            break;
        symbol = find_in_module(module.path, name, version);
    }
    dlerror();
    return symbol;
}

void *lookup_next(const char *name, const void *site)
{
    return lookup_next_version(name, NULL, site);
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
    if (!dladdr1(&__ehdr_start, &self, (void **)&map, RTLD_DL_LINKMAP) ||
        dlinfo(map, RTLD_DI_ORIGIN, origin) != 0)
        return NULL;
    snprintf(path, sizeof path, "%s/%s", origin, basename(self.dli_fname));
    if (!realpath(path, origin))
        return NULL;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(origin) - origin), origin, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
