#include "tracer/exports.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    HIDDEN_VERSION = 0x8000,
};

/* NULL if the module has none. The loader has made most of these addresses absolute. */
static const void *table_of(const struct link_map *module, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        uintptr_t at = entry->d_un.d_ptr;
        if (entry->d_tag == tag)
            return (const void *)(at < module->l_addr ? at + module->l_addr : at);
    }
    return NULL;
}

struct symbol_range {
    uint32_t begin;
    uint32_t end;
};

static struct symbol_range candidates_for(const struct link_map *module, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uintptr_t filter[];
    } *table = table_of(module, DT_GNU_HASH);
    if (!table || !table->bucket_count) {
        const uint32_t *old_table = table_of(module, DT_HASH);
        return (struct symbol_range){0, old_table ? old_table[1] : 0};
    }
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t first = buckets[hash % table->bucket_count], last = first;
    /* The lowest bit marks a bucket's last symbol. */
    while (first && !(hashes[last - table->first_symbol] & 1))
        last++;
    return (struct symbol_range){first, first ? last + 1 : 0};
}

static void *export_of(const struct link_map *module, const char *name)
{
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const ElfW(Versym) *versions = table_of(module, DT_VERSYM);
    const char *names = table_of(module, DT_STRTAB);
    struct symbol_range range = candidates_for(module, name);
    for (uint32_t at = range.begin; symbols && names && at < range.end; at++) {
        if (symbols[at].st_shndx != SHN_UNDEF && !(versions && versions[at] & HIDDEN_VERSION) &&
            strcmp(names + symbols[at].st_name, name) == 0)
            return (void *)(module->l_addr + symbols[at].st_value);
    }
    return NULL;
}

/* The text of the module's entry number `index` with this tag. NULL after the last. */
static const char *text_of(const struct link_map *module, ElfW(Sxword) tag, size_t index)
{
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag && index-- == 0)
            return (const char *)table_of(module, DT_STRTAB) + entry->d_un.d_val;
    }
    return NULL;
}

static bool is_called(const struct link_map *module, const char *needed)
{
    const char *own_name = text_of(module, DT_SONAME, 0);
    return strcmp(strchr(needed, '/') ? module->l_name : basename(module->l_name), needed) == 0 ||
           (own_name && strcmp(own_name, needed) == 0);
}

/* A module was loaded for the first that needs it, or else for its own sake. */
static const struct link_map *root_of(const struct link_map *module)
{
    for (const struct link_map *user = _r_debug.r_map; user != module; user = user->l_next) {
        const char *needed;
        for (size_t index = 0; (needed = text_of(user, DT_NEEDED, index)); index++) {
            if (is_called(module, needed))
                return root_of(user);
        }
    }
    return module;
}

/* Lists `root` and all that it needs, breadth first. Returns how many those are. */
static size_t list_scope(const struct link_map *root, const struct link_map **scope)
{
    size_t count = 1;
    scope[0] = root;
    for (size_t user = 0; user < count; user++) {
        const char *needed;
        for (size_t index = 0; (needed = text_of(scope[user], DT_NEEDED, index)); index++) {
            const struct link_map *module = _r_debug.r_map;
            while (module && !is_called(module, needed))
                module = module->l_next;
            size_t at = 0;
            while (at < count && scope[at] != module)
                at++;
            if (module && at == count)
                scope[count++] = module;
        }
    }
    return count;
}

static const struct link_map *module_at_path(const char *path)
{
    const struct link_map *module = _r_debug.r_map;
    while (module && module->l_name != path)
        module = module->l_next;
    return module;
}

struct search {
    const char *path;
    const char *const *names;
    size_t name_count;
    void **addresses;
    unsigned found_count;
};

/* These two are called back once, so that the loader's list stands still meanwhile. */
static int search_all(struct dl_phdr_info *first, size_t size, void *data)
{
    (void)first, (void)size;
    struct search *search = data;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        bool is_wanted = !search->path || module->l_name == search->path;
        void *address = is_wanted ? export_of(module, *search->names) : NULL;
        *search->addresses = address ? address : *search->addresses;
        search->found_count += address != NULL;
    }
    return true;
}

static int search_scope(struct dl_phdr_info *first, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    const struct link_map *module = module_at_path(search->path);
    const struct link_map **scope = module ? calloc(first->dlpi_adds, sizeof(void *)) : NULL;
    size_t count = scope ? list_scope(root_of(module), scope) : 0;
    for (size_t index = 0; index < search->name_count; index++) {
        for (size_t at = 0; at < count && !search->addresses[index]; at++)
            search->addresses[index] = export_of(scope[at], search->names[index]);
    }
    free(scope);
    return true;
}

unsigned exports_find(const char *name, void **address)
{
    struct search search = {.names = &name, .addresses = address};
    *address = NULL;
    dl_iterate_phdr(search_all, &search);
    return search.found_count;
}

void *exports_find_in(const char *path, const char *name)
{
    void *address = NULL;
    dl_iterate_phdr(search_all, &(struct search){path, &name, 1, &address});
    return address;
}

void exports_find_for(const char *path, const char *const *names, size_t count, void **addresses)
{
    memset(addresses, 0, count * sizeof *addresses);
    dl_iterate_phdr(search_scope, &(struct search){path, names, count, addresses});
}
