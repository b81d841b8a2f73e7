#include "tracer/exports.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    HIDDEN_VERSION = 0x8000,
};

struct search {
    const char *name;
    void *address;
    unsigned count;
};

/* NULL if the module has none. The loader has made most of these addresses absolute. */
static const void *table_of(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + segment->p_vaddr);
        for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            uintptr_t at = entry->d_un.d_ptr;
            if (entry->d_tag == tag)
                return (const void *)(at < module->dlpi_addr ? at + module->dlpi_addr : at);
        }
    }
    return NULL;
}

struct symbol_range {
    uint32_t begin;
    uint32_t end;
};

static struct symbol_range candidates_for(const struct dl_phdr_info *module, const char *name)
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

static int search_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const ElfW(Versym) *versions = table_of(module, DT_VERSYM);
    const char *names = table_of(module, DT_STRTAB);
    struct symbol_range range = candidates_for(module, search->name);
    for (uint32_t at = range.begin; symbols && names && at < range.end; at++) {
        if (symbols[at].st_shndx != SHN_UNDEF && !(versions && versions[at] & HIDDEN_VERSION) &&
            strcmp(names + symbols[at].st_name, search->name) == 0) {
            search->address = (void *)(module->dlpi_addr + symbols[at].st_value);
            search->count++;
            break;
        }
    }
    return 0;
}

unsigned exports_find(const char *name, void **address)
{
    struct search search = {name};
    dl_iterate_phdr(search_module, &search);
    *address = search.address;
    return search.count;
}
