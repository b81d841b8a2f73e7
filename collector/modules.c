#include "collector/modules.h"

#include "collector/definitions.h"
#include "collector/shelter.h"
#include "formats/checksum.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>

enum {
    MAX_MODULES = 4096,
};

_Atomic uint32_t modules_epoch;

/* Only changed inside dl_iterate_phdr(), whose lock therefore guards them. */
static struct module modules[MAX_MODULES];
static _Atomic size_t module_count;
static unsigned long long known_change_count;

static _Atomic uint32_t last_id;

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

const uint8_t *modules_build_id(const struct dl_phdr_info *module, size_t *size_bytes)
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

static struct module describe(const struct dl_phdr_info *loaded)
{
    struct module module = {.begin = UINTPTR_MAX, .bias = loaded->dlpi_addr};
    for (int index = 0; index < loaded->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[index];
        uintptr_t begin = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module.frame_table = begin;
        if (segment->p_type == PT_LOAD)
            module.data_end = begin + segment->p_memsz;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module.begin = begin < module.begin ? begin : module.begin;
            module.end = begin + segment->p_memsz;
        }
    }
    return module;
}

/* The module's own slot from an earlier loading, or else a free one. NULL if there is none. */
static struct module *slot_for(uint64_t identity)
{
    struct module *unloaded = NULL;
    for (size_t index = 0; index < module_count; index++) {
        if (modules[index].identity == identity)
            return &modules[index];
        unloaded = modules[index].end ? unloaded : &modules[index];
    }
    return module_count < MAX_MODULES ? &modules[module_count++] : unloaded;
}

static int take_module(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    size_t build_id_bytes;
    const uint8_t *build_id = modules_build_id(loaded, &build_id_bytes);
    const char *name = *loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe";
    uint64_t identity = hash_bytes(name, strlen(name), hash_bytes(build_id, build_id_bytes, 0));
    struct module now = describe(loaded), *slot = slot_for(identity);
    if (!slot)
        return 0;
    if (slot->identity != identity) {
        free(slot->path);
        slot->path = strdup(loaded->dlpi_name);
        slot->identity = identity;
        slot->id = ++last_id;
        char path[PATH_MAX];
        definitions_add_module(slot->id, build_id, build_id_bytes,
                               realpath(name, path) ? path : name);
    }
    if (slot->end != now.end) {
        modules_epoch += atomic_exchange(&slot->end, 0) != 0;
        slot->begin = now.begin;
        slot->data_end = now.data_end;
        slot->bias = now.bias;
        slot->frame_table = now.frame_table;
        slot->end = slot->path ? now.end : 0;
    }
    ((bool *)data)[slot - modules] = true;
    return 0;
}

static void take_all_modules(void *unused)
{
    (void)unused;
    static bool is_loaded[MAX_MODULES];
    memset(is_loaded, 0, sizeof is_loaded);
    dl_iterate_phdr(take_module, is_loaded);
    for (size_t index = 0; index < module_count; index++) {
        if (!is_loaded[index] && atomic_exchange(&modules[index].end, 0))
            modules_epoch++;
    }
}

/* The loader's lock is recursive, so this holds it over the whole list and what follows. */
static int refresh_if_changed(struct dl_phdr_info *first, size_t size, void *data)
{
    (void)size, (void)data;
    if (known_change_count != first->dlpi_adds + first->dlpi_subs)
        shelter_run(take_all_modules, NULL);
    known_change_count = first->dlpi_adds + first->dlpi_subs;
    return 1;
}

void modules_refresh(void)
{
    dl_iterate_phdr(refresh_if_changed, NULL);
}

const struct module *modules_find(uintptr_t address)
{
    for (size_t index = 0, count = module_count; index < count; index++) {
        if (address < modules[index].end && address >= modules[index].begin)
            return &modules[index];
    }
    return NULL;
}

struct code_place module_place(const struct module *module, uintptr_t address)
{
    return module ? (struct code_place){module->id, address - module->bias}
                  : (struct code_place){0, address};
}

bool modules_include(const char *name_start)
{
    for (size_t index = 0; index < module_count; index++) {
        if (modules[index].end &&
            strncmp(basename(modules[index].path), name_start, strlen(name_start)) == 0)
            return true;
    }
    return false;
}

uint32_t modules_add_script(const char *function, const char *path)
{
    uint32_t id = ++last_id;
    definitions_add_text(DEFINITION_SCRIPT, id, function, path);
    return id;
}
