#include "collector/modules.h"

#include "collector/definitions.h"
#include "formats/checksum.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>

enum {
    REMEMBERED_MODULES = 64,
};

struct known_module {
    uintptr_t begin;
    uintptr_t end;
    uintptr_t bias;
    uint64_t identity;
    unsigned long long unload_count; /* the range holds only while this is the loader's count */
    const char *path;
    uint32_t id;
};

/* Only used inside dl_iterate_phdr(), whose lock therefore guards them. */
static struct known_module known[REMEMBERED_MODULES];
static uint32_t known_count;
static _Atomic uint32_t last_id;

struct search {
    uintptr_t address;
    bool tried_known;
    struct code_place place;
};

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static const uint8_t *find_build_id(const struct dl_phdr_info *module, size_t *size_bytes)
{
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type != PT_NOTE)
            continue;
        const uint8_t *notes = (const uint8_t *)(module->dlpi_addr + segment->p_vaddr);
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            size_t value_at = round_up(at + sizeof *note + note->n_namesz, alignment);
            at = round_up(value_at + note->n_descsz, alignment);
            if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                memcmp(note + 1, "GNU", 4) == 0) {
                *size_bytes = note->n_descsz;
                return notes + value_at;
            }
        }
    }
    *size_bytes = 0;
    return NULL;
}

static struct known_module *find_or_define(const struct dl_phdr_info *module)
{
    size_t build_id_bytes;
    const uint8_t *build_id = find_build_id(module, &build_id_bytes);
    const char *name = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    uint64_t identity = hash_bytes(name, strlen(name), hash_bytes(build_id, build_id_bytes, 0));
    for (size_t index = 0; index < REMEMBERED_MODULES; index++) {
        if (known[index].id && known[index].identity == identity)
            return &known[index];
    }

    struct known_module *added = &known[known_count++ % REMEMBERED_MODULES];
    *added = (struct known_module){.identity = identity, .id = ++last_id};
    char path[PATH_MAX];
    definitions_add_module(added->id, build_id, build_id_bytes, realpath(name, path) ? path : name);
    return added;
}

static int found_in(struct search *search, const struct known_module *module)
{
    search->place = (struct code_place){module->id, search->address - module->bias, module->path};
    return 1;
}

static int visit(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    for (size_t index = 0; !search->tried_known && index < REMEMBERED_MODULES; index++) {
        if (known[index].unload_count == module->dlpi_subs &&
            search->address >= known[index].begin && search->address < known[index].end)
            return found_in(search, &known[index]);
    }
    search->tried_known = true;

    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - begin < segment->p_memsz) {
            struct known_module *found = find_or_define(module);
            found->begin = begin;
            found->end = begin + segment->p_memsz;
            found->path = module->dlpi_name;
            found->bias = module->dlpi_addr;
            found->unload_count = module->dlpi_subs;
            return found_in(search, found);
        }
    }
    return 0;
}

struct code_place modules_locate(const void *address)
{
    struct search search = {.address = (uintptr_t)address, .place = {0, (uintptr_t)address, ""}};
    dl_iterate_phdr(visit, &search);
    return search.place;
}

uint32_t modules_add_script(const char *function, const char *path)
{
    uint32_t id = ++last_id;
    definitions_add_script(id, function, path);
    return id;
}
